"""Accuracy against bytes uploaded, for each learning rule."""
