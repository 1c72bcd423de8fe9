"""Who shares keys with whom, and how many shares rebuild a secret. It follows from the roster.

Small groups use the full graph (Bonawitz et al. 2017), large ones a ring in which each device
knows its nearest neighbours (Bell et al. 2020).
"""

import hashlib
from functools import cache
from math import comb

MIN_SURVIVORS = 12  # no device helps to reveal a sum of fewer
FULL_GRAPH_UP_TO = 64
COLLUDING, DROPPING = 0.05, 0.15  # the shares of a large group that the ring is sized for
EXPOSURE, ABANDONED = 2.0**-40, 0.01


class Graph:
    def __init__(self, size: int, roster_hash: bytes) -> None:
        self._degree, self.threshold = degree_and_threshold(size)
        self._ring = sorted(
            range(size), key=lambda seat: hashlib.sha256(roster_hash + seat.to_bytes(4)).digest()
        )
        self._places = {seat: place for place, seat in enumerate(self._ring)}

    def holders(self, seat: int) -> set[int]:
        """The seats that hold shares of this one's secrets: its neighbours and itself."""
        reach = -(-self._degree // 2)
        places = range(self._places[seat] - reach, self._places[seat] + reach + 1)
        return {self._ring[place % len(self._ring)] for place in places}


@cache
def degree_and_threshold(size: int) -> tuple[int, int]:
    """A lying server can tell each device another story about who dropped, to collect both kinds
    of share. A threshold above two thirds stops that on the full graph. A ring needs three
    quarters, because the neighbours' neighbours can be lied to as well.
    """
    if size > FULL_GRAPH_UP_TO:
        for degree in range(2 * MIN_SURVIVORS, size - 1, 2):
            threshold = 3 * (degree + 1) // 4 + 1
            opened = _tail(size - 1, int(COLLUDING * size), degree, 2 * threshold - degree - 1)
            cut_off = (COLLUDING + DROPPING) ** (degree / 2)
            lost = _tail(size - 1, int(DROPPING * size), degree, degree + 1 - threshold)
            if size * (opened + cut_off) <= EXPOSURE and size * lost <= ABANDONED:
                return degree, threshold
    return size - 1, 2 * size // 3 + 1


def _tail(population: int, marked: int, drawn: int, least: int) -> float:
    """The hypergeometric chance to draw at least `least` marked devices."""
    ways = (comb(marked, k) * comb(population - marked, drawn - k) for k in range(least, drawn + 1))
    return sum(ways) / comb(population, drawn)
