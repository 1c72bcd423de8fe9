"""`fedkey simulate`: a log in; a bundle, metrics and a report out."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from fedkey_device.predictor import Predictor
from fedkey_device.store import round_text
from fedkey_device.suggestions import suggest
from fedkey_models.bundle import Bundle, digest
from fedkey_models.files import write_atomically
from fedkey_models.folders import RunFolder
from fedkey_models.layout import Task
from fedkey_server import ledger
from fedkey_sim.benchmark import accuracy, scores, split_users
from fedkey_sim.fit import measure_fit
from fedkey_sim.launch import open_fleet, privacy_of, server_settings
from fedkey_sim.logs import entries_by_user, read_logs
from fedkey_sim.metrics import (
    Example,
    Metrics,
)
from fedkey_sim.reading import AS_IT_IS, Reading
from fedkey_sim.report import render_report
from fedkey_sim.schedule import plan_tasks
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.task_run import TaskRun
from fedkey_sim.timeline import Timeline

log = logging.getLogger(__name__)

MODEL, METRICS, REPORT = "model", "metrics.json", "report.html"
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
    privacy = privacy_of(settings)
    log.info("reading the log")
    entries = entries_by_user(read_logs(logs, reading))
    users = {user: [entry.text for entry in own] for user, own in entries.items()}
    parts = split_users(users)
    fit = measure_fit(base, users.values())
    for warning in fit.warnings:
        log.warning(warning)
    texts = {user: round_text(messages) for user, messages in parts.training.items()}
    schedules = plan_tasks(texts, len(users), base.tokenizer, settings)
    timeline = Timeline(entries, parts, base.tokenizer) if settings.in_time_order else None
    if timeline:
        schedules = {task: timeline.schedule(usual) for task, usual in schedules.items()}
    identity = asdict(settings) | {
        "model": digest(base.manifest.encode()),
        "log": _fingerprint(users),
    }
    with folder.claim(identity, overwrite) as work:
        workers = min(workers, settings.cohort)
        server = server_settings(work / "aggregator", settings, schedules)
        with open_fleet(server, base, texts, workers, settings.plain) as fleet:
            log.info(f"{len(texts):,} of {len(users):,} users train; scoring the first release")
            before = {task: fleet.score(parts.scored, task, {}) for task in Task}
            tasks = {
                task: TaskRun(fleet, schedule, parts.scored, before[task], work, timeline).run()
                for task, schedule in schedules.items()
            }
            log.info("scoring the last release")
            release = fleet.aggregator.release
            after = {task: fleet.score(parts.scored, task, release.files) for task in Task}
            with fleet.aggregator.storage.read() as db:
                spent = ledger.guarantee(db, privacy)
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
            privacy=spent,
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
