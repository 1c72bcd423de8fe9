"""A simulated fleet: its users, their schedule, and the rounds that they take part in."""
