"""Robust aggregation: combines the groups' updates so that one group cannot steer the result.

A cheating device controls its whole group's sum, so these rules compare groups and not devices.
"""

from collections.abc import Callable
from enum import StrEnum

import numpy as np

from fedkey_protocol.rules.base import Floats, length

FEWEST_GROUPS = 3  # of two groups, neither can outvote the other
TRIMMED = 0.2  # the share of groups that cheats may control
CORRECTION = 0.3  # the most that screening changes a weight's update, in units of its typical |δ|


class Combine(StrEnum):
    MEAN = "mean"
    MEDIAN = "median"
    TRIMMED_MEAN = "trimmed-mean"
    KRUM = "krum"


def clip(update: Floats, bound: float) -> Floats:
    found = length(update)
    return update if found <= bound else update * np.float32(bound / found)


def combine(updates: Floats, how: Combine) -> Floats:
    """Clip each group's update to the median length, and return their combination.

    `updates` has a row for each group, and is overwritten.
    """
    bound = sorted(map(length, updates))[(len(updates) - 1) // 2]
    for row in updates:
        row[:] = clip(row, bound)
    return _COMBINE[how if len(updates) >= FEWEST_GROUPS else Combine.MEAN](updates)


def screened(updates: Floats, how: Combine, steps: Floats, momentum: Floats) -> Floats:
    """Return `combine`'s result, moved towards the groups that follow the momentum least.

    A cheat can steer the model by nudging every weight a little, round after round. No rule that
    looks at one weight or one round can see that. But the nudges build up in the optimiser's
    momentum, so the cheat's group is the one whose update agrees most with the momentum.
    """
    if how is Combine.MEAN or len(updates) < FEWEST_GROUPS or not momentum.any():
        return combine(updates, how)
    alignment = np.einsum("gi,i", updates, momentum / steps**2, dtype=np.float64)
    others = combine(updates[alignment.argsort()[: -suspects(len(updates))]], how)
    everyone = combine(updates, how)
    # Two groups cannot outvote each other, so they may correct the result only this far.
    corrected: Floats = everyone + np.clip(
        others - everyone, -CORRECTION * steps, CORRECTION * steps
    )
    return corrected


def suspects(groups: int) -> int:
    """Return how many of the groups are assumed to be controlled by cheats."""
    return max(1, int(TRIMMED * groups))


def _mean(updates: Floats) -> Floats:
    mean: Floats = updates.mean(axis=0)
    return mean


def _without_ends(updates: Floats, cut: int) -> Floats:
    """Return each weight's mean without its `cut` largest and smallest values (Yin et al. 2018)."""
    updates.sort(axis=0)
    return _mean(updates[cut:-cut])


def _krum(updates: Floats) -> Floats:
    """Return the update that is closest to its nearest neighbours (Blanchard et al. 2017)."""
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
