"""`fedkey simulate`: a log in; a bundle, metrics and a report out."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from fedkey_device.predictor import Predictor
from fedkey_device.store import round_text
from fedkey_device.suggestions import suggest
from fedkey_models.bundle import WEIGHTS, Bundle, digest
from fedkey_models.files import write_atomically
from fedkey_models.folders import RunFolder
from fedkey_models.layout import Ints, Task
from fedkey_protocol.rules import RULES
from fedkey_protocol.vectors import Lanes
from fedkey_server.tables import Decision, RoundRecord
from fedkey_sim.benchmark import Scored, accuracy, scores, split_users
from fedkey_sim.fit import measure_fit
from fedkey_sim.fleet import Fleet, open_fleet
from fedkey_sim.logs import by_user, read_logs
from fedkey_sim.metrics import (
    Example,
    GateDecision,
    Metrics,
    Point,
    RoundCounts,
    TaskMetrics,
    Traffic,
)
from fedkey_sim.reading import AS_IT_IS, Reading
from fedkey_sim.report import render_report
from fedkey_sim.schedule import TaskSchedule, plan_tasks
from fedkey_sim.settings import SimulationSettings

log = logging.getLogger(__name__)

MODEL, METRICS, REPORT = "model", "metrics.json", "report.html"
CURVE_POINTS = 6
PROMPTS = (
    "",
    "What is your ",
    "I'm studying ",
    "I have a ",
    "That's so ",
    "Where are you ",
    "I am in my last sem",
    "Nice to meet you ",
    "haha just kidding ",
    "Happy birthday! ",
)


class Notes(BaseModel):
    """What a resumed run needs of a task, beyond what the aggregator has committed."""

    curve: list[Point] = []
    traffic: Traffic = Traffic()


def simulate(
    logs: Sequence[Path],
    out: Path,
    base: Bundle,
    settings: SimulationSettings,
    workers: int,
    overwrite: bool = False,
    reading: Reading = AS_IT_IS,
) -> Metrics:
    folder = RunFolder(out, "simulate", (MODEL, METRICS, REPORT))
    folder.check(overwrite)
    log.info("reading the log")
    users = by_user(read_logs(logs, reading))
    parts = split_users(users)
    fit = measure_fit(base, users.values())
    for warning in fit.warnings:
        log.warning(warning)
    texts = {user: round_text(messages) for user, messages in parts.training.items()}
    schedules = plan_tasks(texts, len(users), base.tokenizer, settings)
    identity = settings.model_dump() | {
        "model": digest(base.manifest.encode()),
        "log": _fingerprint(users),
    }
    with folder.claim(identity, overwrite) as work:
        workers = min(workers, settings.cohort)
        with open_fleet(
            work / "aggregator", base, settings.rule, schedules, texts, workers
        ) as fleet:
            log.info(f"{len(texts):,} of {len(users):,} users train; scoring the first release")
            before = {task: fleet.score(parts.scored, task, {}) for task in Task}
            tasks = {
                task: _TaskRun(fleet, schedule, parts.scored, before[task], work).run()
                for task, schedule in schedules.items()
            }
            log.info("scoring the last release")
            release = fleet.aggregator.release
            after = {task: fleet.score(parts.scored, task, release.files) for task in Task}
        old, new = Predictor.of(base), Predictor.of(release)
        metrics = Metrics(
            settings=settings,
            users=len(users),
            training_users=len(texts),
            held_out=parts.held_out,
            synthetic_users=bool(reading.devices),
            fit=fit,
            before=scores(base, parts.scored, {t: accuracy(before[t]) for t in Task}),
            after=scores(release, parts.scored, {t: accuracy(after[t], before[t]) for t in Task}),
            tasks=tasks,
            examples=[
                Example(prompt=prompt, before=suggest(old, prompt), after=suggest(new, prompt))
                for prompt in PROMPTS
            ],
        )
        release.save(out / MODEL)
        write_atomically(out / METRICS, metrics.model_dump_json(indent=1).encode())
        write_atomically(out / REPORT, render_report(metrics).encode())
    return metrics


def _fingerprint(users: dict[str, list[str]]) -> str:
    hasher = hashlib.sha256()
    for item in users.items():
        hasher.update(json.dumps(item).encode())
    return hasher.hexdigest()


@dataclass(frozen=True)
class _TaskRun:
    fleet: Fleet
    schedule: TaskSchedule
    scored: Sequence[Scored]
    base_counts: Ints
    work: Path

    def run(self) -> TaskMetrics:
        task, last = self.schedule.task, self.schedule.server.rounds or 0
        path = self.work / f"{task}.json"
        notes = Notes.model_validate_json(path.read_bytes()) if path.exists() else Notes()
        marks = np.ceil(np.arange(CURVE_POINTS + 1) * last / CURVE_POINTS)
        while plan := self.fleet.aggregator.plan(task):
            done = plan.number - 1
            if done in marks and done not in [point.round for point in notes.curve]:
                notes.curve += self._measure(done)
            write_atomically(path, notes.model_dump_json().encode())
            outcomes = self.fleet.run_round(self.schedule, plan.number)
            finished = [outcome for outcome in outcomes if outcome.finished]
            if plan.size:
                notes.traffic.devices += len(finished)
                notes.traffic.sent += sum(outcome.sent for outcome in finished)
                notes.traffic.received += sum(outcome.received for outcome in finished)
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

    def _metrics(self, notes: Notes) -> TaskMetrics:
        task, server, aggregator = self.schedule.task, self.schedule.server, self.fleet.aggregator
        size, rule = aggregator.release.layout(task).size, RULES[aggregator.settings.rule]
        groups = -(-server.cohort // aggregator.settings.group_size)
        with Session(aggregator.engine) as db:
            rounds = db.scalars(select(RoundRecord).filter_by(task=task).order_by("number")).all()
            decisions = db.scalars(select(Decision).filter_by(task=task).order_by("round")).all()
            return TaskMetrics(
                eligible=len(self.schedule.eligible),
                cohort=server.cohort,
                min_lessons=server.min_lessons,
                training_rounds=server.rounds or 0,
                weights=size,
                bits_per_weight=Lanes(size, rule.largest, -(-server.cohort // groups)).bits,
                traffic=notes.traffic,
                curve=notes.curve,
                rounds=[RoundCounts.model_validate(row) for row in rounds],
                decisions=[GateDecision.model_validate(row) for row in decisions],
            )
