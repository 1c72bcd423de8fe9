"""Who is online, and who gets a place in a round."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from fedkey_models.format.layout import Task
from fedkey_protocol.errors import PeerError
from fedkey_protocol.keys import agree
from fedkey_protocol.messages import Keys
from fedkey_server.errors import NotInRound

ONLINE_SECONDS = 120.0  # a device counts as online for this long after it was due back
_PROBE = X25519PrivateKey.generate()  # a key agreement with this fails if a public key is unusable


class Presence:
    """Who is online. This stays in memory, so nothing records when a person's phone was online."""

    def __init__(self) -> None:
        # For each task, the time until which each account counts as online. The key None holds
        # the accounts that have spent their privacy budget.
        self._until: dict[Task | None, dict[str, float]] = defaultdict(dict)
        self._swept = -math.inf

    def note(self, account: str, tasks: Iterable[Task], back_by: float) -> None:
        """Record a check-in for these tasks, by a device that is due back by the given time."""
        for task in tasks:
            self._until[task][account] = back_by + ONLINE_SECONDS

    def note_spent(self, account: str, back_by: float) -> None:
        """Record a check-in by an account that has no privacy budget left."""
        for until in self._until.values():
            until.pop(account, None)
        self._until[None][account] = back_by + ONLINE_SECONDS

    def spent(self, now: float) -> int:
        """Return the number of online accounts that have no privacy budget left."""
        return self.online(None, now)

    def online(self, task: Task | None, now: float) -> int:
        """Return the number of accounts online for the task. Absent ones go once a second."""
        if abs(now - self._swept) >= 1:
            self._swept = now
            for each, until in self._until.items():
                self._until[each] = {name: end for name, end in until.items() if end > now}
        return len(self._until[task])


class Gathering:
    """A round's first step. A selected device takes its place by sending its keys.

    If `only` names any accounts, the places are theirs alone. The `barred` get none.
    """

    def __init__(
        self, places: int, hold_seconds: float, only: Collection[str], barred: Collection[str]
    ) -> None:
        self.places, self.only = len(only) or places, frozenset(only)
        self._hold_seconds, self._barred = hold_seconds, set(barred)
        self.selected: dict[str, float] = {}  # when each account was selected
        self.keys: dict[str, Keys] = {}
        self._holders: dict[str, str] = {}  # the account that sent each public key

    def select(self, account: str, now: float) -> bool:
        if account in self._barred or (self.only and account not in self.only):
            return False
        if account in self.selected:
            return account in self.keys or not self.complete
        since = now - self._hold_seconds
        lapsed = sum(at <= since and name not in self.keys for name, at in self.selected.items())
        # A lapsed place is offered to two others, so the cohort fills even if most never come.
        if self.complete or len(self.selected) >= self.places + 2 * lapsed:
            return False
        self.selected[account] = now
        return True

    @property
    def complete(self) -> bool:
        return len(self.keys) >= self.places

    def advertise(self, account: str, keys: Keys) -> None:
        """Take a selected device's keys. A device that has restarted may replace its keys."""
        if account not in self.selected or account in self._barred:
            raise NotInRound("this device is not in the round")
        if self.complete and account not in self.keys:
            raise NotInRound("this round's cohort is complete")
        # Every neighbour would refuse a roster with a repeated key, or one of low order.
        both = {keys.sealing, keys.padding}
        if len(both) < 2 or any(self._holders.get(key, account) != account for key in both):
            raise PeerError("keys must be fresh")
        for key in both:
            agree(_PROBE, key)
        self._holders |= dict.fromkeys(both, account)
        self.keys[account] = keys

    def expel(self, account: str) -> None:
        self._barred.add(account)
        self.keys.pop(account, None)
