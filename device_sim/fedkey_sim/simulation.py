"""`fedkey simulate`: train on a typing log, and write a bundle, metrics and a report."""

import json
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_common.run_folder import RunFolder, check_writable
from fedkey_device.suggest.predictor import Predictor
from fedkey_device.suggest.strip import suggest
from fedkey_models.bundle import MANIFEST, Bundle, Guarantee, digest
from fedkey_models.format.layout import Ints, Task
from fedkey_sim.benchmark import accuracy, scores
from fedkey_sim.budget import describe_noise, within_budget
from fedkey_sim.cluster import check_cluster
from fedkey_sim.fedmask.comparison import Contest
from fedkey_sim.fedmask.metrics import FedMaskComparison
from fedkey_sim.fleet.launch import open_fleet, own_rule, privacy_of, server_hooks, server_settings
from fedkey_sim.fleet.population import Population, open_population
from fedkey_sim.fleet.schedule import TaskSchedule, check_options, chosen_tasks, plan_tasks
from fedkey_sim.fleet.timeline import Timeline
from fedkey_sim.fleet.training import FleetTraining
from fedkey_sim.logs import read_logs, with_times
from fedkey_sim.new_words import find_new_words
from fedkey_sim.reading import AS_IT_IS, Reading
from fedkey_sim.report.metrics import Example, Metrics, NewWords, Noise, TaskMetrics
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


class _RunPlan(NamedTuple):
    """What a run will do. It is worked out before the first round."""

    settings: SimulationSettings
    base: Bundle  # the first release, with the settings' shortlists
    asked: list[Task]  # the tasks that enough users can join
    schedules: dict[Task, TaskSchedule]  # of those that the privacy budget pays for
    timeline: Timeline | None
    noise: Noise | None
    workers: int


class _RunResult(NamedTuple):
    """What a run's rounds have left behind."""

    release: Bundle
    trained: Bundle  # the last round's weights, released or not
    tasks: dict[Task, TaskMetrics]
    before: dict[Task, Ints]  # the first release's tallies
    after: dict[Task, Ints]  # the last release's
    new_words: NewWords | None
    guarantee: Guarantee | None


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
        plan, people = self._plan(settings), self.people
        with run_folder(out).claim(self.identity(settings), overwrite) as work:
            result, fedmask = self._train(plan, work, out), None
            if settings.fedmask:
                words = plan.schedules[Task.WORD]
                contest = Contest(plan.base, people.parts, people.texts, words, work, plan.workers)
                fedmask = contest.run(result.trained, result.before[Task.WORD])
            metrics = self._metrics(plan, result, fedmask)
            result.release.save(out / MODEL)
            result.trained.claiming(result.guarantee).save(out / TRAINED)
            write_atomically(out / METRICS, metrics.model_dump_json(indent=1).encode())
            write_atomically(out / REPORT, render_report(metrics).encode())
        return metrics

    def _plan(self, settings: SimulationSettings) -> _RunPlan:
        lengths = {Task.WORD: settings.shortlist, Task.EMOJI: settings.emoji_shortlist}
        base, people, texts = self.base.with_shortlist(lengths), self.people, self.people.texts
        chosen = chosen_tasks(settings, base.tasks)
        asked = plan_tasks(texts, len(people.users), base.tokenizer, settings, chosen, texts.skim)
        schedules, timeline = within_budget(asked), None
        if noise := describe_noise(schedules):
            log.info(noise_in_words(noise, settings))
        if settings.in_time_order:
            timeline = Timeline(people.entries(), people.parts, base.tokenizer)
            schedules = {task: timeline.schedule(usual) for task, usual in schedules.items()}
        workers = min(self.workers, settings.cohort, len(texts))
        return _RunPlan(settings, base, list(asked), schedules, timeline, noise, workers)

    def _train(self, plan: _RunPlan, work: Path, out: Path) -> _RunResult:
        """Run each task's rounds and the ballot, and score the first and the last release."""
        settings, base, _, schedules, timeline, noise, workers = plan
        scored, texts = self.people.parts.scored, self.people.texts
        server = server_settings(work / AGGREGATOR, settings, schedules)
        hooks = server_hooks(settings)
        with open_fleet(server, hooks, base, texts, workers, settings.plain, self.ray) as fleet:
            log.info(f"{len(texts):,} of {len(self.people.users):,} users train")
            # The first release is scored only when there is a trained one to compare it with.
            first_counts = cache(lambda task: fleet.score(scored, task, {}))
            tasks, new_words = {}, None
            with closing(RoundLog(out, settings.tensorboard)) as rows:
                for task, schedule in schedules.items():
                    training = FleetTraining(fleet, replace(schedule, reports_loss=not noise))
                    run = TaskRun(training, scored, base, first_counts, work, timeline, rows)
                    tasks[task] = run.run()
            if settings.new_words and not noise and Task.WORD in tasks:
                new_words = find_new_words(fleet, schedules[Task.WORD], texts)
            log.info("scoring the last release")
            aggregator, release = fleet.aggregator, fleet.aggregator.release
            weights = {task.weights_file: aggregator.training_weights(task) for task in tasks}
            return _RunResult(
                release=release,
                trained=base.with_files(weights),
                tasks=tasks,
                before={task: first_counts(task) for task in base.tasks},
                after={task: fleet.score(scored, task, release.files) for task in base.tasks},
                new_words=new_words,
                guarantee=aggregator.history.guarantee(),
            )

    def _metrics(
        self, plan: _RunPlan, result: _RunResult, fedmask: FedMaskComparison | None
    ) -> Metrics:
        parts, base, release = self.people.parts, plan.base, result.release
        before = {task: accuracy(result.before[task]) for task in base.tasks}
        after = {task: accuracy(result.after[task], result.before[task]) for task in base.tasks}
        old, new = Predictor.of(base), Predictor.of(release)
        return Metrics(
            settings=plan.settings,
            users=len(self.people.users),
            training_users=len(self.people.texts),
            held_out=parts.held_out,
            synthetic_users=self.synthetic,
            fit=self.fit,
            before=scores(base, parts.scored, before),
            after=scores(release, parts.scored, after),
            privacy=result.guarantee,
            noise=plan.noise,
            tasks={task: result.tasks[task] for task in plan.asked if task in result.tasks},
            unaffordable=[task for task in plan.asked if task not in result.tasks],
            new_words=result.new_words,
            fedmask=fedmask,
            examples=[
                Example(prompt=prompt, before=suggest(old, prompt), after=suggest(new, prompt))
                for prompt in plan.settings.prompts or PROMPTS
            ],
        )
