"""Measure and tune the decoder on real typos, real glides and simulated taps."""
