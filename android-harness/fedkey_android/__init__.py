"""The Python side of the Android build and its demo."""
