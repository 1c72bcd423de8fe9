"""Dates and one-time codes need the wall clock. Deadlines and limits need one that never steps."""

from collections.abc import Callable
from threading import Lock

Clock = Callable[[], float]


class NeverBackwards:
    """Follows a clock, but leaves out any step that it takes backwards."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._lock = clock, Lock()
        self._last, self._steps_back = clock(), 0.0

    def __call__(self) -> float:
        with self._lock:
            now = self._clock()
            self._steps_back += max(0.0, self._last - now)
            self._last = now
            return now + self._steps_back
