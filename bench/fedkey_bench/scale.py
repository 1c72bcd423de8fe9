"""`fedkey bench scale`: whether the devices outside a cohort cost memory or time."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_sim.fleet.population import open_population
from fedkey_sim.fleet.schedule import plan_tasks
from fedkey_sim.fleet.training import open_training
from fedkey_sim.logs import Entry
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.workers.pool import Pool
from fedkey_sim.workers.usage import Usage, usage

TASK, SMALL = Task.WORD, 1000
Log = Callable[[], Iterator[Entry]]
WORDS = range(10, 15)  # Messages of these lengths give every cohort about the same work.


class Measured(BaseModel):
    devices: int
    eligible: int
    setup_seconds: float  # of processor time, to read the log and plan
    round_seconds: list[float]
    round_processor_seconds: list[float]
    peak_mb: float  # the sum of the peaks of the simulator and of its worker


class Scale(BaseModel):
    weights: int
    cohort: int
    messages: int  # on each device
    small: Measured
    large: Measured
    ratio: float  # the large fleet's median round time over the small fleet's
    processor_ratio: float
    bytes_a_device: float  # the growth in peak memory for each additional device


class _Side:
    """One fleet, in a process of its own."""

    def __init__(self, base: Bundle, settings: SimulationSettings, log: Log, work: Path) -> None:
        self._stack, start = ExitStack(), time.process_time()
        people = self._stack.enter_context(open_population(log()))
        usual = plan_tasks(people.texts, len(people.users), base.tokenizer, settings)[TASK]
        # Every device may be drawn, and not just the few with the most text.
        server = replace(usual.server, min_lessons=0, rounds=None)
        self._schedule = replace(usual, eligible=list(people.texts), server=server)
        self._devices, self._setup = len(people.users), time.process_time() - start
        training = self._stack.enter_context(
            open_training(base, people.texts, self._schedule, 1, plain=settings.plain, folder=work)
        )
        self._fleet, self._rounds = training.fleet, training.rounds()
        self._seconds: list[float] = []
        self._processor: list[float] = []

    def run_round(self) -> None:
        start, used = time.perf_counter(), self._used().seconds
        next(self._rounds)
        self._seconds.append(time.perf_counter() - start)
        self._processor.append(self._used().seconds - used)

    def finish(self) -> Measured:
        with self._stack:
            return Measured(
                devices=self._devices,
                eligible=len(self._schedule.eligible),
                setup_seconds=self._setup,
                round_seconds=self._seconds[1:],
                round_processor_seconds=self._processor[1:],
                peak_mb=self._used().peak_bytes / 1e6,
            )

    def _used(self) -> Usage:
        seconds, peaks = zip(usage(), *self._fleet.usage(), strict=True)
        return Usage(sum(seconds), sum(peaks))


def _log(texts: Sequence[str], devices: int, messages: int) -> Iterator[Entry]:
    """Yield a log in which the devices take turns, which is the worst order to sort by user."""
    for n in range(devices * messages):
        turn, device = divmod(n, devices)
        yield Entry(f"device-{device}", None, texts[turn * SMALL + device % SMALL])


def bench_scale(
    log: Iterator[Entry], base: Bundle, devices: int, messages: int, settings: SimulationSettings
) -> Scale:
    """Time a small and a large fleet, after one round each to warm up.

    The two fleets alternate round by round, so that a busy machine slows both alike.
    """
    texts = list(
        islice((entry.text for entry in log if len(entry.text.split()) in WORDS), SMALL * messages)
    )
    if len(texts) < SMALL * messages:
        raise InputError(f"the log has text for {len(texts) // SMALL} --messages at most.")
    with ExitStack() as stack:
        work, sides = Path(stack.enter_context(TemporaryDirectory(prefix="fedkey-bench-"))), []
        for name, size in ("small", SMALL), ("large", devices):
            typed = partial(_log, texts, size, messages)
            make = partial(_Side, base.plain(), settings, typed, work / name)
            sides.append(stack.enter_context(closing(Pool(1, make))))
        for _ in range(settings.rounds + 1):
            for side in sides:
                side.call_all("run_round")
        small, large = (side.call_all("finish")[0] for side in sides)
    return Scale(
        weights=base.layout(TASK).size,
        cohort=settings.cohort,
        messages=messages,
        small=small,
        large=large,
        ratio=median(large.round_seconds) / median(small.round_seconds),
        processor_ratio=median(large.round_processor_seconds)
        / median(small.round_processor_seconds),
        bytes_a_device=1e6 * (large.peak_mb - small.peak_mb) / (devices - SMALL),
    )
