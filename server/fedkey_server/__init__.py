"""The aggregator: accounts, rounds, the server step, the gate and releases."""
