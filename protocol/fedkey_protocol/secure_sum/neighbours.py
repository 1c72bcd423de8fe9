"""Which devices share keys with each other, and how many shares rebuild a secret.

Both follow from the roster. In a small group every device is a neighbour of every other (Bonawitz
et al. 2017). A large group is shuffled into a ring, in which a device's neighbours are the devices
nearest to it (Bell et al. 2020).

An aggregator can tell each device a different story about who dropped out, and so collect the
padding keys of devices that did not. The numbers here leave it too few shares to unmask a sum of
fewer than MIN_SURVIVORS devices. The proof is in docs/security.md.
"""

import hashlib

MIN_SURVIVORS = 12  # no device helps to reveal a sum of fewer devices
FULL_GRAPH_UP_TO = 200
# At these group sizes, two thirds of the group is too few. Each value is the least that is safe.
RAISED_THRESHOLDS = {15: 12}
RAISED_QUORUMS = {16: 13, 17: 13, 18: 14, 19: 14, 20: 15, 22: 16}
# Each pair is a group size and a number of neighbours. That number is the least with which a ring
# of up to that size fails under 1% of the time, if each device drops out with a chance of 15%.
RING_DEGREES = ((256, 164), (512, 184), (1024, 200))


class Graph:
    """The neighbours of every seat in a group.

    `threshold` shares rebuild a secret. A device goes on only while the aggregator says that
    `quorum` of its holders, itself included, are still in the round.
    """

    def __init__(self, size: int, roster_hash: bytes) -> None:
        self._degree, self.threshold = degree_and_threshold(size)
        self.quorum = RAISED_QUORUMS.get(size, self.threshold)
        self._ring = sorted(
            range(size), key=lambda seat: hashlib.sha256(roster_hash + seat.to_bytes(4)).digest()
        )
        self._places = {seat: place for place, seat in enumerate(self._ring)}

    def holders(self, seat: int) -> set[int]:
        """Return the seats that hold shares of a seat's secrets: its neighbours and itself."""
        reach = -(-self._degree // 2)
        places = range(self._places[seat] - reach, self._places[seat] + reach + 1)
        return {self._ring[place % len(self._ring)] for place in places}


def degree_and_threshold(size: int) -> tuple[int, int]:
    """Return the number of a device's neighbours, and of the shares that rebuild its secrets."""
    if size <= FULL_GRAPH_UP_TO:
        return size - 1, RAISED_THRESHOLDS.get(size, 2 * size // 3 + 1)
    degree = next(degree for largest, degree in RING_DEGREES if size <= largest)
    # A ring needs three quarters, because the neighbours' neighbours can be lied to as well.
    return degree, 3 * (degree + 1) // 4 + 1
