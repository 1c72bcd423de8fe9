"""The speed and memory benchmarks of `fedkey bench`."""
