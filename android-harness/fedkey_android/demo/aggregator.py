"""Runs `fedkey serve` as a child process, for the demo and the tests."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import IO

from fedkey_common.errors import InputError


@contextmanager
def serving(
    data: Path, settings: Mapping[str, object], program: str = "fedkey", model: Path | None = None
) -> Iterator[str]:
    """Run an aggregator on a free loopback port, with only these settings, and yield its URL."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("FEDKEY_")}
    environment |= {f"FEDKEY_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", program, "serve", "--port", "0", "--data", str(data)]
    command += ["--model", str(model)] if model else []
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            url = _address(server.stderr)
            Thread(target=_relay, args=[server.stderr], daemon=True).start()
            yield url
        finally:
            server.terminate()  # This sends SIGTERM, because a background job ignores SIGINT.
            server.wait()


def _address(log: IO[str]) -> str:
    line = ""
    for line in log:
        if line.startswith("{") and (url := json.loads(line).get("url")):
            return str(url)
    raise InputError(f"the aggregator did not start: {line.strip()}")


def _relay(log: IO[str]) -> None:
    for line in log:
        news = json.loads(line)["message"] if line.startswith("{") else line.rstrip()
        print(f"Aggregator: {news}", flush=True)
