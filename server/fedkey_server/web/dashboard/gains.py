"""How much better each candidate was than the release before it.

Devices score both models on the same held-back text, so the difference is a paired one. The
accuracies of two releases cannot be compared like that, as they come from different text.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fedkey_models.format.layout import Task
from fedkey_protocol.vectors import MAX_SCORED
from fedkey_server.settings import Settings
from fedkey_server.storage.tables import Decision, ReleaseRecord, RoundRecord

Z_95 = 1.96


class Gain(NamedTuple):
    """A change in top-3 accuracy and its 95% interval, in percentage points."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:+.1f} ({self.low:+.1f} to {self.high:+.1f})"


def paired_gain(wins: int, losses: int, scored: int, noise: float = 0) -> Gain | None:
    """Return the gain, or None if nothing was scored.

    The interval is Agresti and Min's for a difference of paired proportions: it adds half an
    observation to each of the four outcomes, so that it holds for small counts too. `noise` is
    the variance that differential privacy has added to wins - losses.
    """
    if scored <= 0:
        return None
    difference, count = wins - losses, scored + 2
    variance = max(1, wins + losses + 1 - difference**2 / count) + noise
    margin = Z_95 * math.sqrt(variance)
    shares = difference / scored, (difference - margin) / count, (difference + margin) / count
    return Gain(*(100 * min(1, max(-1, share)) for share in shares))


def gain_of(db: Session, decision: Decision, settings: Settings) -> Gain | None:
    """Return the candidate's gain, over the rounds that scored it after it was frozen."""
    rounds, task = RoundRecord, settings.tasks[Task(decision.task)]
    query = (
        select(func.coalesce(rounds.compared, rounds.scored), rounds.advertised)
        .where(rounds.task == decision.task, rounds.number > decision.round)
        .where(rounds.abandoned.is_(None))
    )
    found = db.execute(query.order_by(rounds.number).limit(task.gate_rounds)).all()
    groups = sum(settings.groups_for(devices) for _, devices in found)
    deviation = settings.privacy.count_deviation(MAX_SCORED) if settings.privacy else 0
    scored = sum(count for count, _ in found)
    return paired_gain(decision.wins, decision.losses, scored, 2 * groups * deviation**2)


def released_gains(
    db: Session, releases: Sequence[ReleaseRecord], settings: Settings
) -> dict[Task, list[tuple[int, Gain]]]:
    """Return the number and gain of each release that came through a task's gate, oldest first."""
    found: dict[Task, list[tuple[int, Gain]]] = {task: [] for task in settings.tasks}
    for release in sorted(releases, key=lambda release: release.number):
        task, _, number = release.origin.partition(" round ")
        decision = db.get(Decision, (task, int(number))) if task in found else None
        if decision and (gain := gain_of(db, decision, settings)):
            found[Task(task)].append((release.number, gain))
    return found
