"""When a round's open step closes, if some devices do not answer.

A meeting lasts some nine minutes, so one device that has vanished must not hold the others for
long. Yet a slow phone needs minutes to train, and cannot be told from one that has vanished. The
aggregator therefore waits briefly for most, and longer for a phone that it has seen to be slow.
"""

import math
from collections.abc import Iterable

GRACE = 1 / 5  # the share of a step that stragglers get, once the round can do without them
MARGIN = 1.25  # a slow phone gets this multiple of the time that its last upload took


class Deadline:
    """The end of one step. Each reason brings it forward once, when it first applies."""

    def __init__(self, seconds: float, opened: float = math.inf) -> None:
        self.seconds, self.opened = seconds, opened
        self._hurried: dict[float, float] = {}  # for each share of the step, when it runs out

    def start(self, now: float) -> None:
        self.opened = min(self.opened, now)

    def hurry(self, now: float, share: float) -> None:
        """Leave the stragglers this share of the step's length, from the first such call."""
        self._hurried.setdefault(share, now + share * self.seconds)

    def is_hurried(self, share: float) -> bool:
        return share in self._hurried

    def end(self, slowest: float = 0.0) -> float:
        """Return when the step closes, if a device that is awaited needs `slowest` seconds."""
        hurried = max(min(self._hurried.values(), default=math.inf), self.opened + slowest)
        return min(self.opened + self.seconds, hurried)


class UploadTimes:
    """How long each device took to train and upload the last time. This stays in memory."""

    def __init__(self) -> None:
        self._asked: dict[str, float] = {}
        self._took: dict[str, float] = {}

    def ask(self, accounts: Iterable[str], now: float) -> None:
        self._asked |= dict.fromkeys(accounts, now)

    def note(self, account: str, now: float) -> None:
        """Record that the account's upload has begun to arrive, in time or not."""
        if account in self._asked:
            self._took[account] = now - self._asked.pop(account)

    def slowest(self, accounts: Iterable[str], limit: float) -> float:
        """Return the time to allow these accounts. Those that took over `limit` cannot make it."""
        took = (self._took.get(account, 0.0) for account in accounts)
        return MARGIN * max((seconds for seconds in took if seconds <= limit), default=0.0)
