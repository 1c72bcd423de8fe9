"""Lifelong learning through a change of topic."""
