"""A limit on attempts in a sliding window."""

import ipaddress
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock

from fedkey_server.errors import RateLimited


class Throttle:
    """An attempt is counted before it is made, so that parallel guesses cannot outrun the count."""

    def __init__(self, window: float, reason: str, clock: Callable[[], float]) -> None:
        self._window, self._reason, self._clock, self._lock = window, reason, clock, Lock()
        self._attempts: OrderedDict[Hashable, list[float]] = OrderedDict()  # stalest first

    def charge(self, key: Hashable, limit: float) -> int:
        """Count an attempt, and return the key's total in the window, or raise RateLimited."""
        with self._lock:
            now = self._clock()
            since = now - self._window
            while self._attempts and next(iter(self._attempts.values()))[-1] <= since:
                self._attempts.popitem(last=False)
            recent = self._attempts.get(key, [])
            del recent[: bisect_right(recent, since)]
            if len(recent) >= limit:
                wait = recent[-int(limit)] - since
                raise RateLimited(self._reason, wait)
            recent.append(now)
            self._attempts[key] = recent
            self._attempts.move_to_end(key)
            return len(recent)

    def refund(self, key: Hashable) -> None:
        """Take back the key's last attempt, because it succeeded."""
        with self._lock:
            recent = self._attempts.get(key, [])
            del recent[-1:]
            if not recent:
                self._attempts.pop(key, None)


def network_of(host: str) -> str:
    """Return the address that limits apply to. For IPv6 that is a subscriber's whole /64."""
    if ":" not in host:
        return host
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
