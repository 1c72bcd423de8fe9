"""A limit on attempts in a sliding window."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from http import HTTPStatus
from threading import Lock

from fedkey_server.errors import Refusal

WINDOW = 600.0  # seconds


class Throttle:
    """An attempt is counted before it is made, so that parallel guesses cannot outrun the count."""

    def __init__(self, limit: float, clock: Callable[[], float]) -> None:
        self._limit, self._clock, self._lock = limit, clock, Lock()
        self._attempts: OrderedDict[Hashable, list[float]] = OrderedDict()  # stalest first

    def charge(self, key: Hashable) -> None:
        with self._lock:
            since = self._clock() - WINDOW
            while (
                self._attempts and max(next(iter(self._attempts.values())), default=since) <= since
            ):
                self._attempts.popitem(last=False)
            recent = [time for time in self._attempts.get(key, []) if time > since]
            if len(recent) >= self._limit:
                reason = "too many failed attempts; try again later"
                raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, reason, recent[0] - since)
            self._attempts[key] = [*recent, since + WINDOW]
            self._attempts.move_to_end(key)

    def refund(self, key: Hashable) -> None:
        """The attempt succeeded."""
        with self._lock:
            del self._attempts.get(key, [])[-1:]
