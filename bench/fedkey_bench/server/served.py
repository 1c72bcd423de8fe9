"""`fedkey serve` in a process of its own, on loopback, with devices enrolled."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_server.accounts.simulated import add_accounts, issue_tokens
from fedkey_server.aggregator import open_aggregator
from fedkey_server.history import History, open_history
from fedkey_server.settings import Settings

TASK = Task.WORD
PATIENCE_SECONDS = 900  # for the aggregator to start, or to commit a round


class Served:
    """A `fedkey serve` process, and what its log has announced so far."""

    def __init__(
        self, data: Path, history: History, tokens: list[str], settings: dict[str, float]
    ) -> None:
        self._data, self.history, self.tokens = data, history, tokens
        self._settings = {"port": 0} | settings
        self.url = ""
        self.committed = 0  # the last round that the log has announced
        self.sums: dict[int, list[str]] = {}  # the fingerprints of each round's sums
        self.abandoned: dict[int, list[str]] = {}  # by round, why each abandoned group failed
        self._process: subprocess.Popen[str] | None = None
        self._listening, self._last_line = Event(), ""

    def start(self) -> None:
        """Start the server. After a restart, it listens on the same port as before."""
        self._listening.clear()
        environment = {k: v for k, v in os.environ.items() if not k.startswith("FEDKEY_")}
        environment |= {
            f"FEDKEY_{name.upper()}": str(value) for name, value in self._settings.items()
        }
        environment["FEDKEY_NEW_WORDS"] = "false"  # the benchmarks check the sum of every round
        command = [sys.executable, "-m", "fedkey", "serve", "--data", str(self._data)]
        self._process = subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=environment
        )
        self._reader = Thread(target=self._read, args=(self._process.stderr,))
        self._reader.start()

    def wait_for(self, round_number: int = 0) -> None:
        """Wait until the server listens, and has committed this round."""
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

    def _read(self, lines: Iterator[str]) -> None:
        for line in lines:
            self._last_line = line
            try:
                event = json.loads(line)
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
    tokens = _add_devices(data, base, devices)
    with open_history(data) as history:
        served = Served(data, history, tokens, settings)
        try:
            served.start()
            served.wait_for()
            yield served
        finally:
            served.kill()


def _add_devices(data: Path, base: Bundle, devices: int) -> list[str]:
    """Create the accounts directly, as a thousand real password hashes would take minutes."""
    names = [f"device-{number}" for number in range(devices)]
    with open_aggregator(Settings(data), base, time.time) as aggregator:
        add_accounts(aggregator, names)
        return list(issue_tokens(aggregator, names).values())
