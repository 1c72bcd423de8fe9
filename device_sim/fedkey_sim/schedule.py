"""Who is asked into each round and who drops out, from the seed, the round and the user id."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count, islice
from math import comb
from typing import NamedTuple

from fedkey_device.contribution import Work, contribute
from fedkey_device.device import MIN_LESSONS
from fedkey_device.store import RoundText
from fedkey_models.errors import InputError
from fedkey_models.layout import Task
from fedkey_models.local_training import lessons
from fedkey_models.tokenizer import Tokenizer
from fedkey_protocol.graph import MIN_SURVIVORS
from fedkey_protocol.messages import Step
from fedkey_protocol.vectors import Vector
from fedkey_server.settings import TASKS, TaskSettings
from fedkey_sim.settings import SimulationSettings

POOL_IN_COHORTS = 4  # the bar for joining is lowered until this many cohorts clear it


def draw(*parts: object) -> bytes:
    return hashlib.sha256(repr(tuple(map(str, parts))).encode()).digest()


def safe_cohort(dropout: float) -> int:
    """The fewest devices of which enough remain in nine rounds of ten."""

    def too_few(size: int) -> float:
        stay = range(MIN_SURVIVORS)
        return sum(comb(size, k) * (1 - dropout) ** k * dropout ** (size - k) for k in stay)

    return next(size for size in count(MIN_SURVIVORS) if too_few(size) <= 0.1)


class Turn(NamedTuple):
    """A training round of a replay in time order."""

    time: datetime
    texts: dict[str, RoundText]  # of its cohort


@dataclass(frozen=True)
class TaskSchedule:
    task: Task
    eligible: list[str]
    server: TaskSettings
    simulation: SimulationSettings
    turns: Sequence[Turn] = ()
    forced: Sequence[str] = ()  # these users are in every round, and never drop
    cheats: Mapping[str, Callable[[Work], Vector]] = field(default_factory=dict)  # by user

    def texts(self, number: int) -> dict[str, RoundText]:
        """What devices bring to this round in place of all their text."""
        return self.turns[number - 1].texts if number <= len(self.turns) else {}

    def cohort(self, number: int, willing: Callable[[str], bool] = lambda user: True) -> list[str]:
        if texts := self.texts(number):
            return list(filter(willing, texts))
        order = sorted(self.eligible, key=lambda user: self.draw("cohort", number, user))
        asked = filter(willing, dict.fromkeys([*self.forced, *order]))
        return list(islice(asked, self.server.cohort))

    def conduct(self, user: str) -> Callable[[Work], Vector]:
        return self.cheats.get(user, contribute)

    def drops_before(self, number: int, user: str) -> Step | None:
        drawn = self.draw("dropout", number, user)
        drops = int.from_bytes(drawn[:8]) < self.simulation.dropout * 2**64
        return list(Step)[drawn[8] % len(Step)] if drops and user not in self.forced else None

    def draw(self, *parts: object) -> bytes:
        return draw(self.simulation.seed, self.task, *parts)


def plan_tasks(
    texts: dict[str, RoundText], users: int, tokenizer: Tokenizer, settings: SimulationSettings
) -> dict[Task, TaskSchedule]:
    """The tasks that enough users can join. The next-word task must be one of them."""
    needed = safe_cohort(settings.dropout)
    floor = (
        f"a sum needs {MIN_SURVIVORS} devices, and {settings.dropout:.0%} drop out"
        if settings.dropout
        else f"a sum needs {MIN_SURVIVORS} devices"
    )
    if settings.cohort < needed:
        raise InputError(f"--cohort must be at least {needed}: {floor}.")
    schedules = {}
    for task, usual in TASKS.items():
        sizes = {
            user: lessons(task, text.training, tokenizer, usual.min_lessons)
            for user, text in texts.items()
        }
        able = sorted((size for size in sizes.values() if size >= MIN_LESSONS[task]), reverse=True)
        if len(able) >= needed:
            bar = able[: POOL_IN_COHORTS * settings.cohort][-1]
            eligible = [user for user, size in sizes.items() if size >= bar]
            server = replace(
                usual,
                cohort=min(settings.cohort, len(eligible)),
                min_lessons=bar,
                rounds=settings.rounds if task is Task.WORD else settings.emoji_rounds,
            )
            schedules[task] = TaskSchedule(task, eligible, server, settings)
        elif task is Task.WORD:
            dealt = f", or deal its messages to synthetic users with --devices {2 * needed}"
            everything = (message for text in texts.values() for message in text.training)
            wanted = 2 * needed * MIN_LESSONS[task]
            enough = not texts or lessons(task, everything, tokenizer, wanted) == wanted
            raise InputError(
                f"the log is too small for a safe cohort. It needs {needed} training users with "
                f"{MIN_LESSONS[task]} words or more each ({floor}), and has {len(able)}, among "
                f"{users} in all. A fifth of users are held out for scoring, so bring about "
                f"{-(-needed * 5 // 4)} or more{dealt if enough else ', with more text'}."
            )
    return schedules
