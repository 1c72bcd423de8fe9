"""The coordinates for a line chart of a percentage by release."""

import math
from typing import NamedTuple

from fedkey_server.admin.release_stats import Share

LEFT, RIGHT, TOP, BOTTOM = 46, 310, 10, 120


class Trend(NamedTuple):
    points: list[tuple[float, float]]
    across: list[tuple[float, int]]  # the position and the label of each end of the x axis
    up: list[tuple[float, int]]  # the same for the y axis


def trend(shares: list[tuple[int, Share]]) -> Trend | None:
    """Lay out the releases, given oldest first. Return None if no device has reported on any."""
    known = [(number, 100 * share.value) for number, share in shares if share.value is not None]
    if not known:
        return None
    first, last = known[0][0], known[-1][0]
    low = math.floor(min(percent for _, percent in known))
    high = math.floor(max(percent for _, percent in known)) + 1

    def x(number: int) -> float:
        along = (number - first) / (last - first) if last > first else 0.5
        return round(LEFT + along * (RIGHT - LEFT), 1)

    def y(percent: float) -> float:
        return round(BOTTOM - (percent - low) / (high - low) * (BOTTOM - TOP), 1)

    points = [(x(number), y(percent)) for number, percent in known]
    return Trend(
        points, [(x(n), n) for n in sorted({first, last})], [(y(p), p) for p in (low, high)]
    )
