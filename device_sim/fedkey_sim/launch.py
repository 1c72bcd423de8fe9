"""Starting a fleet, with its workers and its private aggregator."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.layout import Task
from fedkey_server.aggregator import open_aggregator
from fedkey_server.app import create_app
from fedkey_server.hosting import hosted
from fedkey_server.privacy import Privacy, Seeded
from fedkey_server.settings import Settings
from fedkey_sim.fleet import Clock, Fleet
from fedkey_sim.plain_fleet import PlainFleet, PlainSum, PlainWorker
from fedkey_sim.pool import Pool
from fedkey_sim.schedule import TaskSchedule
from fedkey_sim.secure_fleet import SecureFleet, SecureWorker
from fedkey_sim.settings import SimulationSettings


def privacy_of(settings: SimulationSettings) -> Privacy | None:
    if settings.epsilon is None:
        return None
    seeded = Seeded(settings.seed) if settings.seeded_noise else None
    return Privacy(settings.epsilon, settings.delta, settings.turns, seeded)


def server_settings(
    data: Path, settings: SimulationSettings, schedules: Mapping[Task, TaskSchedule]
) -> Settings:
    return Settings(
        data,
        settings.rule,
        {task: schedule.server for task, schedule in schedules.items()},
        privacy=privacy_of(settings),
        password_cost=(8, 1),
        throttle=False,
        seed=settings.seed,
    )


@contextmanager
def open_fleet(
    server: Settings, base: Bundle, texts: Mapping[str, RoundText], workers: int, plain: bool
) -> Iterator[Fleet]:
    clock, installed = Clock(), base.plain()
    with ExitStack() as stack:
        server = replace(server, summing=PlainSum) if plain else server
        aggregator = stack.enter_context(open_aggregator(server, base, clock))
        if plain:
            pool = Pool(workers, partial(PlainWorker, installed))
        else:
            url, key = (
                stack.enter_context(hosted(create_app(aggregator))),
                aggregator.storage.keys.key,
            )
            pool = Pool(workers, partial(SecureWorker, installed, url, key))
        stack.enter_context(closing(pool))
        yield (PlainFleet if plain else SecureFleet)(aggregator, clock, pool, texts)
