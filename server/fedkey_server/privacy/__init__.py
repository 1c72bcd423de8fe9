"""Differential privacy: the noise, the budget and what has been spent of it."""
