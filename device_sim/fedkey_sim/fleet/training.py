"""The loop over a task's rounds, which `simulate`, the benchmarks and the studies all use.

`FleetTraining.rounds` is the loop. While the aggregator has another round for the task, it has
the fleet's devices run that round. The aggregator commits each round to its data folder, so a
`FleetTraining` on the folder of an interrupted run continues after the last committed round.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_protocol.messages import Plan, State
from fedkey_sim.fleet.base import Fleet
from fedkey_sim.fleet.launch import open_fleet, server_hooks, server_settings
from fedkey_sim.fleet.schedule import TaskSchedule
from fedkey_sim.workers.worker import Outcome

log = logging.getLogger(__name__)

T = TypeVar("T")


def evenly_spaced(points: int, rounds: int) -> list[int]:
    """Return up to `points` round numbers at equal distances. The last of them is `rounds`."""
    return sorted({-(-n * rounds // points) for n in range(1, points + 1)})


class RoundResult(NamedTuple):
    """A round's plan, and what each device that was asked did."""

    plan: Plan
    outcomes: list[Outcome]


class FleetTraining:
    """The rounds of one task on a fleet."""

    def __init__(self, fleet: Fleet, schedule: TaskSchedule) -> None:
        self.fleet, self.schedule, self.aggregator = fleet, schedule, fleet.aggregator
        plan = self.aggregator.plan(schedule.task)
        self._next_round = plan.number if plan else 1

    def rounds(
        self, until: int | None = None, before_round: Callable[[int], object] | None = None
    ) -> Iterator[RoundResult]:
        """Run a round each time that the iterator is advanced, up to round number `until`.

        The iterator also ends after the task's last round and its closing vote, and when the
        privacy budget is spent. `before_round` is called with the number of the round that is due.
        """
        task = self.schedule.task
        while (plan := self.aggregator.plan(task)) and (until is None or self._next_round <= until):
            number = self._next_round
            if before_round:
                before_round(number)
            if self._is_out_of_budget(number):
                log.info(f"{task}: {State.BUDGET_SPENT}")
                return
            outcomes = self.fleet.run_round(self.schedule, number)
            self._next_round += 1
            yield RoundResult(plan, outcomes)

    def run(self, until: int | None = None) -> None:
        """Run the remaining rounds, or only those up to round number `until`."""
        for _ in self.rounds(until):
            pass

    def measure_at(self, marks: Iterable[int], measure: Callable[[int], T]) -> dict[int, T]:
        """Run up to the last mark. Call `measure` after each marked round, with its number."""
        measured = {}
        for mark in sorted(marks):
            self.run(until=mark)
            measured[mark] = measure(mark)
        return measured

    def trained_files(self) -> dict[str, bytes]:
        """Return the task's weights in training, released or not, by their name in a bundle."""
        task = self.schedule.task
        return {task.weights_file: self.aggregator.training_weights(task)}

    def candidate_files(self) -> dict[str, bytes]:
        """Return the files with which the weights in training would be released."""
        task, release = self.schedule.task, self.aggregator.release
        files = release.with_trained(task, self.aggregator.training_weights(task)).files
        return {name: files[name] for name in (task.weights_file, task.first_file) if name in files}

    def _is_out_of_budget(self, number: int) -> bool:
        settings = self.aggregator.settings
        if not settings.privacy:
            return False
        available = len(self.fleet.cohort(self.schedule, number))
        return available < settings.quorum(self.schedule.server.cohort)


@contextmanager
def open_training(
    base: Bundle,
    texts: Mapping[str, RoundText],
    schedule: TaskSchedule,
    workers: int,
    *,
    plain: bool,
    folder: Path | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Iterator[FleetTraining]:
    """Start a fleet, with an aggregator of its own, that trains a single task.

    The aggregator keeps its data in `folder`, or else in a temporary folder. `overrides` replaces
    fields of the `Settings` or the `SimulationHooks` that `simulate` would give it, by their names.
    """
    with ExitStack() as stack:
        folder = folder or Path(stack.enter_context(TemporaryDirectory(prefix="fedkey-fleet-")))
        server = server_settings(folder, schedule.simulation, {schedule.task: schedule})
        hooks, changes = server_hooks(schedule.simulation), dict(overrides or {})
        of_hooks = changes.keys() & {field.name for field in fields(hooks)}
        hooks = replace(hooks, **{name: changes.pop(name) for name in of_hooks})
        server = replace(server, **changes)
        fleet = stack.enter_context(open_fleet(server, hooks, base, texts, workers, plain))
        yield FleetTraining(fleet, schedule)
