"""Many devices checking in, and a large cohort with full-size uploads and dropouts."""

import logging
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread

import httpx
import numpy as np
from pydantic import BaseModel

from fedkey_bench.server.crowd import Crowd
from fedkey_bench.server.served import serving
from fedkey_models.bundle import Bundle
from fedkey_protocol.vectors import Whole
from fedkey_server.rounds.group_sums import fingerprint
from fedkey_sim.workers.pool import Pool
from fedkey_sim.workers.usage import peak_bytes

log = logging.getLogger(__name__)

DROPOUT, PROBE_SECONDS = 0.15, 0.05


class Load(BaseModel):
    devices_checked_in: int
    cohort: int
    dropout: float
    upload_bytes: int
    devices_in_sum: list[int]  # for each round, the devices in those of its sums that were exact
    abandoned_rounds: int
    abandoned_groups: list[str]  # the reason for each
    wrong_sums: int  # sums that are not the plain sum of any group's votes
    peak_mb: float
    health_probes: int
    health_p99_ms: float
    health_longest_ms: float  # infinite, if a probe failed

    @property
    def sound(self) -> bool:
        return bool(self.devices_in_sum) and not self.wrong_sums and self.health_longest_ms < np.inf


class Prober:
    """Times /healthz from a process of its own, so that the devices' threads cannot delay it."""

    def __init__(self, url: str) -> None:
        self._http = httpx.Client(base_url=url, timeout=60, trust_env=False)
        self._seconds: list[float] = []
        self._stop, self._thread = Event(), Thread(target=self._probe, daemon=True)

    def start(self) -> None:
        self._http.get("/healthz")
        self._thread.start()

    def stop(self) -> list[float]:
        self._stop.set()
        self._thread.join()
        return self._seconds

    def _probe(self) -> None:
        while not self._stop.wait(PROBE_SECONDS):
            self._seconds.append(np.inf)  # This stays if the probe fails.
            began = time.perf_counter()
            with suppress(httpx.HTTPError):
                self._http.get("/healthz").raise_for_status()
                self._seconds[-1] = time.perf_counter() - began


def under_load(data: Path, base: Bundle, devices: int, cohort: int, rounds: int) -> Load:
    log.info(f"load: enrolling {devices:,} devices")
    with (
        serving(data, base, devices, cohort=cohort) as served,
        closing(Pool(1, partial(Prober, served.url))) as prober,
    ):
        prober.call_all("start")
        in_sum, wrong, sizes = [], 0, [0]
        with Crowd(served, _random_votes, DROPOUT, slow=True).running() as crowd:
            for number in range(1, rounds + 1):
                served.wait_for(number)
                groups = list(crowd.groups.get(number, {}).values())
                voters = {fingerprint(group.votes): group.voters for group in groups}
                in_sum.append(sum(voters.get(digest, 0) for digest in served.sums[number]))
                wrong += len(set(served.sums[number]) - voters.keys())
                sizes += [group.upload_bytes for group in groups]
                log.info(f"load: round {number} of {rounds} is over")
            milliseconds = 1000 * np.array(prober.call_all("stop")[0])
            return Load(
                devices_checked_in=len(crowd.checked_in),
                cohort=cohort,
                dropout=DROPOUT,
                upload_bytes=max(sizes),
                devices_in_sum=list(filter(None, in_sum)),
                abandoned_rounds=sum(not served.sums[n + 1] for n in range(rounds)),
                abandoned_groups=[why for n in range(rounds) for why in served.abandoned[n + 1]],
                wrong_sums=wrong,
                peak_mb=peak_bytes(served.pid) / 1e6,
                health_probes=len(milliseconds),
                health_p99_ms=np.quantile(milliseconds, 0.99, method="higher"),
                health_longest_ms=milliseconds.max(),
            )


def _random_votes(device: int, size: int) -> Whole:
    return np.random.default_rng().integers(2, size=size, dtype=np.uint8)
