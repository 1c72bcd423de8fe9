"""The search for devices that keep spoiling sums.

A spoilt sum does not name its sender. So the aggregator remembers who was in each recent sum, and
lets about half of the suspects sit out each round. From the outcomes, Bayes' rule gives each
account's chance of being a spoiler. That copes with several spoilers, and with one that spoils only
some of its sums, where plain elimination would blame an honest device.

All of this stays in memory. Only the mark on an account that is left out is stored.
"""

from collections import deque
from collections.abc import Collection, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from fedkey_server.storage.tables import Account

REMEMBERED_SUMS = 120
PRIOR_ODDS = 0.01  # that any one account is a spoiler
# The share of its sums that a spoiler spoils, with the prior chance of each share.
SPOILING_RATES = {0.98: 0.6, 0.5: 0.3, 0.2: 0.1}
# The same for sums that are spoilt by a cause that is no single device.
OTHER_CAUSES = {0.005: 0.98, 0.5: 0.01, 0.98: 0.01}
# Pairs and triples of spoilers are sought among this many of the likeliest single ones.
CANDIDATES = {2: 48, 3: 16}
LEAST_STRIKES = 3  # the spoilt sums that an account must have been in before it is left out
SUMS_BETWEEN_TRIALS = 3
DOUBTFUL, LIKELY, CERTAIN = 0.1, 0.8, 0.995  # chances of being a spoiler


class SumOutcome(NamedTuple):
    accounts: frozenset[str]
    spoilt: bool


class SpoilerSearch:
    def __init__(self) -> None:
        self._sums: deque[SumOutcome] = deque(maxlen=REMEMBERED_SUMS)  # from a spoilt one on
        self._chances: dict[str, float] = {}  # empty while nobody is under suspicion
        self.saw_dropouts = False  # in the last round; if so, a group keeps a device to spare

    @property
    def suspects(self) -> int:
        """The number of accounts that are at least a tenth as suspect as the likeliest one."""
        most = max(self._chances.values(), default=0)
        return sum(chance >= most / 10 for chance in self._chances.values())

    def record(self, outcomes: Sequence[SumOutcome]) -> list[str]:
        """Take the outcomes of a round's sums, and return the accounts now known as spoilers."""
        self._sums.extend(sorted(outcomes, key=lambda outcome: not outcome.spoilt))
        self._weigh()
        found = [
            account
            for account, chance in self._chances.items()
            if chance >= CERTAIN and self._is_confirmed(account)
        ]
        if found:  # their sums are explained, and say nothing about anybody else
            others = [each for each in self._sums if each.accounts.isdisjoint(found)]
            self._sums = deque(others, REMEMBERED_SUMS)
            self._weigh()
        return found

    def sitting_out(self, accounts: Sequence[str], least: int) -> set[str]:
        """Choose the accounts that sit this round out, leaving `least`. Ties go by their order.

        The main suspect is let in now and then, or it could be neither cleared nor found.
        """
        spare = len(accounts) - least
        if self.saw_dropouts and spare > 1:
            spare -= 1
        chances = {account: self._chances.get(account, 0.0) for account in accounts}
        suspicion = sum(chances.values())
        if suspicion < DOUBTFUL:
            return set()
        # Leave about half of one spoiler's worth of suspicion in, so either outcome tells much.
        to_remove = max(suspicion / 2, suspicion - 0.7)
        chosen: set[str] = set()
        ranked = sorted(accounts, key=lambda account: -round(chances[account], 9))
        for account in ranked:
            if len(chosen) >= spare or to_remove <= 0.1 * min(1, suspicion):
                break
            if account != ranked[0] or not self._is_due_a_trial(account):
                chosen.add(account)
            to_remove -= chances[account]
        return chosen

    def keeps_failing(self, accounts: Collection[str]) -> bool:
        """Return whether the latest sums were all spoilt, and all of these very accounts."""
        same = SumOutcome(frozenset(accounts), spoilt=True)
        return list(self._sums)[-LEAST_STRIKES:] == [same] * LEAST_STRIKES

    def _is_due_a_trial(self, account: str) -> bool:
        latest = list(self._sums)[-SUMS_BETWEEN_TRIALS:]
        if self._chances[account] >= LIKELY and not self._is_confirmed(account):
            return True
        return all(not it.spoilt and account not in it.accounts for it in latest)

    def _is_confirmed(self, account: str) -> bool:
        """Return whether it was in enough spoilt sums, and in one after a sound sum without it."""
        strikes = [n for n, it in enumerate(self._sums) if it.spoilt and account in it.accounts]
        return len(strikes) >= LEAST_STRIKES and any(
            not it.spoilt and account not in it.accounts for it in list(self._sums)[: strikes[-1]]
        )

    def _weigh(self) -> None:
        while self._sums and not self._sums[0].spoilt:
            self._sums.popleft()
        self._chances = _chances(self._sums) if self._sums else {}
        if sum(self._chances.values()) < DOUBTFUL:  # it was an accident
            self._sums.clear()
            self._chances = {}


def _chances(sums: Sequence[SumOutcome]) -> dict[str, float]:
    """Return the chance of being a spoiler for each account that was in a spoilt sum."""
    names = sorted({account for each in sums if each.spoilt for account in each.accounts})
    was_in = np.array([[name in each.accounts for each in sums] for name in names], np.int8)
    spoilt = np.array([each.spoilt for each in sums])

    def weights(teams: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return, for each row of accounts, prior times likelihood that just they are spoilers."""
        present, total = was_in[teams].sum(axis=1), np.zeros(len(teams))
        for (rate, prior), (other, other_prior) in product(
            SPOILING_RATES.items(), OTHER_CAUSES.items()
        ):
            sound = ((1 - other) * (1 - rate) ** np.arange(teams.shape[1] + 1))[present]
            total += prior * other_prior * np.where(spoilt, 1 - sound, sound).prod(axis=1)
        return total * PRIOR_ODDS ** int(teams.shape[1])

    shares = weights(np.arange(len(names))[:, None])
    likeliest = np.argsort(-shares, kind="stable")
    everything = shares.sum() + weights(np.zeros((1, 0), np.intp)).sum()
    for size, count in CANDIDATES.items():
        teams = np.array([*combinations(likeliest[:count], size)], np.intp).reshape(-1, size)
        found = weights(teams)
        np.add.at(shares, teams, found[:, None])
        everything += found.sum()
    return dict(zip(names, (shares / everything).tolist(), strict=True))


def left_out(db: Session) -> set[str]:
    """Return the accounts that were found to spoil sums, and have not been let back in."""
    return set(db.scalars(select(Account.name).where(Account.left_out)))


def leave_out(db: Session, accounts: Collection[str]) -> None:
    db.execute(update(Account).where(Account.name.in_(accounts)).values(left_out=True))
