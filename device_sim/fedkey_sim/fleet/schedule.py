"""Which devices are asked into each round, and which of them drop out.

Every random choice is a hash of the seed, the task, the round and the user's id (`draw`). No
generator carries state from one round to the next, so a run makes the same choices with any number
of workers and after a resume. `plan_tasks` finds the users who have enough text for each task, and
returns a `TaskSchedule` that answers these questions for any round.
"""

import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import chain, count, islice
from math import comb
from typing import NamedTuple

from fedkey_common.errors import InputError
from fedkey_device.federated.contribution import Work
from fedkey_device.federated.timetable import VISIT_SECONDS
from fedkey_device.store import RoundText
from fedkey_models.format.layout import Task
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.local import count_examples
from fedkey_protocol.messages import ROUND_SECONDS, Step
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_protocol.vectors import Vector
from fedkey_server.rounds.meetings import MEETING_MINUTES
from fedkey_server.settings import TaskSettings, default_tasks
from fedkey_server.training.gate import CLOSING_ATTEMPTS
from fedkey_sim.fleet.availability import HOURS
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.workers.conduct import contribute_as_set

log = logging.getLogger(__name__)

POOL_IN_COHORTS = 4  # The text needed to join is lowered until this many cohorts have enough.
RANKED_UP_TO = 2000  # Ranking more eligible users than this in every round would be slow.
LONGEST_WAIT = 7 * HOURS  # the hours to wait for a full cohort to be online
MEETING_HOURS = MEETING_MINUTES / 60  # from one of the aggregator's meetings to the next
ROUNDS_A_MEETING = int(VISIT_SECONDS // ROUND_SECONDS)  # that a phone's visit has room for


def draw(*parts: object) -> bytes:
    """Return 32 pseudorandom bytes that depend only on the parts."""
    return hashlib.sha256(repr(tuple(map(str, parts))).encode()).digest()


def _happens(drawn: bytes, chance: float) -> bool:
    return int.from_bytes(drawn[:8]) < chance * 2**64


def safe_cohort(dropout: float) -> int:
    """Return the smallest cohort that leaves enough devices for a sum in nine rounds of ten."""

    def too_few(size: int) -> float:
        stay = range(MIN_SURVIVORS)
        return sum(comb(size, k) * (1 - dropout) ** k * dropout ** (size - k) for k in stay)

    return next(size for size in count(MIN_SURVIVORS) if too_few(size) <= 0.1)


class ReplayedRound(NamedTuple):
    """A training round of a replay in time order."""

    time: datetime
    texts: dict[str, RoundText]  # by user, for the round's cohort


@dataclass(frozen=True)
class TaskSchedule:
    """The cohorts, texts and dropouts of one task's rounds."""

    task: Task
    eligible: list[str]
    server: TaskSettings
    simulation: SimulationSettings
    turns: Sequence[ReplayedRound] = ()  # the training rounds, in a replay in time order
    forced: Sequence[str] = ()  # these users are in every round, and never drop
    cheats: Mapping[str, Callable[[Work], Vector]] = field(default_factory=dict)  # by user
    # The time of each round's meeting, from midnight UTC, if devices are not always online.
    hours: Sequence[float] = ()
    is_required: bool = True  # A log that cannot train such a task is refused. Others are skipped.
    is_minor: bool = False  # a task with few examples, trained beside the main one
    reports_loss: bool = False

    def texts(self, number: int) -> dict[str, RoundText]:
        """Return the text that each device has in this round of a replay, or else nothing."""
        return self.turns[number - 1].texts if number <= len(self.turns) else {}

    def cohort(self, number: int, willing: Callable[[str], bool] = lambda user: True) -> list[str]:
        """Return the users who are asked into a round, among those that `willing` accepts."""
        if texts := self.texts(number):
            return list(filter(willing, texts))
        start, forced = int(self.hours[number - 1]) if self.hours else 0, dict.fromkeys(self.forced)
        best: list[str] = []
        # If those who are online have spent their privacy budget, the round waits for others.
        for hour in range(start, start + (HOURS if self.hours else 1)):
            others = (u for u in self._order(number) if u not in forced and self.is_online(hour, u))
            asked = islice(filter(willing, chain(forced, others)), self.server.cohort)
            if len(best := max(best, list(asked), key=len)) == self.server.cohort:
                break
        return best

    def is_online(self, hour: int, user: str) -> bool:
        """Return whether a device is online in an hour. The answer is the same for every task."""
        settings = self.simulation
        if settings.availability is None:
            return True
        zone = settings.time_zones[
            int.from_bytes(draw(settings.seed, "zone", user)) % len(settings.time_zones)
        ]
        return _happens(
            draw(settings.seed, "online", hour, user), settings.chance_online(hour + zone)
        )

    def at_meetings(self, tasks: int = 1) -> "TaskSchedule | None":
        """Return this schedule with its rounds at the meetings that have a full cohort online.

        That many `tasks` share each meeting. Return None if a week passes without such a meeting.
        """
        if (settings := self.simulation).availability is None:
            return self
        hours: list[float] = []
        size, meetings = self.server.cohort, count(0.0, MEETING_HOURS)
        while len(hours) < (self.server.rounds or 0) + CLOSING_ATTEMPTS:
            for meeting in islice(meetings, int(LONGEST_WAIT / MEETING_HOURS)):
                hour = int(meeting)
                any_awake = any(settings.chance_online(hour + zone) for zone in settings.time_zones)
                online = (user for user in self.eligible if self.is_online(hour, user))
                if any_awake and len(list(islice(online, size))) == size:
                    break
            else:
                return None
            hours += [meeting] * max(1, ROUNDS_A_MEETING // tasks)
        return replace(self, hours=hours)

    def endless(self) -> "TaskSchedule":
        """Return this schedule with no last round, and so the constant rate of `fedkey serve`."""
        return replace(self, server=replace(self.server, rounds=None))

    def ungated(self) -> "TaskSchedule":
        """Return this schedule with no candidate for the gate to score before the last round."""
        return replace(self, server=replace(self.server, gate_rounds=1 << 30))

    def conduct(self, user: str) -> Callable[[Work], Vector]:
        """Return the function that makes this user's upload: a cheat's, or the honest one."""
        honest = partial(contribute_as_set, self.simulation, self.reports_loss)
        return self.cheats.get(user, honest)

    def drops_before(self, number: int, user: str) -> Step | None:
        """Return the step before which the device vanishes, or None if it finishes the round."""
        settings, drawn = self.simulation, self.draw("dropout", number, user)
        if user in self.forced:
            return None
        step = list(Step)[drawn[8] % len(Step)] if _happens(drawn, settings.dropout) else None
        slow = _happens(draw(settings.seed, "slow", user), settings.slow)
        return Step.SUBMIT if slow and step in (None, Step.UNMASK) else step

    def uploads(self, number: int, user: str) -> bool:
        """Return whether the device stays in the round long enough to upload its update."""
        return self.drops_before(number, user) in (None, Step.UNMASK)

    def draw(self, *parts: object) -> bytes:
        return draw(self.simulation.seed, self.task, *parts)

    def _order(self, number: int) -> Iterator[str]:
        """Yield the eligible users, shuffled. A large fleet is shuffled only as far as needed."""
        if (size := len(self.eligible)) <= RANKED_UP_TO:
            yield from sorted(self.eligible, key=lambda user: self.draw("cohort", number, user))
            return
        moved: dict[int, int] = {}  # the swaps of a Fisher-Yates shuffle
        for place in range(size):
            other = place + int.from_bytes(self.draw("place", number, place)) % (size - place)
            yield self.eligible[moved.get(other, other)]
            moved[other] = moved.get(place, place)


def check_options(settings: SimulationSettings, devices: int | None = None) -> None:
    """Refuse settings with which no log could fill a round. `devices` is the --devices option."""
    settings.check()
    needed = safe_cohort(settings.losses)
    for option, given in ("--cohort", settings.cohort), ("--devices", devices):
        if given is not None and given < needed:
            raise InputError(f"{option} must be at least {needed}: {_why_so_many(settings)}.")
    if settings.availability is not None and not any(settings.availability):
        raise InputError("no device is online in any hour. Raise --availability.")


def chosen_tasks(settings: SimulationSettings, tasks: Sequence[Task]) -> list[Task]:
    """Return those of a bundle's tasks that the settings train, in the bundle's order."""
    for name in settings.tasks:
        if name not in tasks:
            raise InputError(f"--task must be one of {', '.join(tasks)}, and not {name!r}.")
    return [task for task in tasks if task in settings.tasks or not settings.tasks]


def smaller_cohort(asked: int, cohort: int) -> str:
    return (
        f"a round has {cohort:,} devices, not the {asked:,} of --cohort: no more have enough text."
    )


def _why_so_many(settings: SimulationSettings) -> str:
    losses = f", and {settings.losses:.0%} drop out" if settings.losses else ""
    return f"a sum needs {MIN_SURVIVORS} devices{losses}"


def plan_tasks(
    texts: Mapping[str, RoundText],
    users: int,
    tokenizer: Tokenizer,
    settings: SimulationSettings,
    tasks: Sequence[Task] = (Task.WORD,),
    skim: Callable[[str], Iterable[str]] | None = None,
) -> dict[Task, TaskSchedule]:
    """Return a schedule for each of the `tasks` that enough users can join.

    The first is the main task. Raise InputError if too few users can join that one, or any that
    the settings name. `skim` may give a quicker way to each user's training messages.
    """
    check_options(settings)
    skim = skim or (lambda user: texts[user].training)
    schedules = {}
    for task in tasks:
        is_main, enough = task is tasks[0], default_tasks()[task].min_lessons
        is_required = is_main or task in settings.tasks
        sizes = {user: count_examples(task, skim(user), tokenizer, enough) for user in texts}
        able = {user: size for user, size in sizes.items() if size >= task.spec.min_examples}
        if len(able) < safe_cohort(settings.losses):
            if is_required:
                raise _too_small(task, texts, len(able), users, tokenizer, settings)
            continue
        planned = _plan_task(task, able, settings, is_main, is_required)
        if schedule := planned.at_meetings(len(tasks)):
            schedules[task] = schedule
        elif is_required:
            raise InputError(
                f"a week passes with no hour in which {planned.server.cohort} of the "
                f"{len(planned.eligible):,} devices with enough text are online. "
                "Raise --availability."
            )
    return schedules


def _plan_task(
    task: Task, able: dict[str, int], settings: SimulationSettings, is_main: bool, is_required: bool
) -> TaskSchedule:
    """Return a task's schedule. `able` has the number of examples of each user who could join."""
    bar = sorted(able.values(), reverse=True)[: POOL_IN_COHORTS * settings.cohort][-1]
    if settings.epsilon:  # Otherwise one user's text could decide whether another joins.
        bar = task.spec.min_examples
    eligible = [user for user, size in able.items() if size >= bar]
    usual, is_minor = default_tasks()[task], task.spec.sparse and not is_main
    server = replace(
        usual,
        cohort=min(settings.cohort, len(eligible)),
        min_lessons=bar,
        rounds=settings.rounds_of(is_minor),
        pace=usual.pace * settings.server_rate,
    )
    if task is Task.WORD and settings.guard_margin is not None:
        server = replace(server, guard_margin=settings.guard_margin / 100)
    if is_main and server.cohort < settings.cohort:
        log.warning(smaller_cohort(settings.cohort, server.cohort))
    return TaskSchedule(
        task, eligible, server, settings, is_required=is_required, is_minor=is_minor
    )


def _too_small(
    task: Task,
    texts: Mapping[str, RoundText],
    able: int,
    users: int,
    tokenizer: Tokenizer,
    settings: SimulationSettings,
) -> InputError:
    """Return the error for a log in which only `able` of the `users` could train the task."""
    needed, least = safe_cohort(settings.losses), task.spec.min_examples
    dealt = f", or deal its messages to synthetic users with --devices {2 * needed}"
    everything = (message for text in texts.values() for message in text.training)
    wanted = 2 * needed * least
    enough = not texts or count_examples(task, everything, tokenizer, wanted) == wanted
    # Where there are users enough, it is their text that is lacking.
    more = f"more {task.spec.question_name}"
    if len(texts) < needed:
        more = f"about {-(-needed * 5 // 4)} users or more" + ", with more text" * (not enough)
    return InputError(
        f"the log is too small for a safe cohort. It needs {needed} training users who each have "
        f"{least} or more {task.spec.question_name} ({_why_so_many(settings)}), and has {able}, "
        f"among {users} in all. A fifth of users are held out for scoring. "
        f"Bring {more}{dealt * enough}."
    )
