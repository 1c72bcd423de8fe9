"""The processes that run a cohort's devices, on this machine or on a Ray cluster."""
