"""The timetable of meetings, at which phones come together for a few rounds.

A phone that woke at a moment of its own would rarely find eleven others. So a small fleet meets all
at once. A large fleet is divided into parts that meet in turn, and a very large one meets less
often, so that the devices that come can be given places. docs/meetings.md has the reasons.
"""

import hashlib
import math
from dataclasses import dataclass
from typing import Self

from fedkey_protocol.messages import Meetings

MEETING_MINUTES = 30.0  # from one meeting to the next
OPEN_SECONDS = 420.0  # a phone that is later than this would find the others about to leave
COHORTS_IN_A_PART = 5  # many phones are not charging, and those that are fill several rounds
PARTS_IN_A_PERIOD = 6  # with more parts than this, each of them meets less often
LONGEST_PERIOD = 4 * 3600.0  # so that every phone has a meeting while it charges overnight
ARRIVALS_A_SECOND, LONGEST_SPREAD = 2, 120.0  # how the devices of one part are staggered


@dataclass(frozen=True)
class Timetable:
    period: float  # the seconds between two meetings of one device
    parts: int
    spread: float  # the seconds over which the devices of a part arrive

    @classmethod
    def for_fleet(cls, enrolled: int, cohort: int, minutes: float = MEETING_MINUTES) -> Self:
        parts = max(1, math.ceil(enrolled / (COHORTS_IN_A_PART * cohort)))
        stretched = min(LONGEST_PERIOD, 60 * minutes * math.ceil(parts / PARTS_IN_A_PERIOD))
        spread = min(LONGEST_SPREAD, enrolled / parts / ARRIVALS_A_SECOND)
        return cls(max(60 * minutes, stretched), parts, spread if enrolled > cohort else 0.0)

    def meetings(self, account: str, date: float) -> Meetings:
        """Return the account's meetings, as seen from the Unix time `date`."""
        share = int.from_bytes(hashlib.sha256(account.encode()).digest()[:6]) / (1 << 48)
        part, place = divmod(share * self.parts, 1)
        offset = part * self.period / self.parts + place * self.spread
        return Meetings(
            next=self.period - (date - offset) % self.period,
            every=self.period,
            open=min(OPEN_SECONDS, self.period),
        )


def is_open(meetings: Meetings) -> bool:
    """Return whether more devices may yet arrive for the meeting that started last."""
    return meetings.every - meetings.next <= meetings.open
