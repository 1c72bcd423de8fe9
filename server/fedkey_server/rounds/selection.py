"""Who is online, and who gets a place in a round."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import takewhile
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from fedkey_models.format.layout import Task
from fedkey_protocol.errors import PeerError
from fedkey_protocol.keys import agree
from fedkey_protocol.messages import Keys
from fedkey_server.errors import NotInRound

ONLINE_SECONDS = 120.0  # a device counts as online for this long after it was due back
_NO_LESS: Mapping[Task, int] = {}
_PROBE = X25519PrivateKey.generate()  # a key agreement with this fails if a public key is unusable


class _Visit(NamedTuple):
    tasks: Collection[Task | None]  # None stands for an account that has spent its privacy budget
    less: Mapping[Task, int]  # its examples, for the tasks for which it has fewer than are wanted
    until: float  # when it stops counting as online
    last_start: float  # after this, it cannot stay for a whole round


class Presence:
    """Who is online. This stays in memory, so nothing records when a person's phone was online."""

    def __init__(self) -> None:
        self._visits: dict[str, _Visit] = {}
        # For each task, the number of devices with each amount of text. Infinity is all it wants.
        self._amounts: dict[Task | None, Counter[float]] = defaultdict(Counter)
        # The accounts by the second in which their visit ends, so that a sweep meets no others.
        self._ending: dict[int, set[str]] = defaultdict(set)
        self._swept = self.last_arrival = -math.inf

    def note(
        self,
        account: str,
        tasks: Collection[Task],
        back_by: float,
        less: Mapping[Task, int] = _NO_LESS,
        last_start: float = math.inf,
        now: float = -math.inf,
    ) -> None:
        """Record a check-in for these tasks, by a device that is due back by the given time."""
        if account not in self._visits and last_start > now:
            self.last_arrival = now
        until = min(back_by + ONLINE_SECONDS, last_start)
        self._put(account, _Visit(tuple(tasks), less or _NO_LESS, until, last_start))

    def note_spent(self, account: str, back_by: float) -> None:
        """Record a check-in by an account that has no privacy budget left."""
        self._put(account, _Visit((None,), _NO_LESS, back_by + ONLINE_SECONDS, math.inf))

    def renew(self, accounts: Collection[str], now: float) -> None:
        """Keep these devices online. They are busy in a round, and so do not check in."""
        for account in accounts:
            if (visit := self._visits.get(account)) and visit.until < now + ONLINE_SECONDS / 2:
                until = min(now + ONLINE_SECONDS, visit.last_start)
                self._put(account, visit._replace(until=until))

    def leave(self, account: str) -> None:
        """Record that a device was told to leave. A spent budget is still counted for a while."""
        if (visit := self._visits.get(account)) and None not in visit.tasks:
            self._remove(account)

    def spent(self, now: float) -> int:
        """Return the number of online accounts that have no privacy budget left."""
        return self.online(None, now)

    def online(self, task: Task | None, now: float) -> int:
        """Return the number of accounts online for the task."""
        self._sweep(now)
        return sum(self._amounts[task].values())

    def text_of(self, task: Task, devices: int, wanted: int, now: float) -> int:
        """Return the most examples, up to `wanted`, that so many online devices have, or all do."""
        self._sweep(now)
        found, least = 0, math.inf
        for least, count in sorted(self._amounts[task].items(), reverse=True):  # noqa: B007
            if (found := found + count) >= devices:
                break
        return int(min(least, wanted))

    def _put(self, account: str, visit: _Visit) -> None:
        if account in self._visits:
            self._remove(account)
        self._visits[account] = visit
        self._ending[math.floor(visit.until)].add(account)
        self._count(visit, 1)

    def _remove(self, account: str) -> None:
        visit = self._visits.pop(account)
        self._ending[math.floor(visit.until)].remove(account)
        self._count(visit, -1)

    def _count(self, visit: _Visit, change: int) -> None:
        for task in visit.tasks:
            counts, amount = self._amounts[task], visit.less.get(task, math.inf) if task else 0
            counts[amount] += change
            if not counts[amount]:
                del counts[amount]

    def _sweep(self, now: float) -> None:
        """Forget the absent devices, at most once a second."""
        if abs(now - self._swept) < 1:
            return
        self._swept = now
        for second in [second for second in self._ending if second <= now]:
            for account in [it for it in self._ending[second] if self._visits[it].until <= now]:
                self._remove(account)
            if not self._ending[second]:
                del self._ending[second]


class Gathering:
    """A round's first step. A selected device takes its place by sending its keys.

    If `only` names any accounts, the places are theirs alone. The `barred` get none.
    """

    def __init__(
        self, places: int, hold_seconds: float, only: Collection[str], barred: Collection[str]
    ) -> None:
        self.places, self.only = len(only) or places, frozenset(only)
        self._hold_seconds, self._barred = hold_seconds, set(barred)
        self.selected: dict[str, float] = {}  # when each account was selected, earliest first
        self.leaves: dict[str, float] = {}  # when each must go, if it has come to a meeting
        self.had_a_choice: set[str] = set()  # those that could have joined another task
        self.keys: dict[str, Keys] = {}
        self._holders: dict[str, str] = {}  # the account that sent each public key

    def select(self, account: str, now: float) -> bool:
        if account in self._barred or (self.only and account not in self.only):
            return False
        if account in self.selected:
            return account in self.keys or not self.complete
        # A lapsed place is offered to two others, so the cohort fills even if most never come.
        if self.complete or len(self.selected) >= self.places + 2 * self._lapsed(now):
            return False
        self.selected[account] = now
        return True

    def _lapsed(self, now: float) -> int:
        """Return the number of places whose devices have not sent their keys in time."""
        since = now - self._hold_seconds
        earliest = takewhile(lambda name: self.selected[name] <= since, self.selected)
        return sum(name not in self.keys for name in earliest)

    def holds(self, account: str) -> bool:
        """Return whether the account has a place, or one is kept for it."""
        return account not in self._barred and (account in self.selected or account in self.only)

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
