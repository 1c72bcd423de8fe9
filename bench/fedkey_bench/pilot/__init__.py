"""The benchmark of a small fleet of phones, which `nights.py` runs."""
