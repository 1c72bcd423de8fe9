"""`fedkey bench decay`: the next-word task at the constant rate of `fedkey serve`."""

import logging
import math
from typing import cast

from pydantic import BaseModel
from sqlalchemy import func, select

from fedkey_models.bundle import WEIGHTS, Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_server.settings import TASKS, Settings
from fedkey_server.storage.tables import Decision
from fedkey_sim.benchmark import Accuracy, accuracy, tuning_split
from fedkey_sim.fleet.schedule import plan_tasks
from fedkey_sim.fleet.training import evenly_spaced, open_training
from fedkey_sim.settings import SimulationSettings

log = logging.getLogger(__name__)

TASK, POINTS = Task.WORD, 10


class Point(BaseModel):
    round: int
    training: Accuracy  # the master weights
    release: Accuracy  # what phones have


class Decay(BaseModel):
    weights: int
    eligible: int
    cohort: int
    dropout: float
    pace: float
    anchor: float
    released: int
    refused: int
    curve: list[Point]  # a gain is over the base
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

        def score(number: int) -> Point:
            released_files = {WEIGHTS[TASK]: server.release.files[WEIGHTS[TASK]]}
            trained = _accuracy(fleet.score(parts.scored, TASK, training.trained_files()), first)
            tallies.append(fleet.score(parts.scored, TASK, released_files))
            release = _accuracy(tallies[-1], first)
            log.info(f"round {number}: top-3 {trained.top3:.2%}, released {release.top3:.2%}")
            return Point(round=number, training=trained, release=release)

        points = training.measure_at(evenly_spaced(POINTS, rounds), score)
        with server.storage.read() as db:
            judged, refused = db.execute(select(func.count(), func.count(Decision.refused))).one()
    return Decay(
        weights=base.layout(TASK).size,
        eligible=len(schedule.eligible),
        cohort=schedule.server.cohort,
        dropout=settings.dropout,
        pace=schedule.server.pace_at(rounds),
        anchor=schedule.server.anchor,
        released=judged - refused,
        refused=refused,
        curve=[Point(round=0, training=start, release=start), *points.values()],
        since_best=_accuracy(tallies[-1], max(tallies, key=lambda counts: counts[:, 2].sum())),
    )


def _accuracy(counts: Ints, base: Ints) -> Accuracy:
    return cast(Accuracy, accuracy(counts, base))  # the split has words
