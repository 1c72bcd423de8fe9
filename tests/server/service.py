"""A real aggregator on loopback, on a clock that the test moves."""

from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx
import numpy as np
import pyotp

from fedkey_device.client import Client, LeftOut
from fedkey_device.device import Device
from fedkey_device.store import round_text
from fedkey_models.layout import Task
from fedkey_protocol.messages import Step
from fedkey_server.accounts import create_invites
from fedkey_server.aggregator import Aggregator, open_aggregator
from fedkey_server.app import create_app
from fedkey_server.hosting import hosted
from fedkey_server.settings import Settings, TaskSettings
from fedkey_sim.fleet import Clock
from tests.samples import typed_by

PASSWORD = "correct horse battery"


@dataclass
class Service:
    aggregator: Aggregator
    clock: Clock
    http: httpx.Client

    def invite(self):
        return create_invites(self.aggregator.engine, 1, self.clock())[0]

    def register(self, name):
        return pyotp.parse_uri(Client(self.http).register(self.invite(), name, PASSWORD).uri)

    def enrol(self, name):
        client = Client(self.http)
        client.log_in(name, PASSWORD, self.register(name).at(int(self.clock())))
        return client

    def devices(self, count, planted=None):
        return [
            Device(
                self.enrol(f"d{n:02}"),
                round_text(typed_by(n, planted=planted)),
                rng=np.random.default_rng(n),
            )
            for n in range(count)
        ]

    def deadline(self):
        self.clock.now += self.aggregator.settings.step_seconds
        self.aggregator.tick()

    def run_round(self, devices, task=Task.WORD, dropping=None):
        """`dropping` maps a step to how many more devices vanish before it."""
        running = [device.steps(task) for device in devices]
        for step in Step:
            running = running[(dropping or {}).get(step, 0) :]
            for steps in running:
                with suppress(LeftOut):
                    next(steps, None)
            self.deadline()


@contextmanager
def running(data, first, word=None, **options):
    tasks = {Task.WORD: word or TaskSettings(cohort=14), Task.EMOJI: TaskSettings(cohort=14)}
    settings, clock = Settings(data, tasks=tasks, password_cost=(8, 1), **options), Clock()
    with (
        open_aggregator(settings, first, clock) as aggregator,
        hosted(create_app(aggregator)) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):
        yield Service(aggregator, clock, http)
