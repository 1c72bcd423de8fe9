"""Reproductions of published systems."""
