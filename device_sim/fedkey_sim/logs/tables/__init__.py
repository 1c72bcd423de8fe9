"""Logs with named columns: CSV, TSV, JSON and JSON Lines."""
