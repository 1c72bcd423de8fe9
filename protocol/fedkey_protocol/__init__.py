"""The messages, the secure sum and the learning rules. This package does no I/O."""
