"""Many devices: typing logs, the fleet, the benchmark and the report."""
