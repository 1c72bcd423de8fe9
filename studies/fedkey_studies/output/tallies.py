"""The benchmark's tally as a study stores it, and its figures in percent."""

from collections.abc import Sequence

import numpy as np

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_sim.benchmark import Scored, accuracy, tally
from fedkey_sim.report.wording import points

Tally = list[list[int]]  # for each user: the words, the hits in first place, the hits among three


def word_tally(bundle: Bundle, users: Sequence[Scored]) -> Tally:
    """Score the bundle's next-word model on these users' messages."""
    counts: Tally = tally(bundle, Task.WORD, users).tolist()
    return counts


def top1(counts: Tally) -> float:
    return _share(counts, 1)


def top3(counts: Tally) -> float:
    return _share(counts, 2)


def gain(counts: Tally, other: Tally) -> str | None:
    """Format the top-3 gain of `counts` over `other`, with its interval if there are enough users.

    Return None if the two are the same tally, or nothing was scored.
    """
    found = None if counts is other else accuracy(np.array(counts), np.array(other))
    if found is None or found.gain is None:
        return None
    span = " ({} to {})".format(*map(points, found.gain_interval)) if found.gain_interval else ""
    return points(found.gain) + span


def _share(counts: Tally, column: int) -> float:
    return 100 * sum(user[column] for user in counts) / max(1, sum(user[0] for user in counts))
