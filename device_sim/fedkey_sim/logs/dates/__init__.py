"""Dates and times, as phones and spreadsheets write them."""
