"""A round's unmasked sums, one for each group, and what the server makes of them together."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fedkey_protocol.robust import FEWEST_GROUPS, Combine, suspects
from fedkey_protocol.rules.base import Total
from fedkey_protocol.vectors import Counts, UploadEncoding, Vector, Whole

MAX_COUNT = 1 << 23  # above any honest group's, and low enough to add up in the database


class GroupSum(NamedTuple):
    total: Total
    counts: Counts

    @classmethod
    def of(
        cls, vector: Vector, encoding: UploadEncoding, voters: int, deviation: float
    ) -> "GroupSum":
        """A noisy count may be negative. It stays so, or the noise would not average out."""
        counts = Counts(*vector.counts.astype(np.int32).clip(-MAX_COUNT, MAX_COUNT).tolist())
        return cls(
            Total(vector.update, voters, counts.lessons, deviation, 1 << encoding.bits), counts
        )


def fingerprint(values: Whole) -> str:
    """For the log. With every device's numbers, as a benchmark has them, it shows an exact sum."""
    return hashlib.sha256(values.astype("<u4").tobytes()).hexdigest()[:16]


def pooled(sums: Sequence[GroupSum]) -> Counts:
    return Counts(*map(sum, zip(*(it.counts for it in sums), strict=True)))


def credible(sums: Sequence[GroupSum], how: Combine) -> Sequence[GroupSum]:
    """Without the groups that like the candidate most and least."""
    if how is Combine.MEAN or len(sums) < FEWEST_GROUPS:
        return sums
    ranked = sorted(sums, key=lambda it: (it.counts.wins - it.counts.losses) / it.total.voters)
    return ranked[suspects(len(sums)) : -suspects(len(sums))]
