"""The decoder of taps, typos and glides. `decoder.py` explains how its parts fit together."""
