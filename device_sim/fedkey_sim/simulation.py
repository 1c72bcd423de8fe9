"""`fedkey simulate`: train on a typing log, and write a bundle, metrics and a report."""

import json
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_common.run_folder import RunFolder, check_writable
from fedkey_device.suggest.predictor import Predictor
from fedkey_device.suggest.strip import suggest
from fedkey_models.bundle import MANIFEST, Bundle, digest
from fedkey_models.format.layout import Task
from fedkey_sim.benchmark import accuracy, scores
from fedkey_sim.budget import describe_noise, within_budget
from fedkey_sim.cluster import check_cluster
from fedkey_sim.fedmask.comparison import Contest
from fedkey_sim.fleet.launch import open_fleet, own_rule, privacy_of, server_hooks, server_settings
from fedkey_sim.fleet.population import Population, open_population
from fedkey_sim.fleet.schedule import check_options, chosen_tasks, plan_tasks
from fedkey_sim.fleet.timeline import Timeline
from fedkey_sim.fleet.training import FleetTraining
from fedkey_sim.logs import read_logs, with_times
from fedkey_sim.new_words import find_new_words
from fedkey_sim.reading import AS_IT_IS, Reading
from fedkey_sim.report.metrics import Example, Metrics
from fedkey_sim.report.page import render_report
from fedkey_sim.report.round_table import EVENTS, ROUNDS, RoundLog, check_tensorboard
from fedkey_sim.report.wording import noise as noise_in_words
from fedkey_sim.scoring.language_fit import Fit, measure_fit
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.task_run import TaskRun, has_finished_a_round
from fedkey_sim.workers.pool import cores

log = logging.getLogger(__name__)

Logs = Sequence[Path | str] | Path | str

AGGREGATOR = "aggregator"  # its data folder, among an unfinished run's checkpoints
MODEL, TRAINED, METRICS, REPORT = "model", "trained", "metrics.json", "report.html"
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
    logs: Logs,
    out: Path | str,
    base: Bundle,
    settings: SimulationSettings,
    workers: int | None = None,
    overwrite: bool = False,
    reading: Reading = AS_IT_IS,
    ray: str | None = None,
) -> Metrics:
    """Run one simulation into the folder `out`, or resume the run that was interrupted there.

    An empty `logs` means the default log. `ray` is the address of a cluster to run the devices on.
    Without `workers`, there is one for each core.
    """
    out = Path(out)
    check_out(out, base, overwrite, _options(settings, base))
    with open_simulator(logs, base, [settings], workers, reading, ray) as simulator:
        return simulator.run(settings, out, overwrite)


def run_folder(out: Path) -> RunFolder:
    results = MODEL, TRAINED, METRICS, REPORT
    return RunFolder(out, "simulate", results, (MODEL, TRAINED), _stopped_in_first_round)


def _stopped_in_first_round(work: Path) -> bool:
    return (work / AGGREGATOR).exists() and not has_finished_a_round(work)


def check_out(
    out: Path, base: Bundle, overwrite: bool, options: dict[str, Any] | None = None
) -> None:
    """Refuse a folder in which a run could not begin, or could not save its results."""
    run_folder(out).check(overwrite, options)
    check_writable(out, [ROUNDS])
    check_writable(out / EVENTS)
    for folder in MODEL, TRAINED:
        check_writable(out / folder, (MANIFEST, *base.files, *(task.first_file for task in Task)))


def _options(settings: SimulationSettings, base: Bundle) -> dict[str, Any]:
    """Return the part of a run's identity that is known before the log is read."""
    given: dict[str, Any] = json.loads(json.dumps(asdict(settings)))
    return given | {"model": digest(base.manifest.encode())}


@contextmanager
def open_simulator(
    logs: Logs,
    base: Bundle,
    runs: Collection[SimulationSettings],
    workers: int | None,
    reading: Reading,
    ray: str | None,
) -> Iterator["Simulator"]:
    """Read the logs once for all the `runs`. Wrong settings are refused before the reading."""
    if workers is None:
        workers = max(settings.cohort for settings in runs) if ray else cores()
    if workers < 0:
        raise InputError("--workers must not be negative. Leave it out to use every core.")
    for settings in runs:
        check_options(settings, reading.devices)
        if settings.fedmask:
            for task in Task:  # A pruned model runs on the emoji model's graph.
                base.cifg(task)
        chosen_tasks(settings, base.tasks)
        privacy = privacy_of(settings, settings.cohort)
        if privacy and not privacy.seeded and (reading.devices or settings.in_time_order):
            raise InputError(
                "--epsilon would guarantee nothing with --devices, which deals one person's text "
                "to many, or with --in-time-order, where text decides who trains. "
                "To see the noise's effect alone, add --seeded-noise."
            )
        own_rule(settings)
        if settings.tensorboard:
            check_tensorboard()
    if ray is not None:
        check_cluster(ray)
    entries = read_logs(
        [Path(logs)] if isinstance(logs, str | Path) else [*map(Path, logs)], reading
    )
    if timed := any(settings.in_time_order for settings in runs):
        entries = with_times(entries)
    log.info("reading the log")
    with open_population(entries) as people:
        fit = measure_fit(base, people.users.values())
        for warning in fit.warnings:
            log.warning(warning)
        yield Simulator(
            people, people.fingerprint(timed), bool(reading.devices), fit, base, workers, ray
        )


