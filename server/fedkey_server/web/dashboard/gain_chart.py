"""The coordinates for a chart of each release's gain, with its interval."""

import math
from typing import NamedTuple

from fedkey_server.web.dashboard.gains import Gain

LEFT, RIGHT, TOP, BOTTOM = 40, 314, 10, 120
LABELS = 8  # the most release numbers under the chart


class Mark(NamedTuple):
    release: int
    gain: Gain
    x: float
    y: Gain  # the heights of the gain and of the ends of its interval
    is_labelled: bool


class GainChart(NamedTuple):
    marks: list[Mark]
    levels: list[tuple[float, int]]  # the height and the value of each line across the chart


def gain_chart(gains: list[tuple[int, Gain]]) -> GainChart | None:
    """Lay out the numbered releases, given oldest first, on an axis that includes zero."""
    if not gains:
        return None
    low = math.floor(min(0, *(min(gain) for _, gain in gains)))
    high = math.ceil(max(1, *(max(gain) for _, gain in gains)))

    def y(points: float) -> float:
        return round(BOTTOM - (points - low) / (high - low) * (BOTTOM - TOP), 1)

    width, every = (RIGHT - LEFT) / len(gains), math.ceil(len(gains) / LABELS)
    marks = [
        Mark(number, gain, round(LEFT + (n + 0.5) * width, 1), Gain(*map(y, gain)), n % every == 0)
        for n, (number, gain) in enumerate(gains)
    ]
    # An end that is close to zero would be written over zero's own label.
    levels = [level for level in (low, high) if abs(y(level) - y(0)) > 12]
    return GainChart(marks, [(y(level), level) for level in (0, *levels)])
