"""The defaults of a privacy budget. Importing this loads no other code."""

DELTA = 1e-10
TURNS = 1  # the least noise, for a fleet with accounts to spare
