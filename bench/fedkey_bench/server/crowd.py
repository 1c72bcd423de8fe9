"""Devices that run the real device loop, but send known votes instead of training."""

import random
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Lock, Semaphore, Thread

import httpx
import numpy as np

from fedkey_bench.server.served import TASK, Served
from fedkey_device.federated.client import Client, LeftOut
from fedkey_device.federated.contribution import Work
from fedkey_device.federated.loop import DeviceLoop
from fedkey_device.federated.round import Device
from fedkey_device.store import RoundText
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Plan, Step
from fedkey_protocol.vectors import Counts, Vector, Whole

AWAKE = 4  # devices at a time: more threads would only fight over the interpreter's lock
UPLINK = 1 << 17  # bytes a second, so that a cohort's uploads are all under way at once


class _Stopped(Exception):  # noqa: N818
    pass


class _Slow(httpx.SyncByteStream):
    def __init__(self, body: bytes, sleep: Callable[[float], None]) -> None:
        self._body, self._sleep = body, sleep

    def __iter__(self) -> Iterator[bytes]:
        for start in range(0, len(self._body), UPLINK):
            if start:
                self._sleep(1)
            yield self._body[start : start + UPLINK]


@dataclass
class ExpectedSum:
    """The plain sum of the uploads that the aggregator accepted."""

    votes: Whole
    voters: int = 0
    upload_bytes: int = 0


@dataclass
class Crowd:
    """One device for each of the server's tokens. It keeps the plain sums of their votes."""

    served: Served
    votes: Callable[[int, int], Whole]  # takes a device's number and the update's size
    dropout: float = 0.0
    slow: bool = False  # whether uploads take as long as a phone's
    longest_wait: float = np.inf  # A device waits no longer, whatever the aggregator asks.
    groups: dict[int, dict[bytes, ExpectedSum]] = field(default_factory=dict)  # by round and roster
    checked_in: set[int] = field(default_factory=set)
    _stop: Event = field(default_factory=Event)
    _awake: Semaphore = field(default_factory=lambda: Semaphore(AWAKE))
    _lock: Lock = field(default_factory=Lock)

    @contextmanager
    def running(self) -> Iterator["Crowd"]:
        """Run the devices for the length of the block, each with its own thread and connection."""
        unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # or httpx loads one for each device
        threads = [
            Thread(target=self._live, args=(number, unused), daemon=True)
            for number in range(len(self.served.tokens))
        ]
        try:
            for thread in threads:
                thread.start()
            yield self
        finally:
            self._stop.set()
            for thread in filter(Thread.is_alive, threads):
                thread.join()

    def add_upload(self, work: Work, votes: Whole) -> None:
        """Add votes that the aggregator has accepted to their group's plain sum."""
        plan = work.plan
        with self._lock:
            self.groups.pop(plan.number - 3, None)
            empty = ExpectedSum(
                np.zeros(plan.size, np.uint16), upload_bytes=work.encoding.wire_bytes
            )
            group = self.groups.setdefault(plan.number, {}).setdefault(work.roster_hash, empty)
            group.votes += votes
            group.voters += 1

    def _live(self, number: int, context: ssl.SSLContext) -> None:
        served = self.served
        http = httpx.Client(base_url=served.url, verify=context, timeout=120, trust_env=False)
        client = Client(http, served.history.key, served.tokens[number], self._sleep)
        http.event_hooks["request"] = [self._slow_down] if self.slow else []
        http.event_hooks["response"] = [partial(self._count_check_in, number)]
        with http, self._awake, suppress(_Stopped):
            DeviceLoop(_Voter(client, self, number), meets=False).run()

    def _count_check_in(self, number: int, response: httpx.Response) -> None:
        if response.is_success and response.url.path.endswith("/check-ins"):
            self.checked_in.add(number)

    def _sleep(self, seconds: float) -> None:
        self._awake.release()
        stopped = self._stop.wait(min(seconds, self.longest_wait))
        self._awake.acquire()
        if stopped:
            raise _Stopped

    def _slow_down(self, request: httpx.Request) -> None:
        request.stream = _Slow(request.content, self._sleep)


class _Voter(Device):
    """A device that needs no text, and that sometimes drops out of a round."""

    def __init__(self, client: Client, crowd: Crowd, number: int) -> None:
        super().__init__(client, RoundText([], []), contribute=self._known_votes)
        self._crowd, self._number, self._random = crowd, number, random.Random(number)
        self._uploading: list[tuple[Work, Whole]] = []

    def has_text(self, task: Task, asked: int) -> bool:
        return task is TASK

    def steps(self, plan: Plan) -> Iterator[Step | float]:
        drops = self._random.random() < self._crowd.dropout
        drops_before = self._random.choice(list(Step)) if drops else None
        steps = super().steps(plan)
        for step in Step:
            if step is drops_before:
                while self._crowd.served.committed < plan.number:
                    self.client.sleep(5)
                raise LeftOut("the device dropped out")
            while (progress := next(steps)) is not step:
                yield progress
            if step is Step.SUBMIT:
                self._crowd.add_upload(*self._uploading.pop())
            yield step

    def _known_votes(self, work: Work) -> Vector:
        votes = self._crowd.votes(self._number, work.plan.size)
        self._uploading = [(work, votes)]
        # The aggregator applies a sum only if some text went into it.
        return work.encoding.vector(votes, Counts(lessons=1))
