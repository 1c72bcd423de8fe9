"""Twelve devices run round after round, while the server is killed or its memory is watched."""

import logging
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from fedkey_bench.server.crowd import Crowd
from fedkey_bench.server.served import TASK, Served, serving
from fedkey_models.bundle import Bundle
from fedkey_protocol.rules.base import Master, Total
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_protocol.vectors import Whole
from fedkey_server.settings import Settings
from fedkey_server.training.server_step import server_step
from fedkey_sim.workers.usage import peak_bytes, resident_bytes

log = logging.getLogger(__name__)

DEVICES = MIN_SURVIVORS  # Every sum must then hold all of them, so every sum is the same.
# A check-in is three requests. Any quicker, and a device passes its rate limit and misses steps.
POLL_SECONDS = 0.5
KILLS_DURING_START = 0.1


class Kills(BaseModel):
    kills: int
    rounds: int
    releases: int
    lost_rounds: int  # announced before a kill, and missing after it
    wrong_states: int  # kills after which the stored state did not match the committed rounds


class MemoryUse(BaseModel):
    rounds: int
    releases: int
    early_mb: float  # the median over the second tenth of the rounds
    late_mb: float  # over the last tenth
    peak_mb: float


def kills(data: Path, base: Bundle, count: int) -> Kills:
    """Kill the server at random moments, and check its stored state after each kill."""
    rng, lost, wrong = random.Random(0), 0, 0
    votes = np.sum([_votes(device, base.update_size(TASK)) for device in range(DEVICES)], 0)
    total = Total(votes, DEVICES, 0)
    with _rounds(data, base) as served:
        (_, expected), done = served.history.server_state(TASK), 0
        served.wait_for(1)
        began = time.monotonic()
        served.wait_for(2)
        round_seconds = time.monotonic() - began
        for kill in range(1, count + 1):
            if rng.random() > KILLS_DURING_START:
                served.wait_for(done + 1)  # which also shows that the tokens still work
            time.sleep(rng.uniform(0, 2 * round_seconds))
            served.kill()
            stored, master = served.history.server_state(TASK)
            for _ in range(done, stored):
                expected = server_step(expected, [total], base, TASK, 1, Settings(data))
            lost += max(0, max(done, served.committed) - stored)
            wrong += not (_same_moments(master, expected) and _agrees(served, stored))
            done = stored
            log.info(f"kill {kill} of {count}: after round {done}")
            served.start()
        served.wait_for(done + 1)
        return Kills(
            kills=count,
            rounds=done,
            releases=served.history.release_count(),
            lost_rounds=lost,
            wrong_states=wrong,
        )


def memory(data: Path, base: Bundle, rounds: int) -> MemoryUse:
    """Watch the server's resident memory over many rounds, to show any leak."""
    with _rounds(data, base) as served:
        resident, tenth = [], max(1, rounds // 10)
        for number in range(1, rounds + 1):
            served.wait_for(number)
            resident.append(resident_bytes(served.pid) / 1e6)
            if number % tenth == 0:
                log.info(f"memory: {resident[-1]:.0f} MB after round {number}")
        return MemoryUse(
            rounds=rounds,
            releases=served.history.release_count(),
            early_mb=float(np.median(resident[: 2 * tenth][-tenth:])),
            late_mb=float(np.median(resident[-tenth:])),
            peak_mb=peak_bytes(served.pid) / 1e6,
        )


@contextmanager
def _rounds(data: Path, base: Bundle) -> Iterator[Served]:
    with (
        serving(data, base, DEVICES, cohort=DEVICES, over_selection=1) as served,
        Crowd(served, _votes, longest_wait=POLL_SECONDS).running(),
    ):
        yield served


def _votes(device: int, size: int) -> Whole:
    """Return votes that cancel on all but a few weights, so the gate passes every candidate."""
    votes = np.full(size, device % 2, np.uint8)
    votes[:64] = device < DEVICES - 2
    return votes


def _same_moments(one: Master, other: Master) -> bool:
    """Compare the optimiser's moments, which depend only on the sums and on every vote in them."""
    return all(map(np.array_equal, one[1:], other[1:]))


def _agrees(served: Served, rounds: int) -> bool:
    """Check the rounds, the accounts and their privacy spending, and load the latest release."""
    history = served.history
    numbers = [record.number for record in history.rounds(TASK)]
    spent = [account.sums for account in history.accounts() if account.token]
    history.releases(1)
    return numbers == list(range(1, rounds + 1)) and len(spent) == DEVICES and min(spent) >= rounds
