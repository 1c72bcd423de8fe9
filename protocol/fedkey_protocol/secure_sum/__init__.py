"""Secure aggregation: the aggregator learns the sum of a group's vectors, and nothing else.

Each device hides its vector under pads, which are streams of random numbers. Each pair of
neighbours agrees on one pad, which one of them adds and the other subtracts, so these pads cancel
in the sum. A device that drops out leaves its pads uncancelled, so every device first gives its
neighbours Shamir shares of the key behind them, from which the aggregator can rebuild that key.
An aggregator could then unmask a device by falsely reporting that it dropped out. Each device
therefore adds a pad of its own too, and shares its seed. For any one device, a neighbour reveals
its share of the seed or its share of the key, and never both (Bonawitz et al. 2017).

`device.py` and `server.py` are the two sides, `neighbours.py` says who shares with whom, and
`in_memory.py` joins the two sides without a network. docs/protocol.md gives every byte.
"""
