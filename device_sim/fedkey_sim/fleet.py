"""One device for each user, driven through a real aggregator's rounds on an injected clock."""

import logging
import math
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.layout import Ints, Task
from fedkey_protocol.messages import Step
from fedkey_protocol.rule_name import RuleName
from fedkey_server.accounts import create_invites
from fedkey_server.aggregator import Aggregator, open_aggregator
from fedkey_server.app import create_app
from fedkey_server.hosting import hosted
from fedkey_server.settings import Settings
from fedkey_sim.benchmark import Scored
from fedkey_sim.pool import Pool, WorkerLostError
from fedkey_sim.schedule import TaskSchedule
from fedkey_sim.worker import Assignment, Outcome, Worker

log = logging.getLogger(__name__)

T = TypeVar("T")
ATTEMPTS = 3
BEFORE_SHARING = Step.ADVERTISE, Step.SHARE


class Clock:
    def __init__(self) -> None:
        self.now = 1_700_000_000.0

    def __call__(self) -> float:
        return self.now


class Fleet:
    def __init__(
        self, aggregator: Aggregator, clock: Clock, pool: Pool, texts: dict[str, RoundText]
    ):
        self.aggregator, self._clock, self._pool, self._texts = aggregator, clock, pool, texts
        self._numbers = {user: number for number, user in enumerate(texts)}
        # No credential is written down, so devices enrol afresh when a run is resumed.
        self._accounts: dict[str, tuple[str, str | None]] = {}

    def run_round(self, schedule: TaskSchedule, number: int) -> list[Outcome]:
        """What each device that was asked did."""
        return _despite_losses(lambda: self._attempt(schedule, number))

    def score(self, users: Sequence[Scored], task: Task, files: dict[str, bytes]) -> Ints:
        """The benchmark's tally, for the first release with some of its files replaced."""
        size = self._pool.size
        calls = [(users[n::size], task, files) for n in range(size)]
        counts = np.zeros((len(users), 3), np.int64)
        for n, part in enumerate(_despite_losses(lambda: self._pool.call("score", calls))):
            counts[n::size] = part
        return counts

    def _attempt(self, schedule: TaskSchedule, number: int) -> list[Outcome]:
        self.aggregator.open_round(schedule.task)  # an attempt that failed leaves nothing behind
        # Dealt by size, so that the workers finish together.
        cohort = sorted(schedule.cohort(number), key=lambda user: len(self._texts[user].training))
        new = [user for user in cohort if user not in self._accounts]
        with self.aggregator.storage.write() as db:
            invite_of = dict(zip(new, create_invites(db, len(new), math.inf), strict=True))
        outcomes: dict[str, Outcome] = {}
        while cohort:
            asked = {u: self._assign(schedule, number, u, invite_of.pop(u, None)) for u in cohort}
            found = self._run_steps(schedule.task, list(asked.values()))
            for user, it in asked.items():
                outcomes[user] = found[it.pseudonym]
                self._accounts[user] = it.pseudonym, outcomes[user].token
            # If the aggregator has drawn the roster again, those who shared keys come back.
            plan = self.aggregator.plan(schedule.task)
            stayed = [u for u in cohort if asked[u].drops_before not in BEFORE_SHARING]
            again = plan and plan.number == number and len(stayed) < len(cohort)
            cohort = stayed if again else []
        return list(outcomes.values())

    def _run_steps(self, task: Task, assignments: list[Assignment]) -> dict[str, Outcome]:
        size = self._pool.size
        self._pool.call("begin", [(assignments[n::size], task, self._clock()) for n in range(size)])
        plan, outcomes = self.aggregator.plan(task), {}
        for step in Step:
            outcomes = {k: v for part in self._pool.call_all("step", step) for k, v in part.items()}
            self._clock.now += self.aggregator.settings.deadlines[step]
            self.aggregator.tick()
            if self.aggregator.plan(task) is not plan:
                break  # committed or drawn again
        return outcomes

    def _assign(
        self, schedule: TaskSchedule, number: int, user: str, invite: str | None
    ) -> Assignment:
        # Seats follow the order of the pseudonyms, which the number alone decides.
        fresh = f"device-{self._numbers[user]:08}-{secrets.token_hex(4)}", None
        pseudonym, token = self._accounts.get(user, fresh)
        return Assignment(
            pseudonym,
            token,
            invite,
            schedule.texts(number).get(user, self._texts[user]),
            schedule.drops_before(number, user),
            training_seed=schedule.draw("training", number, user),
            rounding_seed=schedule.draw("rounding", number),
        )


def _despite_losses(work: Callable[[], T]) -> T:
    for _ in range(ATTEMPTS - 1):
        try:
            return work()
        except WorkerLostError as error:
            log.warning(f"{error}; trying again")
    return work()


@contextmanager
def open_fleet(
    data: Path,
    base: Bundle,
    rule: RuleName,
    schedules: dict[Task, TaskSchedule],
    texts: dict[str, RoundText],
    workers: int,
) -> Iterator[Fleet]:
    tasks = {task: schedule.server for task, schedule in schedules.items()}
    settings, clock = Settings(data, rule, tasks, password_cost=(8, 1), throttle=False), Clock()
    with (
        open_aggregator(settings, base, clock) as aggregator,
        hosted(create_app(aggregator)) as url,
        closing(
            Pool(workers, partial(Worker, url, aggregator.storage.keys.key, base.plain()))
        ) as pool,
    ):
        yield Fleet(aggregator, clock, pool, texts)
