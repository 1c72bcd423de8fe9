"""`fedkey bench check-ins`: what the devices that get no place in a round cost the aggregator."""

import secrets
import time
import tracemalloc
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from pydantic import BaseModel
from sqlalchemy import insert

from fedkey_device.federated.client import Client
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_server.accounts.credentials import hashed
from fedkey_server.aggregator import Aggregator, open_aggregator
from fedkey_server.rounds.selection import Presence
from fedkey_server.settings import Settings
from fedkey_server.storage.tables import Account, Role
from fedkey_server.web.app import create_app
from fedkey_server.web.hosting import hosted
from fedkey_sim.fleet.base import Clock
from fedkey_sim.fleet.secure import connect
from fedkey_sim.workers.pool import Pool

SWEEPS = 5


class CheckIns(BaseModel):
    """Times are the aggregator's processor time."""

    online: int
    check_ins: int
    check_in_ms: float  # over HTTP on a kept connection, without TLS
    sweep_ms: float  # once a second, to forget the devices that have gone
    bytes_a_device: float  # in memory, while it is online


class _Callers:
    def __init__(self, url: str, key: str) -> None:
        self._client = Client(connect(url), key)

    def check_in(self, tokens: list[str]) -> None:
        for self._client.token in tokens:
            self._client.check_in(list(Task))


def bench_check_ins(base: Bundle, online: int, check_ins: int) -> CheckIns:
    clock, tokens = Clock(), [secrets.token_urlsafe(32) for _ in range(online)]
    with (
        TemporaryDirectory(prefix="fedkey-bench-") as work,
        open_aggregator(Settings(Path(work)), base, clock) as aggregator,
        hosted(create_app(aggregator)) as url,
        closing(Pool(1, partial(_Callers, url, aggregator.storage.keys.key))) as callers,
    ):
        _bring_online(aggregator, tokens)
        callers.call_all("check_in", tokens[-10:])  # to warm up
        asking = tokens[-check_ins:]
        seconds, sweeps = _timed(lambda: callers.call_all("check_in", asking)), []
        for _ in range(SWEEPS):
            clock.now += 1
            sweeps.append(_timed(aggregator.status))
        counted = aggregator.status().tasks[Task.WORD].online
    return CheckIns(
        online=counted,
        check_ins=len(asking),
        check_in_ms=1e3 * seconds / len(asking),
        sweep_ms=1e3 * median(sweeps),
        bytes_a_device=_presence_bytes(online) / online,
    )


def _bring_online(aggregator: Aggregator, tokens: list[str]) -> None:
    same = {"role": Role.USER, "created": aggregator.clock(), "password": ""}
    rows = [same | {"name": f"device-{n}", "token": hashed(it)} for n, it in enumerate(tokens)]
    with aggregator.storage.write() as db:
        db.execute(insert(Account), rows)
    for number in range(len(tokens)):
        aggregator.check_in(f"device-{number}", list(Task))


def _presence_bytes(devices: int) -> int:
    """At the peak, which is during a sweep."""
    tracemalloc.start()
    presence = Presence()
    for number in range(devices):
        presence.note(f"device-{number}", Task, 0.0)
    presence.online(Task.WORD, 0.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
