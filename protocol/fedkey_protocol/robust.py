"""Combining the groups' updates so that one group cannot steer the result.

A cheat controls its whole group's sum, so it is groups that are compared, never devices.
"""

from collections.abc import Callable
from enum import StrEnum

import numpy as np

from fedkey_protocol.rules.base import Floats, length

FEWEST_GROUPS = 3  # of two, neither can outvote the other
TRIMMED = 0.2  # the share of groups that may be in a cheat's hands; at least one
CORRECTION = 0.3  # in typical |δ|


class Combine(StrEnum):
    MEAN = "mean"
    MEDIAN = "median"
    TRIMMED_MEAN = "trimmed-mean"
    KRUM = "krum"


def clip(update: Floats, bound: float) -> Floats:
    found = length(update)
    return update if found <= bound else update * np.float32(bound / found)


def combine(updates: Floats, how: Combine) -> Floats:
    """`updates` has a row for each group, and is overwritten. Rows are first clipped to the
    median length.
    """
    bound = sorted(map(length, updates))[(len(updates) - 1) // 2]
    for row in updates:
        row[:] = clip(row, bound)
    return _COMBINE[how if len(updates) >= FEWEST_GROUPS else Combine.MEAN](updates)


def screened(updates: Floats, how: Combine, steps: Floats, momentum: Floats) -> Floats:
    """`combine`, drawn towards the groups that push least in the direction of earlier rounds.

    A cheat can steer the model by a nudge to every weight, round after round, which no rule that
    looks at one weight or one round sees. But its nudges gather in the optimiser's momentum, and
    then give its group away.
    """
    if how is Combine.MEAN or len(updates) < FEWEST_GROUPS or not momentum.any():
        return combine(updates, how)
    lean = np.einsum("gi,i", updates, momentum / steps**2, dtype=np.float64)
    others = combine(updates[lean.argsort()[: -suspects(len(updates))]], how)
    everyone = combine(updates, how)
    # Two groups cannot outvote each other, so they may correct the result only this far.
    drawn: Floats = everyone + np.clip(others - everyone, -CORRECTION * steps, CORRECTION * steps)
    return drawn


def suspects(groups: int) -> int:
    return max(1, int(TRIMMED * groups))


def _mean(updates: Floats) -> Floats:
    mean: Floats = updates.mean(axis=0)
    return mean


def _without_ends(updates: Floats, cut: int) -> Floats:
    """Yin et al. 2018: each weight's mean, without its largest and smallest values."""
    updates.sort(axis=0)
    return _mean(updates[cut:-cut])


def _krum(updates: Floats) -> Floats:
    """Blanchard et al. 2017: the update that is closest to its nearest neighbours."""
    distances = np.array([[length(one - other) ** 2 for other in updates] for one in updates])
    neighbours = max(1, len(updates) - suspects(len(updates)) - 2)
    scores = np.sort(distances)[:, 1 : 1 + neighbours].sum(axis=1)
    chosen: Floats = updates[scores.argmin()]
    return chosen


_COMBINE: dict[Combine, Callable[[Floats], Floats]] = {
    Combine.MEAN: _mean,
    Combine.MEDIAN: lambda updates: _without_ends(updates, (len(updates) - 1) // 2),
    Combine.TRIMMED_MEAN: lambda updates: _without_ends(updates, suspects(len(updates))),
    Combine.KRUM: _krum,
}
