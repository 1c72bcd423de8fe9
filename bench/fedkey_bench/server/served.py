"""`fedkey serve` in a process of its own, on loopback, with devices enrolled."""

import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event, Thread

import pyotp
from safetensors.numpy import load

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_protocol.enrolment import Login, Registration
from fedkey_protocol.rules.base import Master
from fedkey_server.accounts.accounts import create_invites
from fedkey_server.aggregator import open_aggregator
from fedkey_server.settings import Settings
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import Progress

TASK = Task.WORD
PATIENCE_SECONDS = 900  # for the aggregator to start, or to commit a round


class Served:
    def __init__(self, storage: Storage, tokens: list[str], settings: dict[str, float]) -> None:
        self.storage, self.tokens, self._settings = storage, tokens, {"port": 0} | settings
        self.url = ""
        self.committed = 0  # the last round that the log has announced
        self.sums: dict[int, list[str]] = {}  # each round's, by their fingerprints
        self.abandoned: dict[int, list[str]] = {}  # why, for each of a round's groups that was
        self._process: subprocess.Popen[str] | None = None
        self._listening, self._last_line = Event(), ""

    def start(self) -> None:
        """On the port that it had before, if any."""
        self._listening.clear()
        environment = {k: v for k, v in os.environ.items() if not k.startswith("FEDKEY_")}
        environment |= {f"FEDKEY_{name.upper()}": str(it) for name, it in self._settings.items()}
        command = [sys.executable, "-m", "fedkey", "serve", "--data", str(self.storage.data)]
        self._process = subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=environment
        )
        self._reader = Thread(target=self._read, args=(self._process.stderr,))
        self._reader.start()

    def wait_for(self, round_number: int = 0) -> None:
        """Until it listens, and has committed that round."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (self._listening.is_set() and self.committed >= round_number):
            if not self._reader.is_alive() or time.monotonic() > deadline:
                raise InputError(f"the aggregator has stopped. It last said: {self._last_line}")
            time.sleep(0.01)

    def kill(self) -> None:
        if process := self._process:
            with process:
                process.kill()
                self._reader.join()
        self._process = None

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    def state(self) -> tuple[Progress, Master]:
        with self.storage.models_lock, self.storage.read() as db:
            progress = db.get_one(Progress, TASK)
            return progress, Master(**load(self.storage.masters.get(progress.master)))

    def _read(self, lines: Iterator[str]) -> None:
        for self._last_line in lines:
            try:
                event = json.loads(self._last_line)
            except ValueError:
                continue
            if "listening" in event:
                self.url = event["listening"]
                self._settings["port"] = int(self.url.rpartition(":")[2])
                self._listening.set()
            elif "committed" in event:
                self.sums[event["round"]] = event["sums"]
                self.abandoned[event["round"]] = event["abandoned"]
                self.committed = event["round"]


@contextmanager
def serving(data: Path, base: Bundle, devices: int, **settings: float) -> Iterator[Served]:
    tokens = _enrol(data, base, devices)
    with closing(Storage(data)) as storage:
        served = Served(storage, tokens, settings)
        try:
            served.start()
            served.wait_for()
            yield served
        finally:
            served.kill()


def _enrol(data: Path, base: Bundle, devices: int) -> list[str]:
    """Beforehand and with a cheap hash, as a thousand real ones would take minutes."""
    with open_aggregator(Settings(data, password_cost=(8, 1)), base, time.time) as aggregator:
        with aggregator.storage.write() as db:
            invites = create_invites(db, devices, time.time() + PATIENCE_SECONDS)
        accounts, tokens = aggregator.accounts, []
        for n, invite in enumerate(invites):
            known = {"name": f"device-{n}", "password": secrets.token_urlsafe()}
            code = pyotp.TOTP(accounts.register(Registration(invite=invite, **known), "").secret)
            tokens.append(accounts.log_in(Login(code=code.now(), **known), "").token)
        return tokens
