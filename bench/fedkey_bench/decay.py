"""`fedkey bench decay`: the next-word task at the constant rate of `fedkey serve`."""

import logging
import math
from typing import cast

from pydantic import BaseModel

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_server.settings import TASKS, Settings
from fedkey_sim.benchmark import Accuracy, accuracy, tuning_split
from fedkey_sim.fleet.schedule import plan_tasks
from fedkey_sim.fleet.training import evenly_spaced, open_training
from fedkey_sim.settings import SimulationSettings

log = logging.getLogger(__name__)

TASK, POINTS = Task.WORD, 10


class DecayPoint(BaseModel):
    round: int
    training: Accuracy  # the weights in training
    release: Accuracy  # what phones have


class Decay(BaseModel):
    weights: int
    eligible: int
    cohort: int
    dropout: float
    pace: float
    released: int
    refused: int
    curve: list[DecayPoint]  # These gains are over the base model.
    since_best: Accuracy  # the last release; its gain is over the best release of the curve


def bench_decay(users: dict[str, list[str]], base: Bundle, rounds: int, workers: int) -> Decay:
    parts = tuning_split(users)
    texts = parts.texts()
    asked = math.ceil(TASKS[TASK].cohort * Settings.over_selection)
    settings = SimulationSettings(rounds=rounds, cohort=asked)
    schedule = plan_tasks(texts, len(users), base.tokenizer, settings)[TASK].endless()
    with open_training(base, texts, schedule, workers, plain=True) as training:
        fleet, server = training.fleet, training.aggregator
        first = fleet.score(parts.scored, TASK, {})
        start, tallies = _accuracy(first, first), [first]

        def score(number: int) -> DecayPoint:
            trained = _accuracy(fleet.score(parts.scored, TASK, training.trained_files()), first)
            tallies.append(fleet.score(parts.scored, TASK, server.release.files))
            release = _accuracy(tallies[-1], first)
            log.info(f"round {number}: top-3 {trained.top3:.2%}, released {release.top3:.2%}")
            return DecayPoint(round=number, training=trained, release=release)

        points = training.measure_at(evenly_spaced(POINTS, rounds), score)
        decisions = server.history.decisions(TASK)
    refused = sum(decision.refused is not None for decision in decisions)
    return Decay(
        weights=base.layout(TASK).size,
        eligible=len(schedule.eligible),
        cohort=schedule.server.cohort,
        dropout=settings.dropout,
        pace=schedule.server.pace_at(rounds),
        released=len(decisions) - refused,
        refused=refused,
        curve=[DecayPoint(round=0, training=start, release=start), *points.values()],
        since_best=_accuracy(tallies[-1], max(tallies, key=lambda counts: counts[:, 2].sum())),
    )


def _accuracy(counts: Ints, base: Ints) -> Accuracy:
    return cast(Accuracy, accuracy(counts, base))  # It is never None, as the split has words.
