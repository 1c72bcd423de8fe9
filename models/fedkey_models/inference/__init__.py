"""Running a model to rank the next words and emoji."""
