"""Devices that run the real client and secure sum, but send known votes instead of training."""

import random
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Event, Lock, Semaphore, Thread

import httpx
import numpy as np

from fedkey_bench.server.served import TASK, Served
from fedkey_device.federated.client import Client, M, Refused, TooEarly
from fedkey_protocol.messages import Later, Plan, Roster, Shares, Step, UnmaskRequest
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.vectors import UploadEncoding, Whole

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
class Group:
    """The plain sum of the uploads that the aggregator accepted."""

    votes: Whole
    voters: int = 0
    upload_bytes: int = 0


@dataclass
class Crowd:
    served: Served
    votes: Callable[[int, int], Whole]  # from a device's number, and the size
    dropout: float = 0.0
    slow: bool = False  # whether uploads take as long as a phone's
    longest_wait: float = np.inf  # whatever the aggregator asks for
    groups: dict[int, dict[bytes, Group]] = field(default_factory=dict)  # by round and roster
    checked_in: set[int] = field(default_factory=set)
    _stop: Event = field(default_factory=Event)
    _awake: Semaphore = field(default_factory=lambda: Semaphore(AWAKE))
    _lock: Lock = field(default_factory=Lock)

    @contextmanager
    def running(self) -> Iterator["Crowd"]:
        """A thread and a connection for each device."""
        unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # httpx would load a default for each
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

    def _live(self, number: int, context: ssl.SSLContext) -> None:
        rng, served = random.Random(number), self.served
        http = httpx.Client(base_url=served.url, verify=context, timeout=120, trust_env=False)
        client = Client(http, served.storage.keys.key, served.tokens[number], self._sleep)
        http.event_hooks["request"] = [self._slow_down] if self.slow else []
        with http, self._awake, suppress(_Stopped):
            while True:
                with suppress(Refused):
                    plan = client.check_in([TASK])
                    self.checked_in.add(number)
                    if isinstance(plan, Later):
                        self._sleep(rng.uniform(plan.earliest, plan.latest))
                        continue
                    last = rng.choice(list(Step)) if rng.random() < self.dropout else None
                    self._take_part(client, number, plan, drops_before=last)
                    while last and served.committed < plan.number:
                        self._sleep(5)
                self._sleep(0.1)

    def _take_part(
        self, client: Client, number: int, plan: Plan, drops_before: Step | None
    ) -> None:
        if drops_before is Step.ADVERTISE:
            return
        client.release()
        client.file(plan.training)
        secure, path = SecureDevice(plan), f"rounds/{plan.id}"
        client.put(f"{path}/keys", secure.keys)
        if drops_before is Step.SHARE:
            return
        roster = self._await(client, f"{path}/roster", Roster)
        client.put(f"{path}/shares", secure.share(roster))
        if drops_before is Step.SUBMIT:
            return
        inbox = self._await(client, f"{path}/inbox", Shares)
        encoding, votes = (
            UploadEncoding(plan.size, 1, secure.group_size),
            self.votes(number, plan.size),
        )
        client.put(f"{path}/upload", secure.submit(inbox, encoding, encoding.vector(votes)))
        with self._lock:
            self.groups.pop(plan.number - 3, None)
            empty = Group(np.zeros(plan.size, np.uint16), upload_bytes=encoding.wire_bytes)
            group = self.groups.setdefault(plan.number, {}).setdefault(roster.digest(), empty)
            group.votes += votes
            group.voters += 1
        if drops_before is not Step.UNMASK:
            request = self._await(client, f"{path}/survivors", UnmaskRequest)
            client.put(f"{path}/revealed", secure.unmask(request))

    def _await(self, client: Client, path: str, kind: type[M]) -> M:
        while True:
            try:
                return client.get(path, kind)
            except TooEarly as error:
                self._sleep(error.retry_after)

    def _sleep(self, seconds: float) -> None:
        self._awake.release()
        stopped = self._stop.wait(min(seconds, self.longest_wait))
        self._awake.acquire()
        if stopped:
            raise _Stopped

    def _slow_down(self, request: httpx.Request) -> None:
        request.stream = _Slow(request.content, self._sleep)
