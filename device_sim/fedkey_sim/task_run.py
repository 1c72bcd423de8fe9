"""One task's rounds in a simulation, and what is measured along the way."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from sqlalchemy import select

from fedkey_common.files import write_atomically
from fedkey_models.bundle import WEIGHTS
from fedkey_models.format.layout import Ints
from fedkey_protocol.messages import State
from fedkey_server.storage.tables import Decision, RoundRecord
from fedkey_sim.benchmark import Scored, accuracy
from fedkey_sim.fleet.base import Fleet
from fedkey_sim.fleet.schedule import TaskSchedule
from fedkey_sim.fleet.timeline import Timeline
from fedkey_sim.report.metrics import (
    GateDecision,
    Period,
    Point,
    RoundCounts,
    TaskMetrics,
    Traffic,
)

log = logging.getLogger(__name__)

CURVE_POINTS = 6


class Notes(BaseModel):
    """What a resumed run needs of a task, beyond what the aggregator has committed."""

    curve: list[Point] = []
    over_time: list[Period] = []
    traffic: Traffic = Traffic()
    asked: dict[int, int] = {}  # devices, by round


@dataclass(frozen=True)
class TaskRun:
    fleet: Fleet
    schedule: TaskSchedule
    scored: Sequence[Scored]
    base_counts: Ints
    work: Path
    timeline: Timeline | None

    def run(self) -> TaskMetrics:
        task, last = self.schedule.task, self.schedule.server.rounds or 0
        path = self.work / f"{task}.json"
        notes = Notes.model_validate_json(path.read_bytes()) if path.exists() else Notes()
        marks = np.ceil(np.arange(CURVE_POINTS + 1) * last / CURVE_POINTS)
        while plan := self.fleet.aggregator.plan(task):
            done = plan.number - 1
            if done in marks and done not in [point.round for point in notes.curve]:
                notes.curve += self._measure(done)
                later = marks[marks > done]
                if self.timeline and len(later):
                    notes.over_time += self._measure_next(self.timeline, done, int(later[0]))
            notes.asked[plan.number] = asked = len(self.fleet.cohort(self.schedule, plan.number))
            write_atomically(path, notes.model_dump_json().encode())
            if asked < self.fleet.aggregator.settings.quorum(self.schedule.server.cohort):
                log.info(f"{task}: {State.BUDGET_SPENT}")
                break
            outcomes = self.fleet.run_round(self.schedule, plan.number)
            finished = [outcome for outcome in outcomes if outcome.finished]
            if plan.size:
                notes.traffic.devices += len(finished)
                notes.traffic.sent += sum(outcome.sent for outcome in finished)
                notes.traffic.received += sum(outcome.received for outcome in finished)
                write_atomically(path, notes.model_dump_json().encode())
            what = f"round {plan.number} of {last}" if plan.size else "closing vote"
            ending = f"{len(finished)} of {len(outcomes)} devices finished"
            log.info(f"{task} {what}: {ending if finished else 'abandoned, too many dropped'}")
        return self._metrics(notes)

    def _measure(self, done: int) -> list[Point]:
        task, counts = self.schedule.task, self.base_counts
        if done:
            weights = self.fleet.aggregator.training_weights(task)
            counts = self.fleet.score(self.scored, task, {WEIGHTS[task]: weights})
        if not (found := accuracy(counts, self.base_counts)):
            return []
        log.info(f"{task} top-3 after {done} rounds: {found.top3:.1%}")
        return [Point(round=done, accuracy=found)]

    def _measure_next(self, timeline: Timeline, done: int, until: int) -> list[Period]:
        task, turns = self.schedule.task, self.schedule.turns
        start = turns[done - 1].time if done else None
        users = timeline.between(start, turns[until - 1].time)
        files = {WEIGHTS[task]: self.fleet.aggregator.training_weights(task)} if done else {}
        found = accuracy(self.fleet.score(users, task, files), self.fleet.score(users, task, {}))
        day = (start or timeline.start).date()
        return [Period(round=done, start=day, accuracy=found)] if found else []

    def _metrics(self, notes: Notes) -> TaskMetrics:
        task, server, aggregator = self.schedule.task, self.schedule.server, self.fleet.aggregator
        release = aggregator.release
        size = release.update_size(task)
        with aggregator.storage.read() as db:
            rounds = db.scalars(select(RoundRecord).filter_by(task=task).order_by("number")).all()
            decisions = db.scalars(select(Decision).filter_by(task=task).order_by("round")).all()
            return TaskMetrics(
                eligible=len(self.schedule.eligible),
                cohort=server.cohort,
                min_lessons=server.min_lessons,
                training_rounds=server.rounds or 0,
                out_of_budget=aggregator.plan(task) is not None,
                weights=release.layout(task).size,
                shared_weights=size,
                bits_per_weight=aggregator.settings.full_encoding(task, size).bits,
                traffic=notes.traffic,
                curve=notes.curve,
                over_time=notes.over_time,
                rounds=[RoundCounts(**vars(row), asked=notes.asked[row.number]) for row in rounds],
                decisions=[GateDecision.model_validate(row) for row in decisions],
                hours=[] if self.timeline else list(self.schedule.hours[: len(rounds)]),
            )
