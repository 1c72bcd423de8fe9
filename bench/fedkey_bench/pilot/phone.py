"""A simulated phone: the real device loop, inside a model of its owner's nights and of Android."""

import random
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache
from itertools import count

import numpy as np

from fedkey_bench.pilot.direct import DirectClient
from fedkey_bench.pilot.scenario import Scenario
from fedkey_device.federated.contribution import Work
from fedkey_device.federated.loop import DeviceLoop
from fedkey_device.federated.round import Device
from fedkey_device.federated.timetable import JOB_SECONDS
from fedkey_device.store import RoundText
from fedkey_protocol.messages import Plan, Release, Step
from fedkey_protocol.vectors import Vector
from fedkey_server.aggregator import Aggregator
from fedkey_sim.fleet.schedule import draw

HOUR, DAY = 3600.0, 24 * 3600.0
BEDTIME, CHARGING_SECONDS = 11 * HOUR, 7 * HOUR  # A run's days begin at noon.
# A phone's time to download, score and train is log-normal. The slowest of 30 takes about a minute.
MEDIAN_TRAINING_SECONDS, TRAINING_SPREAD = 20.0, 0.55


class _Vanished(Exception):  # noqa: N818
    """The phone has dropped out, and its job is over."""


class _DroppingDevice(Device):
    """A device that sometimes vanishes before one of a round's four steps."""

    def __init__(
        self, client: DirectClient, text: RoundText, dropout: float, rng: random.Random
    ) -> None:
        super().__init__(client, text, rng=np.random.default_rng(rng.getrandbits(64)))
        self._dropout, self._random, self._training = dropout, rng, client.training_seconds
        self._drops_before = self._draw_fate()
        self._release: Release | None = None
        self.is_in_round = False
        self.has_text = cache(self.has_text)  # type: ignore[method-assign]  # The text is fixed.

    def update(self) -> None:
        if (release := self.client.release()) != self._release:
            super().update()
            self._release = release

    def waits(self, plan: Plan) -> Iterator[float]:
        self.is_in_round = True
        try:
            yield from super().waits(plan)
        finally:
            self.is_in_round = False

    def steps(self, plan: Plan) -> Iterator[Step | float]:
        # Paired devices share a key, as in a real round, but here the run can be repeated.
        self.rounding_key = lambda secure: draw(plan.task, plan.number, secure.seat // 2)
        drops_before, steps = self._drops_before, super().steps(plan)
        for step in Step:
            # A round for which too few came does not count as a chance to drop out.
            if step is drops_before or step is Step.SUBMIT:
                self._drops_before = self._draw_fate()
            if step is drops_before:
                raise _Vanished
            while (progress := next(steps)) is not step:
                yield progress
            yield step
        self.work_seconds = self._training

    def _draw_fate(self) -> Step | None:
        return self._random.choice(list(Step)) if self._random.random() < self._dropout else None


def _corrupt(work: Work) -> Vector:
    """Return noise for an upload, as a phone with a faulty processor might."""
    noise = work.encoding.unpack(work.rng.bytes(work.encoding.wire_bytes))
    return Vector(noise.update, noise.counts.copy())


class SimulatedPhone:
    """One account's phone. A broken phone corrupts every upload, and charges on every night."""

    def __init__(
        self,
        aggregator: Aggregator,
        name: str,
        text: RoundText,
        is_broken: bool,
        scenario: Scenario,
        seed: int,
    ) -> None:
        self._clock, self._scenario, self._is_broken = aggregator.steady, scenario, is_broken
        # The nights have their own generator, so that they do not depend on what the rounds do.
        self._nights = random.Random(draw(seed, name, "a"))
        self._random = random.Random(draw(seed, name, "b"))
        slowness = self._nights.lognormvariate(0, TRAINING_SPREAD)
        client = DirectClient(aggregator, name, MEDIAN_TRAINING_SECONDS * slowness)
        device = self._device = _DroppingDevice(client, text, scenario.dropout, self._random)
        device.bundle = aggregator.release
        if is_broken:
            device.contribute = _corrupt
        self._loop = DeviceLoop(device)
        self._loop.random = self._random
        self._is_visiting = False

    @property
    def tick_seconds(self) -> float:
        """How often the aggregator must tick for this phone. Ticks are much of a run's cost."""
        return 1.0 if self._device.is_in_round else 10.0 if self._is_visiting else 600.0

    def life(self) -> Iterator[float]:
        """Live from night to night, yielding the seconds until the phone next does something."""
        scenario, first_noon = self._scenario, self._clock()
        for night in count():
            noon = first_noon + night * DAY
            bedtime = noon + self._nights.gauss(BEDTIME, scenario.bedtime_spread * HOUR)
            charges = self._nights.random() < scenario.charging or self._is_broken
            yield max(0.0, bedtime - self._clock()) + self._lateness()
            while charges and self._clock() < bedtime + CHARGING_SECONDS:
                if wait := self._loop.timetable.wait(self._clock()):
                    yield wait + self._lateness()
                else:
                    yield from self._job(bedtime + CHARGING_SECONDS)

    def _job(self, unplugged: float) -> Iterator[float]:
        """Run one visit, and cut it off as Android would."""
        stopped, self._is_visiting = min(unplugged, self._clock() + JOB_SECONDS), True
        with suppress(_Vanished), closing(self._loop.visit()) as visit:
            for pause in visit:
                yield min(pause, stopped - self._clock())
                if self._clock() >= stopped:
                    break
        self._is_visiting = False

    def _lateness(self) -> float:
        # The millisecond keeps a punctual job from being early by a rounding error.
        return 0.001 + 60 * self._scenario.late_minutes * self._random.expovariate(1)
