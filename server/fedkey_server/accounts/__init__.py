"""Accounts, their credentials, and the limits on attempts to log in."""
