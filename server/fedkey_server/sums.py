"""A round's unmasked sums, one for each group, and what the server makes of them together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fedkey_protocol.robust import FEWEST_GROUPS, Combine, combine, suspects
from fedkey_protocol.rules.base import Floats, Rule, Total
from fedkey_protocol.vectors import CAPS, Counts, Vector


class GroupSum(NamedTuple):
    total: Total
    counts: Counts

    @classmethod
    def of(cls, vector: Vector, voters: int, deviation: float = 0.0) -> "GroupSum":
        """Noise can take a count out of its range."""
        within = np.clip(vector.counts.astype(np.int32), 0, voters * np.array(CAPS))
        counts = Counts(*within.tolist())
        return cls(Total(vector.update, voters, counts.lessons, deviation), counts)


def pooled(sums: Sequence[GroupSum]) -> Counts:
    return Counts(*map(sum, zip(*(it.counts for it in sums), strict=True)))


def credible(sums: Sequence[GroupSum], how: Combine) -> Sequence[GroupSum]:
    """Without the groups that like the candidate most and least."""
    if how is Combine.MEAN or len(sums) < FEWEST_GROUPS:
        return sums
    ranked = sorted(sums, key=lambda it: (it.counts.wins - it.counts.losses) / it.total.voters)
    return ranked[suspects(len(sums)) : -suspects(len(sums))]


def mean_update(sums: Sequence[GroupSum], rule: Rule, steps: Floats, how: Combine) -> Floats:
    updates = np.empty((len(sums), len(steps)), np.float32)
    for row, it in zip(updates, sums, strict=True):
        row[:] = rule.decode(it.total, steps)
    return combine(updates, how)
