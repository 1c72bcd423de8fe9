"""Dates and one-time codes need the wall clock. Deadlines need a clock that never jumps back."""

from collections.abc import Callable
from threading import Lock

Clock = Callable[[], float]
HOUR, DAY = 3600, 24 * 3600  # in seconds


class NeverBackwards:
    """Follows another clock, but leaves out that clock's backward jumps."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._lock = clock, Lock()
        self._last, self._jumped_back = clock(), 0.0

    def __call__(self) -> float:
        with self._lock:
            now = self._clock()
            self._jumped_back += max(0.0, self._last - now)
            self._last = now
            return now + self._jumped_back