@dataclass(frozen=True)
class Simulator:
    """A log that has been read, the first release, and the place where the devices run."""

    people: Population
    fingerprint: str
    synthetic: bool
    fit: Fit
    base: Bundle
    workers: int
    ray: str | None

    def identity(self, settings: SimulationSettings) -> dict[str, Any]:
        """Return everything that a run's result depends on. Only an equal run may resume it."""
        return _options(settings, self.base) | {"log": self.fingerprint}

    def run(self, settings: SimulationSettings, out: Path, overwrite: bool) -> Metrics:
        """Train each task in turn, and write the last release, the metrics and the report."""
        lengths = {Task.WORD: settings.shortlist, Task.EMOJI: settings.emoji_shortlist}
        base, parts, texts = self.base.with_shortlist(lengths), self.people.parts, self.people.texts
        users, workers = len(self.people.users), min(self.workers, settings.cohort, len(texts))
        chosen = chosen_tasks(settings, base.tasks)
        asked = plan_tasks(texts, users, base.tokenizer, settings, chosen, texts.skim)
        schedules, timeline = within_budget(asked), None
        if noise := describe_noise(schedules):
            log.info(noise_in_words(noise, settings))
        if settings.in_time_order:
            timeline = Timeline(self.people.entries(), parts, base.tokenizer)
            schedules = {task: timeline.schedule(usual) for task, usual in schedules.items()}
        with run_folder(out).claim(self.identity(settings), overwrite) as work:
            server = server_settings(work / AGGREGATOR, settings, schedules)
            hooks = server_hooks(settings)
            with open_fleet(server, hooks, base, texts, workers, settings.plain, self.ray) as fleet:
                log.info(f"{len(texts):,} of {users:,} users train")
                # The first release is scored only when there is a trained one to compare it with.
                first_counts = cache(lambda task: fleet.score(parts.scored, task, {}))
                tasks = {}
                with closing(RoundLog(out, settings.tensorboard)) as rows:
                    for task, schedule in schedules.items():
                        training = FleetTraining(fleet, replace(schedule, reports_loss=not noise))
                        tasks[task] = TaskRun(
                            training, parts.scored, base, first_counts, work, timeline, rows
                        ).run()
                new_words = None
                if settings.new_words and not noise and Task.WORD in tasks:
                    new_words = find_new_words(fleet, schedules[Task.WORD], texts)
                log.info("scoring the last release")
                release = fleet.aggregator.release
                before = {task: first_counts(task) for task in base.tasks}
                after = {
                    task: fleet.score(parts.scored, task, release.files) for task in base.tasks
                }
                trained = base.with_files(
                    {task.weights_file: fleet.aggregator.training_weights(task) for task in tasks}
                )
                spent = fleet.aggregator.history.guarantee()
            fedmask = None
            if settings.fedmask:
                contest = Contest(base, parts, texts, schedules[Task.WORD], work, workers)
                fedmask = contest.run(trained, before[Task.WORD])
            old, new = Predictor.of(base), Predictor.of(release)
            metrics = Metrics(
                settings=settings,
                users=users,
                training_users=len(texts),
                held_out=parts.held_out,
                synthetic_users=self.synthetic,
                fit=self.fit,
                before=scores(base, parts.scored, {t: accuracy(before[t]) for t in base.tasks}),
                after=scores(
                    release, parts.scored, {t: accuracy(after[t], before[t]) for t in base.tasks}
                ),
                privacy=spent,
                noise=noise,
                tasks={task: tasks[task] for task in asked if task in tasks},
                unaffordable=[task for task in asked if task not in tasks],
                new_words=new_words,
                fedmask=fedmask,
                examples=[
                    Example(prompt=prompt, before=suggest(old, prompt), after=suggest(new, prompt))
                    for prompt in settings.prompts or PROMPTS
                ],
            )
            release.save(out / MODEL)
            trained.claiming(spent).save(out / TRAINED)
            write_atomically(out / METRICS, metrics.model_dump_json(indent=1).encode())
            write_atomically(out / REPORT, render_report(metrics).encode())
        return metrics
