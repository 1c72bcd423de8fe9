"""`fedkey bench server`: a real `fedkey serve` under load, killed, and left running. Linux only."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from fedkey_bench.server.endurance import Kills, MemoryUse, kills, memory
from fedkey_bench.server.load import Load, under_load
from fedkey_bench.server.served import TASK
from fedkey_models.bundle import Bundle


class ServerFigures(BaseModel):
    """The results of the three parts. A part that was left out is None."""

    weights: int
    load: Load | None
    kills: Kills | None
    memory: MemoryUse | None

    @property
    def sound(self) -> bool:
        lost = self.kills and (self.kills.lost_rounds or self.kills.wrong_states)
        return not lost and (not self.load or self.load.sound)


def bench_server(
    base: Bundle, devices: int, cohort: int, load_rounds: int, kill_count: int, rounds: int
) -> ServerFigures:
    with TemporaryDirectory(prefix="fedkey-bench-") as name:
        work = Path(name)
        return ServerFigures(
            weights=base.layout(TASK).size,
            load=under_load(work / "load", base, devices, cohort, load_rounds)
            if load_rounds
            else None,
            kills=kills(work / "kills", base, kill_count) if kill_count else None,
            memory=memory(work / "memory", base, rounds) if rounds else None,
        )
