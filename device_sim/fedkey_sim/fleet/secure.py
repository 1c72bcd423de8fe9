"""A fleet whose devices enrol, and run the secure sum over HTTP."""

import math
import secrets
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import httpx
import pyotp

from fedkey_device.federated.client import Client, LeftOut, Unavailable
from fedkey_device.federated.round import Device
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Plan, Step
from fedkey_protocol.rules.base import Rule
from fedkey_server.accounts.accounts import create_invites
from fedkey_server.accounts.credentials import hashed
from fedkey_server.storage.tables import Account
from fedkey_sim.fleet.base import Fleet
from fedkey_sim.workers.relay import Relayed
from fedkey_sim.workers.worker import Assignment, Outcome, Worker

TIMEOUT_SECONDS = 120


def connect(url: str, transport: httpx.BaseTransport | None = None) -> httpx.Client:
    """No proxy from the environment: the aggregator is on loopback."""
    return httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False, transport=transport)


class Admission(NamedTuple):
    """One of the two."""

    token: str | None = None
    invite: str | None = None


class SecureFleet(Fleet):
    def _run_steps(self, task: Task, assignments: list[Assignment]) -> dict[str, Outcome]:
        size, admitted = self._pool.size, self._admit(assignments)
        self._pool.call("begin", [(admitted[n::size], task, self._clock()) for n in range(size)])
        outcomes: dict[str, Outcome] = {}
        for step in Step:
            outcomes = {k: v for part in self._pool.call_all("step", step) for k, v in part.items()}
            if not self._close(task, step):
                break
        return outcomes

    def _admit(self, assignments: list[Assignment]) -> list[tuple[Assignment, Admission]]:
        """No credential is kept, so a device that has enrolled is handed a new token."""
        admitted = []
        with self.aggregator.storage.write() as db:
            for it in assignments:
                if account := db.get(Account, it.pseudonym):
                    account.token = hashed(token := secrets.token_urlsafe(32))
                    admitted.append((it, Admission(token=token)))
                else:
                    admitted.append((it, Admission(invite=create_invites(db, 1, math.inf)[0])))
        return admitted


class SecureWorker(Worker):
    gives_up_on = (Unavailable,)  # a real timeout: the fleet runs the round again

    def __init__(
        self, installed: Bundle, own_rule: Rule | None, url: str, key: str, remote: bool
    ) -> None:
        super().__init__(installed, own_rule)
        self._url, self._key, self._remote = url, key, remote
        self._running: list[tuple[Assignment, Client, Iterator[Step | float]]] = []

    @cached_property
    def _http(self) -> httpx.Client:
        return connect(self._url, Relayed() if self._remote else None)

    def begin(self, admitted: list[tuple[Assignment, Admission]], task: Task, now: float) -> None:
        self._running = []
        for it, admission in admitted:
            device = self._device(it, admission, now)
            self._running.append((it, device.client, _take_part(device, task)))

    def step(self, step: Step) -> dict[str, Outcome]:
        outcomes = {}
        for it, client, steps in self._running:
            finished = False
            if it.reaches(step):
                with suppress(LeftOut):
                    finished = next(steps, None) is Step.UNMASK
            outcomes[it.pseudonym] = Outcome(finished, client.sent, client.received)
        return outcomes

    def _device(self, it: Assignment, admission: Admission, now: float) -> Device:
        client = Client(self._http, self._key, admission.token, sleep=_give_up)
        if admission.invite:
            password = secrets.token_urlsafe()
            authenticator = client.register(admission.invite, it.pseudonym, password)
            client.log_in(it.pseudonym, password, pyotp.TOTP(authenticator.secret).at(int(now)))
        return Device(
            client,
            it.text,
            self._installed,
            it.rng(),
            rounding_key=lambda secure: it.rounding_key(secure.seat),
            contribute=it.contribute,
            own_rule=self._own_rule,
        )


def _take_part(device: Device, task: Task) -> Iterator[Step | float]:
    plan = device.client.check_in([task])
    if isinstance(plan, Plan):
        device.update()
        yield from device.steps(plan)


def _give_up(seconds: float) -> None:
    """The fleet reruns the whole round instead."""
    raise Unavailable("a request failed")
