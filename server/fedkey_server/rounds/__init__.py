"""A round in progress: who is selected, its steps, and the sums of its groups."""
