"""The defaults of a privacy budget. Importing this loads no other code."""

DELTA = 1e-10
TURNS = 1  # one sum for each account needs the least noise, but the most accounts
