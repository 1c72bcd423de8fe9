"""Messages, secure aggregation and learning rules. No I/O."""
