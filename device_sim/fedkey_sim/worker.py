"""A process that runs some of a cohort's devices."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import httpx
import numpy as np
import pyotp

from fedkey_device.client import Client, LeftOut, Unavailable
from fedkey_device.device import Device
from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.layout import Ints, Task
from fedkey_protocol.messages import Plan, Step
from fedkey_sim.benchmark import Scored, tally
from fedkey_sim.schedule import draw

TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Assignment:
    """One device for one round. It holds no user id."""

    pseudonym: str
    token: str | None
    invite: str | None  # for a device that has yet to enrol
    text: RoundText
    drops_before: Step | None
    training_seed: bytes
    rounding_seed: bytes


class Outcome(NamedTuple):
    token: str | None
    finished: bool
    sent: int
    received: int


class Worker:
    gives_up_on = (Unavailable,)  # a real timeout: the fleet runs the round again

    def __init__(self, url: str, key: str, installed: Bundle) -> None:
        # No proxy from the environment: the aggregator is on loopback.
        self._http = httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False)
        self._key, self._installed = key, installed
        self._running: dict[str, tuple[Assignment, Client, Iterator[Step | float]]] = {}

    def begin(self, assignments: list[Assignment], task: Task, now: float) -> None:
        self._running = {}
        for it in assignments:
            device = self._device(it, now)
            self._running[it.pseudonym] = it, device.client, _take_part(device, task)

    def step(self, step: Step) -> dict[str, Outcome]:
        order, finished = list(Step), set()
        for it, _, steps in self._running.values():
            if it.drops_before is None or order.index(step) < order.index(it.drops_before):
                with suppress(LeftOut):
                    if next(steps, None) is Step.UNMASK:
                        finished.add(it.pseudonym)
        return {
            name: Outcome(client.token, name in finished, client.sent, client.received)
            for name, (_, client, _) in self._running.items()
        }

    def score(self, users: list[Scored], task: Task, files: dict[str, bytes]) -> Ints:
        return tally(self._installed.with_files(files), task, users)

    def _device(self, it: Assignment, now: float) -> Device:
        client = Client(self._http, self._key, it.token, sleep=_give_up)
        if it.invite:
            password = secrets.token_urlsafe()
            authenticator = client.register(it.invite, it.pseudonym, password)
            client.log_in(it.pseudonym, password, pyotp.TOTP(authenticator.secret).at(int(now)))
        rng = np.random.default_rng(int.from_bytes(it.training_seed))
        return Device(
            client,
            it.text,
            self._installed,
            rng,
            rounding_key=lambda secure: draw(it.rounding_seed.hex(), secure.seat // 2),
        )


def _take_part(device: Device, task: Task) -> Iterator[Step | float]:
    plan = device.client.check_in([task])
    if isinstance(plan, Plan):
        device.update()
        yield from device.steps(plan)


def _give_up(seconds: float) -> None:
    """The fleet reruns the whole round instead."""
    raise Unavailable("a request failed")
