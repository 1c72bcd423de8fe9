"""What fedkey's own defences stop, and what they cost."""
