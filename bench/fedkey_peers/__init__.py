"""The other frameworks' sides of the benchmarks. Each runs in its peer's own environment."""
