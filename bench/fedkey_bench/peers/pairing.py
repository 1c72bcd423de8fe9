"""Runs the sides of a benchmark in turn, each in its own process, and compares their costs.

A side is fedkey or a peer, which is another framework. A turn is one repetition of a side's work.
The sides alternate, so that each of our turns can be paired with a peer's turn that ran under the
same load. `fedkey_peers.turns` is the other end of the pipe to a side.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import IO, NamedTuple, cast

import psutil
from pydantic import BaseModel

from fedkey_bench.peers.environments import Environment
from fedkey_peers.turns import Figures
from fedkey_sim import cluster
from fedkey_sim.workers import pool

log = logging.getLogger(__name__)

# All of our packages that a peer can import.
LENT = "fedkey_peers", "fedkey_common", "fedkey_models", "fedkey_export"
SECONDS_TO_END = 20
_VARIABLES = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **pool.ENVIRONMENT,  # so every side has the allocator settings of the simulator's workers
    **cluster.QUIET,
    "FLWR_TELEMETRY_ENABLED": "0",
    "FLWR_DISABLE_UPDATE_CHECK": "1",
}


class Side(NamedTuple):
    """One contestant of a benchmark. A `{}` in its name stands for the peer's version."""

    name: str
    module: str
    entry: str  # the function in `module` to run; it follows the protocol of `fedkey_peers.turns`
    environment: Environment | None = None  # None runs the side in fedkey's own environment.

    @property
    def label(self) -> str:
        return self.name.format(self.environment.version) if self.environment else self.name


class Ratio(BaseModel):
    """Our cost and a peer's. The ratio is theirs over ours, so above 1 fedkey is ahead."""

    cost: str
    unit: str
    peer: str
    ours: float  # the median of the turns
    theirs: float
    median: float  # of the pairs of turns
    lowest: float
    highest: float
    pairs: int


def compare(
    cost: str, unit: str, peer: str, ours: Sequence[float], theirs: Sequence[float]
) -> Ratio:
    """Pair the turns and return their ratios. If the peer took fewer turns, they are reused."""
    ratios = [their / our for our, their in zip(ours, cycle(theirs))]
    return Ratio(
        cost=cost,
        unit=unit,
        peer=peer,
        ours=median(ours),
        theirs=median(theirs),
        median=median(ratios),
        lowest=min(ratios),
        highest=max(ratios),
        pairs=len(ratios),
    )


def column(turns: Sequence[Figures], name: str, scale: float = 1) -> list[float]:
    return [scale * figures[name] for figures in turns]


@contextmanager
def work_folder(sides: Sequence[Side]) -> Iterator[Path]:
    """Install the sides' environments, and yield a temporary folder for their work.

    The folder's name is short, because Ray keeps its sockets there.
    """
    for side in sides:
        if side.environment:
            side.environment.install()
    with tempfile.TemporaryDirectory(prefix="fk", dir="/tmp") as name:
        (lent := Path(name, "lent")).mkdir()
        for package in LENT:
            source = getattr(find_spec(package), "origin", "")
            (lent / package).symlink_to(Path(source).parent)
        yield Path(name)


def in_turn(folder: Path, turns: Mapping[Side, int], warm_up: int = 1) -> dict[Side, list[Figures]]:
    """Run each side for its number of turns after warming up, and return each turn's figures."""
    found: dict[Side, list[Figures]] = {side: [] for side in turns}
    with ExitStack() as stack:
        running = {side: stack.enter_context(closing(_Running(side, folder))) for side in turns}
        for process in running.values():
            process.answer()
        for number in range(total := warm_up + max(turns.values())):
            log.info(f"turn {number + 1} of {total}")
            for side, process in running.items():
                if number < warm_up + turns[side]:
                    found[side].append(process.turn())
    return {side: figures[warm_up:] for side, figures in found.items()}


class _Running:
    def __init__(self, side: Side, folder: Path) -> None:
        self._side, self._log = side, tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        python, variables = sys.executable, os.environ | _VARIABLES
        if side.environment:
            python, path = side.environment.python, [str(folder / "lent")]
            variables["PYTHONPATH"] = os.pathsep.join(path + side.environment.borrowed)
            variables["HOME"] = str(folder)  # so that it neither reads nor leaves settings
        module, name = side.module, side.entry
        call = f"import pathlib, sys, {module}; {module}.{name}(pathlib.Path(sys.argv[1]))"
        self._process = subprocess.Popen(
            [python, "-P", "-c", call, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            env=variables,
            start_new_session=True,  # Ctrl-C then reaches only the parent, which ends the sides.
        )
        self._root, self._between_turns = psutil.Process(self._process.pid), False

    def answer(self) -> Figures:
        if not (line := cast(IO[bytes], self._process.stdout).readline()):
            self._log.seek(0)
            last = "\n".join(self._log.read().decode(errors="replace").splitlines()[-20:])
            raise ChildProcessError(f"{self._side.label} stopped:\n{last}")
        self._between_turns = True
        figures: Figures = json.loads(line)
        return figures

    def turn(self) -> Figures:
        """Return one turn's figures, with its clock time and all its processes' processor time."""
        processor, clock, self._between_turns = self._processor(), time.perf_counter(), False
        with suppress(BrokenPipeError):
            cast(IO[bytes], self._process.stdin).write(b"\n")
        figures = self.answer() | {"clock": time.perf_counter() - clock}
        return figures | {"processor": self._processor() - processor}

    def close(self) -> None:
        family = self._family()
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=SECONDS_TO_END if self._between_turns else 0)
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the second one.
            os.killpg(self._process.pid, signal.SIGKILL)
        for process in family:  # some have groups of their own
            with suppress(psutil.NoSuchProcess):
                process.kill()
        with self._process, self._log:
            pass  # leaving the block closes the pipes and reaps the process

    def _family(self) -> list[psutil.Process]:
        return [self._root, *self._root.children(recursive=True)]

    def _processor(self) -> float:
        total = 0.0
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])  # its own, and its ended children's
        return total
