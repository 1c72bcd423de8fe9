"""Who is asked into each round and who drops out, from the seed, the round and the user id."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, count, islice
from math import comb
from typing import NamedTuple

from fedkey_common.errors import InputError
from fedkey_device.federated.contribution import Work, contribute
from fedkey_device.federated.round import MIN_LESSONS
from fedkey_device.store import RoundText
from fedkey_models.format.layout import Task
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.local import lessons
from fedkey_protocol.messages import Step
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_protocol.vectors import Vector
from fedkey_server.settings import TASKS, TaskSettings
from fedkey_server.training.candidates import CLOSING_ATTEMPTS
from fedkey_sim.fleet.availability import HOURS
from fedkey_sim.settings import SimulationSettings

log = logging.getLogger(__name__)

POOL_IN_COHORTS = 4  # the bar for joining is lowered until this many cohorts clear it
RANKED_UP_TO = 2000  # eligible users; ranking more in every round would take noticeable time
LONGEST_WAIT = 7 * HOURS  # for a cohort to be online


def draw(*parts: object) -> bytes:
    return hashlib.sha256(repr(tuple(map(str, parts))).encode()).digest()


def _happens(drawn: bytes, chance: float) -> bool:
    return int.from_bytes(drawn[:8]) < chance * 2**64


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
    hours: Sequence[int] = ()  # of each round, from midnight UTC, if devices are not always online

    def texts(self, number: int) -> dict[str, RoundText]:
        """What devices bring to this round in place of all their text."""
        return self.turns[number - 1].texts if number <= len(self.turns) else {}

    def cohort(self, number: int, willing: Callable[[str], bool] = lambda user: True) -> list[str]:
        if texts := self.texts(number):
            return list(filter(willing, texts))
        start, forced = self.hours[number - 1] if self.hours else 0, dict.fromkeys(self.forced)
        best: list[str] = []
        # If those who are online have spent their privacy budget, the round waits for others.
        for hour in range(start, start + (HOURS if self.hours else 1)):
            others = (u for u in self._order(number) if u not in forced and self.is_online(hour, u))
            asked = islice(filter(willing, chain(forced, others)), self.server.cohort)
            if len(best := max(best, list(asked), key=len)) == self.server.cohort:
                break
        return best

    def is_online(self, hour: int, user: str) -> bool:
        """For both tasks alike, as are a device's time zone and speed."""
        it = self.simulation
        if it.availability is None:
            return True
        zone = it.time_zones[int.from_bytes(draw(it.seed, "zone", user)) % len(it.time_zones)]
        return _happens(draw(it.seed, "online", hour, user), it.chance_online(hour + zone))

    def by_the_hour(self) -> "TaskSchedule | None":
        """A round an hour, in the hours that have a full cohort online. None if a week has none."""
        if (it := self.simulation).availability is None:
            return self
        hours, size = [-1], self.server.cohort
        for _ in range((self.server.rounds or 0) + CLOSING_ATTEMPTS):
            for hour in range(hours[-1] + 1, hours[-1] + 1 + LONGEST_WAIT):
                any_awake = any(it.chance_online(hour + zone) for zone in it.time_zones)
                online = (user for user in self.eligible if self.is_online(hour, user))
                if any_awake and len(list(islice(online, size))) == size:
                    break
            else:
                return None
            hours.append(hour)
        return replace(self, hours=hours[1:])

    def endless(self) -> "TaskSchedule":
        """At the constant rate of `fedkey serve`, which has no last round."""
        return replace(self, server=replace(self.server, rounds=None))

    def ungated(self) -> "TaskSchedule":
        """With no candidate to score before the last round."""
        return replace(self, server=replace(self.server, gate_rounds=1 << 30))

    def conduct(self, user: str) -> Callable[[Work], Vector]:
        return self.cheats.get(user, contribute)

    def drops_before(self, number: int, user: str) -> Step | None:
        it, drawn = self.simulation, self.draw("dropout", number, user)
        if user in self.forced:
            return None
        step = list(Step)[drawn[8] % len(Step)] if _happens(drawn, it.dropout) else None
        slow = _happens(draw(it.seed, "slow", user), it.slow)
        return Step.SUBMIT if slow and step in (None, Step.UNMASK) else step

    def uploads(self, number: int, user: str) -> bool:
        return self.drops_before(number, user) in (None, Step.UNMASK)

    def draw(self, *parts: object) -> bytes:
        return draw(self.simulation.seed, self.task, *parts)

    def _order(self, number: int) -> Iterator[str]:
        """The eligible users, shuffled. A large fleet is shuffled only as far as it is read."""
        if (size := len(self.eligible)) <= RANKED_UP_TO:
            yield from sorted(self.eligible, key=lambda user: self.draw("cohort", number, user))
            return
        moved: dict[int, int] = {}  # the swaps of a Fisher-Yates shuffle
        for place in range(size):
            other = place + int.from_bytes(self.draw("place", number, place)) % (size - place)
            yield self.eligible[moved.get(other, other)]
            moved[other] = moved.get(place, place)


def check_options(settings: SimulationSettings, devices: int | None = None) -> None:
    """Refuse settings with which no log could fill a round. `devices` is that of --devices."""
    needed = safe_cohort(settings.losses)
    for option, given in ("--cohort", settings.cohort), ("--devices", devices):
        if given is not None and given < needed:
            raise InputError(f"{option} must be at least {needed}: {_why_so_many(settings)}.")
    if settings.availability is not None and not any(settings.availability):
        raise InputError("no device is online in any hour. Raise --availability.")


def smaller_cohort(asked: int, cohort: int) -> str:
    return (
        f"a round has {cohort:,} devices, not the {asked:,} of --cohort: no more have enough text."
    )


def _why_so_many(settings: SimulationSettings) -> str:
    losses = f", and {settings.losses:.0%} drop out" if settings.losses else ""
    return f"a sum needs {MIN_SURVIVORS} devices{losses}"


def plan_tasks(
    texts: Mapping[str, RoundText], users: int, tokenizer: Tokenizer, settings: SimulationSettings
) -> dict[Task, TaskSchedule]:
    """The tasks that enough users can join. The next-word task must be one of them."""
    check_options(settings)
    needed, floor = safe_cohort(settings.losses), _why_so_many(settings)
    schedules = {}
    for task, usual in TASKS.items():
        sizes = {
            user: lessons(task, text.training, tokenizer, usual.min_lessons)
            for user, text in texts.items()
        }
        able = sorted((size for size in sizes.values() if size >= MIN_LESSONS[task]), reverse=True)
        if len(able) >= needed:
            bar = able[: POOL_IN_COHORTS * settings.cohort][-1]
            if settings.epsilon:  # or one user's text could decide whether another takes part
                bar = MIN_LESSONS[task]
            eligible = [user for user, size in sizes.items() if size >= bar]
            server = replace(
                usual,
                cohort=min(settings.cohort, len(eligible)),
                min_lessons=bar,
                rounds=settings.rounds if task is Task.WORD else settings.emoji_rounds,
            )
            if task is Task.WORD and server.cohort < settings.cohort:
                log.warning(smaller_cohort(settings.cohort, server.cohort))
            if schedule := TaskSchedule(task, eligible, server, settings).by_the_hour():
                schedules[task] = schedule
            elif task is Task.WORD:
                raise InputError(
                    f"a week passes with no hour in which {server.cohort} of the {len(eligible):,} "
                    "devices with enough text are online. Raise --availability."
                )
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
