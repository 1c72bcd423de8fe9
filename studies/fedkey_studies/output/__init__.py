"""A study's results: tables and plots."""
