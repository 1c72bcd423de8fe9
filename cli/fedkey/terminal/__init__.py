"""What the commands print to a terminal, and ask from it."""
