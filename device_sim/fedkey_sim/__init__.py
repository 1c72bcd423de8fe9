"""The fleet simulator: it reads typing logs, runs a device for each user, scores and reports."""
