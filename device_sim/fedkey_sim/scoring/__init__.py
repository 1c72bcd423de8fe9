"""Scoring models on the users who are held out of training."""
