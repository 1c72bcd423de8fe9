"""Emoji prediction (Ramaswamy et al. 2019)."""
