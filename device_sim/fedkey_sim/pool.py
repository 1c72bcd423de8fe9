"""Worker processes, called in step with each other."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, cast

from fedkey_models.bundle import Bundle

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # Otherwise glibc returns every weight-sized array to the system, and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 25),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 28),
}


class WorkerLostError(Exception):
    """A worker died, or gave up after a real timeout."""


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Pool:
    def __init__(self, size: int, url: str, installed: Bundle) -> None:
        self.size, self._greeting = size, (url, Bundle(installed.manifest, installed.files))
        self._processes: list[subprocess.Popen[bytes]] = []

    def call(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        """One call in each worker. After a loss, the next call starts new workers."""
        try:
            if not self._processes:
                self._start()
            for process, given in zip(self._processes, arguments, strict=True):
                _send(process, (method, given))
            return [pickle.load(cast(IO[bytes], process.stdout)) for process in self._processes]
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.close()
            raise WorkerLostError("a worker process was lost") from None

    def call_all(self, method: str, *arguments: Any) -> list[Any]:
        return self.call(method, [arguments] * self.size)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        while self._processes:
            with suppress(BrokenPipeError), self._processes.pop():
                pass  # leaving the block closes the pipes and reaps the process

    def _start(self) -> None:
        command = [sys.executable, "-P", "-c", "from fedkey_sim.worker import main; main()"]
        for _ in range(self.size):
            self._processes.append(
                subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | _ENVIRONMENT,
                    start_new_session=True,  # Ctrl-C reaches this process alone, which ends them
                )
            )
        for process in self._processes:
            _send(process, self._greeting)


def _send(process: subprocess.Popen[bytes], message: object) -> None:
    pipe = cast(IO[bytes], process.stdin)
    pickle.dump(message, pipe)
    pipe.flush()
