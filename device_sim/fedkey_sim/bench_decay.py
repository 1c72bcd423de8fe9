"""`fedkey bench decay`: the next-word task at the constant rate of `fedkey serve`."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel
from sqlalchemy import func, select

from fedkey_device.store import round_text
from fedkey_models.bundle import WEIGHTS, Bundle
from fedkey_models.errors import InputError
from fedkey_models.layout import Ints, Task
from fedkey_server.aggregator import open_aggregator
from fedkey_server.settings import TASKS, Settings
from fedkey_server.tables import Decision
from fedkey_sim.benchmark import Accuracy, accuracy, is_held_out, split_users, tally
from fedkey_sim.direct import run_round
from fedkey_sim.fleet import Clock
from fedkey_sim.schedule import plan_tasks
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
    """The service's rate is tuned on this, so it leaves the benchmark's held-out users alone
    and scores another fifth.
    """
    parts = split_users({f"tuning {u}": typed for u, typed in users.items() if not is_held_out(u)})
    texts = {user: round_text(messages) for user, messages in parts.training.items()}
    settings = SimulationSettings(rounds=rounds, cohort=TASKS[TASK].cohort)
    schedule = plan_tasks(texts, len(users), base.tokenizer, settings)[TASK]
    schedule = replace(schedule, server=replace(schedule.server, rounds=None))
    marks = {-(-n * rounds // POINTS) for n in range(1, POINTS + 1)}
    # The same messages come up in round after round.
    vars(base.tokenizer)["encode"], clock = cache(base.tokenizer.encode), Clock()
    with (
        TemporaryDirectory(prefix="fedkey-bench-") as work,
        open_aggregator(Settings(Path(work), tasks={TASK: schedule.server}), base, clock) as server,
        ThreadPoolExecutor(workers) as threads,
    ):
        first = tally(base, TASK, parts.scored)
        start = _accuracy(first, first)
        curve, tallies = [Point(round=0, training=start, release=start)], [first]
        for number in range(1, rounds + 1):
            run_round(server, clock, threads, schedule, texts, number)
            if number in marks:
                models = server.training_weights(TASK), server.release.files[WEIGHTS[TASK]]
                bundles = (base.with_files({WEIGHTS[TASK]: weights}) for weights in models)
                found = [tally(bundle, TASK, parts.scored) for bundle in bundles]
                training, release = (_accuracy(counts, first) for counts in found)
                curve.append(Point(round=number, training=training, release=release))
                tallies.append(found[1])
                log.info(f"round {number}: top-3 {training.top3:.2%}, released {release.top3:.2%}")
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
        curve=curve,
        since_best=_accuracy(tallies[-1], max(tallies, key=lambda counts: counts[:, 2].sum())),
    )


def _accuracy(counts: Ints, base: Ints) -> Accuracy:
    if found := accuracy(counts, base):
        return found
    raise InputError("the log has nothing to score: no user has five messages with a word.")
