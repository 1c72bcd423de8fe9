"""Meetings grouped into nights, with the coordinates for a chart of each night's attendance."""

import cmath
import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from fedkey_server.clocks import DAY, HOUR
from fedkey_server.storage.tables import MeetingRecord

LEFT, RIGHT, TOP, BOTTOM = 40, 304, 10, 90


class Night(NamedTuple):
    """The meetings of 24 hours, and the scales of their chart."""

    start: float
    meetings: list[MeetingRecord]
    tallest: int  # the top of the chart, which is the same for every night

    def x(self, time: float) -> float:
        return round(LEFT + (time - self.start) / DAY * (RIGHT - LEFT), 1)

    def y(self, phones: int) -> float:
        return round(BOTTOM - phones / self.tallest * (BOTTOM - TOP), 1)

    def bar_width(self, minutes: float) -> float:
        """Return the width of a meeting's bar, which leaves a gap but is never too thin to see."""
        return max(1, round(0.8 * 60 * minutes / DAY * (RIGHT - LEFT), 1))

    @property
    def ticks(self) -> list[float]:
        return [self.start + hours * HOUR for hours in range(0, 25, 6)]


def nights(meetings: Sequence[MeetingRecord], needed: int) -> list[Night]:
    """Return the nights, newest first, from meetings that are given oldest first.

    The fleet's time zone is unknown. So a night is the 24 hours around the fleet's mean time of
    attendance, which keeps the meetings before and after midnight together.
    """
    mean = sum(row.came * cmath.rect(1, math.tau * (row.start % DAY) / DAY) for row in meetings)
    begins = (round(24 * cmath.phase(mean) / math.tau) + 12) * HOUR
    tallest = max([math.ceil(1.5 * needed), *(row.came for row in meetings)])
    grouped = groupby(meetings, lambda row: row.start - (row.start - begins) % DAY)
    return [Night(start, list(held), tallest) for start, held in grouped][::-1]
