"""Secure aggregation: the aggregator learns the sum of a group's vectors, and nothing else."""
