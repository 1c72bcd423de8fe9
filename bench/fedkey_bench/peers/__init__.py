"""Benchmarks against other frameworks: our sides, and what runs both sides in turn."""
