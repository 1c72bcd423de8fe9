"""When a device visits the aggregator, and how long it stays.

A secure sum needs twelve devices at once, so the aggregator names meeting times. A device visits
at each meeting, and leaves the network alone in between. All times here are seconds on the device's
steady clock, so a wrong date or time zone does no harm. `Timetable.java` is the same logic, and
docs/pilot.md gives Android's limits.
"""

import math
from dataclasses import dataclass

from fedkey_protocol.messages import ROUND_SECONDS, Meetings

JOB_SECONDS = 600.0  # Android may stop a job after this long
VISIT_SECONDS = JOB_SECONDS - 30  # the rest is for starting the app and for the last request
UNKNOWN_SECONDS = 1800.0  # between visits, until the aggregator has named its meetings
OUTDATED_SECONDS = 24 * 3600.0  # between the visits of a device that must be updated


@dataclass
class Timetable:
    """What a device knows of its meetings. At first it knows nothing, and visits at once."""

    start: float = 0.0  # of the first meeting that the device has not yet visited
    every: float = UNKNOWN_SECONDS
    open: float = UNKNOWN_SECONDS  # how long after a meeting's start it is still worth arriving
    written: float = 0.0  # when `start` was set
    work: float = 0.0  # how long the device's last training took

    def hear(self, meetings: Meetings, now: float) -> None:
        """Take the meetings that the aggregator has just named."""
        self.start, self.written = now + max(1.0, meetings.next), now
        self.every, self.open = max(1.0, meetings.every), meetings.open

    def wait(self, now: float) -> float:
        """Return the seconds until the next visit, or 0 if it is time for one."""
        if now < self.written:  # The clock has started again, so the phone has been rebooted.
            return 0.0
        if now < self.start:
            return self.start - now
        late = (now - self.start) % self.every
        return 0.0 if late <= self.open else self.every - late

    def stay(self, began: float, now: float) -> float:
        """Return the seconds that are left of a visit, or 0 if they are too few for a round.

        A slow device stops sooner, because being cut off while it trains would harm the others.
        """
        left = began + VISIT_SECONDS - now
        return left if left >= ROUND_SECONDS + min(self.work, VISIT_SECONDS / 2) else 0.0

    def end_visit(self, began: float, now: float) -> None:
        """Skip the meeting of a visit in which the aggregator named no other, as it was down."""
        if now < self.written or not self.written:
            self.postpone(self.every, now)
        elif self.start <= began:
            missed = math.floor((now - self.start) / self.every) + 1
            self.start, self.written = self.start + missed * self.every, now

    def postpone(self, seconds: float, now: float) -> None:
        """Make no visit for this long."""
        self.start, self.written = now + seconds, now
