"""Worker processes, called in step with each other."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, cast

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # Otherwise glibc returns every weight-sized array to the system, and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 25),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 28),
}


class WorkerLostError(ChildProcessError):
    """A worker died, or gave up after a real timeout."""


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Pool:
    def __init__(self, size: int, make: Callable[[], object]) -> None:
        """Each worker calls `make`, which is pickled, for the object whose methods it runs."""
        self.size, self._make = size, make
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
        command = [sys.executable, "-P", "-c", "from fedkey_sim.pool import work; work()"]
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
            _send(process, self._make)


def work() -> None:
    """Call the methods that arrive on standard input until it closes, and answer each."""
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        worker = pickle.load(sys.stdin.buffer)()
        with suppress(*getattr(worker, "gives_up_on", ())):
            while True:
                method, arguments = pickle.load(sys.stdin.buffer)
                pickle.dump(getattr(worker, method)(*arguments), sys.stdout.buffer)
                sys.stdout.buffer.flush()


def _send(process: subprocess.Popen[bytes], message: object) -> None:
    pipe = cast(IO[bytes], process.stdin)
    pickle.dump(message, pipe)
    pipe.flush()
