"""A process that runs some of a cohort's devices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fedkey_device.federated.contribution import Work
from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_protocol.messages import Step
from fedkey_protocol.rules.base import Rule
from fedkey_protocol.vectors import Vector
from fedkey_sim.benchmark import Scored, tally
from fedkey_sim.fleet.schedule import draw
from fedkey_sim.workers.usage import Usage, usage


@dataclass(frozen=True)
class Assignment:
    """One device for one round. It holds no user id."""

    pseudonym: str
    text: RoundText
    drops_before: Step | None
    training_seed: bytes
    rounding_seed: bytes
    contribute: Callable[[Work], Vector]

    def reaches(self, step: Step) -> bool:
        order = list(Step)
        return self.drops_before is None or order.index(step) < order.index(self.drops_before)

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(int.from_bytes(self.training_seed))

    def rounding_key(self, seat: int) -> bytes:
        return draw(self.rounding_seed.hex(), seat // 2)


class Outcome(NamedTuple):
    finished: bool
    sent: int  # bytes
    received: int


class Worker:
    def __init__(self, installed: Bundle, own_rule: Rule | None) -> None:
        self._installed, self._own_rule = installed, own_rule

    def score(self, users: list[Scored], task: Task, files: dict[str, bytes]) -> Ints:
        return tally(self._installed.with_files(files), task, users)

    def usage(self) -> Usage:
        return usage()
