"""How a store tells the age of its text from a clock that may be wrong.

A clock that is 400 days ahead looks just like a device that was off for 400 days, until the clock
is set right. So a jump forward is believed only after the clock has run on from there for some
days. A clock that goes back, or leaps by decades, says nothing about how much time has passed: text
typed meanwhile stays undated until the clock returns, or has kept to its new course for those days.
"""

from dataclasses import dataclass

DAY = 24 * 3600
STEP = 2 * DAY  # a reading this near to the believed time is believed at once
PROBATION = 5 * DAY  # for how long the clock must run on after a longer jump
LEAP = 3650 * DAY  # a longer jump is a clock being set, as from 1970
GRAIN = 3600  # the smallest move of the believed time, so that most readings need no write
UNDATED = 10**12  # later than any real time


@dataclass
class Calendar:
    """The store's idea of the time. Times are in seconds: the clock's reading plus `offset`."""

    believed: float  # text expires by this time, which never goes back
    offset: float = 0.0
    ahead_since: float = UNDATED  # the first reading after a jump that is not believed yet
    astray_since: float = UNDATED  # the first reading after the clock went back or leapt

    def read(self, reading: float) -> tuple[float, float]:
        """Record a reading. Return the date for new text, and the latest date for stored text."""
        if self.offset > 0 and self._is_plausible(reading):
            self.offset, self.ahead_since = 0.0, UNDATED  # a clock that was behind is right again
        now, latest = reading + self.offset, float(UNDATED)
        if not self._is_plausible(now):
            if not 0 <= now - self.astray_since <= LEAP:
                self.astray_since = now
            if now - self.astray_since < PROBATION:
                return UNDATED, UNDATED
            # Assume that no time passed between the believed time and the clock's jump.
            self.offset += self.believed - self.astray_since
            now, latest = reading + self.offset, self.believed
            self.ahead_since = self.believed
        self.astray_since = UNDATED
        self._advance(now)
        now = max(now, self.believed)
        return now, min(now, latest)

    def _is_plausible(self, now: float) -> bool:
        return -STEP <= now - self.believed <= LEAP

    def _advance(self, now: float) -> None:
        reach = STEP
        if now - self.ahead_since >= PROBATION:
            self.believed, self.ahead_since, reach = self.ahead_since, UNDATED, PROBATION + STEP
        if now - self.believed > reach:
            self.ahead_since = min(self.ahead_since, now)
            return
        self.ahead_since = UNDATED
        if now - self.believed >= GRAIN:
            self.believed = now
