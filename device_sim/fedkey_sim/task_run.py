"""One task's rounds in a simulation, and what is measured along the way."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel

from fedkey_common.files import write_atomically
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_sim.benchmark import Scored, accuracy
from fedkey_sim.fleet.loss import mean_loss
from fedkey_sim.fleet.timeline import Timeline
from fedkey_sim.fleet.training import FleetTraining, evenly_spaced
from fedkey_sim.report.metrics import (
    GateDecision,
    Period,
    Point,
    RoundCounts,
    TaskMetrics,
    Traffic,
)
from fedkey_sim.report.round_table import RoundLog, RoundRow
from fedkey_sim.scoring.cross_entropy import perplexity

log = logging.getLogger(__name__)

CURVE_POINTS = 6


class Checkpoint(BaseModel):
    """The measurements that a resumed run needs, beyond what the aggregator has committed."""

    curve: list[Point] = []  # The first release's point is left to the end of the run.
    over_time: list[Period] = []
    traffic: dict[int, Traffic] = {}  # by round
    asked: dict[int, int] = {}  # the number of devices that were asked, by round


def has_finished_a_round(work: Path) -> bool:
    """Return whether the checkpoints in `work` record a round of any task."""
    paths = (work / f"{task}.json" for task in Task)
    return any(Checkpoint.model_validate_json(p.read_bytes()).traffic for p in paths if p.exists())


class TaskRun:
    """Trains one task to its end, and measures accuracy and traffic along the way."""

    def __init__(
        self,
        training: FleetTraining,
        scored: Sequence[Scored],
        base: Bundle,
        base_counts: Callable[[Task], Ints],
        work: Path,
        timeline: Timeline | None,
        round_log: RoundLog,
    ) -> None:
        self._training, self._fleet, self._schedule = training, training.fleet, training.schedule
        self._scored, self._base_counts, self._timeline = scored, base_counts, timeline
        self._last_round = self._schedule.server.rounds or 0
        self._base, self._log, every = base, round_log, self._schedule.simulation.score_every
        self._marks = [0, *evenly_spaced(CURVE_POINTS, self._last_round)]
        if every:
            self._marks = [*range(0, self._last_round, every), self._last_round]
        self._path = work / f"{self._schedule.task}.json"
        saved = self._path.read_bytes() if self._path.exists() else b"{}"
        self._checkpoint = Checkpoint.model_validate_json(saved)

    def run(self) -> TaskMetrics:
        for plan, outcomes in self._training.rounds(before_round=self._before_round):
            finished = [outcome for outcome in outcomes if outcome.finished]
            self._checkpoint.traffic[plan.number] = Traffic(
                devices=len(finished),
                sent=sum(outcome.sent for outcome in finished),
                received=sum(outcome.received for outcome in finished),
            )
            self._save()
            what = f"round {plan.number} of {self._last_round}" if plan.size else "closing vote"
            ending = f"{len(finished)} of {len(outcomes)} devices finished"
            ending = ending if finished else "abandoned, too many dropped"
            if (loss := self._rows()[-1].loss) is not None:
                ending += f", loss {loss:.3f}"
            log.info(f"{self._schedule.task} {what}: {ending}")
        self._log.add(self._rows())
        return self._metrics(self._checkpoint)

    def _before_round(self, number: int) -> None:
        """Score here and not after a round, so that a resumed run makes up for a missed score."""
        checkpoint, done = self._checkpoint, number - 1
        measured = [point.round for point in checkpoint.curve]
        measured += [period.round for period in checkpoint.over_time]
        if done in self._marks and done not in measured:
            checkpoint.curve += self._score(done) if done else []
            later = [mark for mark in self._marks if mark > done]
            if self._timeline and later:
                checkpoint.over_time += self._score_next_period(self._timeline, done, later[0])
        checkpoint.asked[number] = len(self._fleet.cohort(self._schedule, number))
        self._save()
        self._log.add(self._rows())

    def _rows(self) -> list[RoundRow]:
        """Return a row for each round that the aggregator has committed."""
        aggregator, checkpoint = self._fleet.aggregator, self._checkpoint
        scores = {
            p.round: {"top1": p.accuracy.top1, "top3": p.accuracy.top3, "perplexity": p.perplexity}
            for p in checkpoint.curve
        }
        rows = []
        for record in aggregator.history.rounds(self._schedule.task):
            number, traffic = record.number, checkpoint.traffic.get(record.number)
            sent, received = (traffic.sent, traffic.received) if traffic else (None, None)
            asked, privacy = checkpoint.asked[number], aggregator.settings.privacy
            more = {"closing": number > self._last_round, **scores.get(number, {})}
            rows.append(RoundRow.of(record, asked, sent, received, privacy, **more))
        return rows

    def _save(self) -> None:
        write_atomically(self._path, self._checkpoint.model_dump_json().encode())

    def _score(self, done: int) -> list[Point]:
        task, files = self._schedule.task, self._training.candidate_files() if done else {}
        before = self._base_counts(task)
        counts = self._fleet.score(self._scored, task, files) if done else before
        if not (found := accuracy(counts, before)):
            return []
        if done:
            gain = f"{100 * (found.gain or 0):+.1f} points on the first release"
            log.info(f"{task} top-3 after round {done}: {found.top3:.1%}, {gain}")
        measured = perplexity(self._base.with_files(files), task, self._scored)
        return [Point(round=done, accuracy=found, perplexity=measured)]

    def _score_next_period(self, timeline: Timeline, done: int, until: int) -> list[Period]:
        """Score the current model on what is typed between round `done` and round `until`."""
        task, replayed = self._schedule.task, self._schedule.turns
        start = replayed[done - 1].time if done else None
        users = timeline.between(start, replayed[until - 1].time)
        files = self._training.candidate_files() if done else {}
        found = accuracy(self._fleet.score(users, task, files), self._fleet.score(users, task, {}))
        day = (start or timeline.start).date()
        return [Period(round=done, start=day, accuracy=found)] if found else []

    def _metrics(self, checkpoint: Checkpoint) -> TaskMetrics:
        task, server = self._schedule.task, self._schedule.server
        aggregator = self._fleet.aggregator
        release = aggregator.release
        size = release.update_size(task)
        rounds, decisions = aggregator.history.rounds(task), aggregator.history.decisions(task)
        private = aggregator.settings.privacy is not None
        trained = [it for number, it in checkpoint.traffic.items() if number <= self._last_round]
        return TaskMetrics(
            eligible=len(self._schedule.eligible),
            cohort=server.cohort,
            min_lessons=server.min_lessons,
            training_rounds=server.rounds or 0,
            out_of_budget=aggregator.plan(task) is not None,
            weights=release.layout(task).size,
            shared_weights=size,
            bits_per_weight=aggregator.full_encoding(task, size).bits,
            traffic=Traffic(
                devices=sum(it.devices for it in trained),
                sent=sum(it.sent for it in trained),
                received=sum(it.received for it in trained),
            ),
            curve=self._score(0) + [point for point in checkpoint.curve if point.round],
            over_time=checkpoint.over_time,
            rounds=[
                RoundCounts(
                    **vars(row), asked=checkpoint.asked[row.number], loss=mean_loss(row, private)
                )
                for row in rounds
            ],
            decisions=[GateDecision.model_validate(row) for row in decisions],
            hours=[] if self._timeline else list(self._schedule.hours[: len(rounds)]),
        )
