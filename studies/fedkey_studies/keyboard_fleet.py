"""The next-word task on the simulator's fleet, for a study that scores it along the way."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from fedkey_device.store import RoundText
from fedkey_models.bundle import WEIGHTS, Bundle
from fedkey_sim.fleet.launch import open_fleet, server_settings
from fedkey_sim.fleet.schedule import TaskSchedule
from fedkey_sim.workers.pool import cores


@contextmanager
def training(
    folder: Path, base: Bundle, texts: Mapping[str, RoundText], schedule: TaskSchedule
) -> Iterator[Callable[[int], Bundle]]:
    """Yields a function that runs on to the end of a round, and gives the model in training.

    Rounds go over HTTP and through the secure sum. They resume from what `folder` holds.
    """
    task, settings = schedule.task, schedule.simulation
    server, workers = server_settings(folder, settings, {task: schedule}), cores()
    with open_fleet(server, base, texts, min(workers, settings.cohort), plain=False) as fleet:

        def after(rounds: int) -> Bundle:
            while (plan := fleet.aggregator.plan(task)) and plan.number <= rounds:
                fleet.run_round(schedule, plan.number)
            return base.with_files({WEIGHTS[task]: fleet.aggregator.training_weights(task)})

        yield after
