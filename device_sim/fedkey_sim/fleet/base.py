"""One device for each user, driven through a real aggregator's rounds on an injected clock."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from fedkey_device.store import RoundText
from fedkey_models.format.layout import Ints, Task
from fedkey_protocol.messages import Step
from fedkey_server.aggregator import Aggregator
from fedkey_sim.benchmark import Scored
from fedkey_sim.fleet.schedule import TaskSchedule
from fedkey_sim.workers.pool import Pool, WorkerLostError
from fedkey_sim.workers.usage import Usage
from fedkey_sim.workers.worker import Assignment, Outcome

log = logging.getLogger(__name__)

T = TypeVar("T")
ATTEMPTS = 3
BEFORE_SHARING = Step.ADVERTISE, Step.SHARE


class Clock:
    def __init__(self) -> None:
        self.now = 1_700_000_000.0

    def __call__(self) -> float:
        return self.now


class Fleet(ABC):
    def __init__(
        self, aggregator: Aggregator, clock: Clock, pool: Pool, texts: Mapping[str, RoundText]
    ):
        self.aggregator, self._clock, self._pool, self._texts = aggregator, clock, pool, texts
        # A user keeps one account through a resume, and so one privacy budget.
        self._numbers = {user: number for number, user in enumerate(texts)}

    def run_round(self, schedule: TaskSchedule, number: int) -> list[Outcome]:
        """What each device that was asked did."""
        return _despite_losses(lambda: self._attempt(schedule, number))

    def score(self, users: Sequence[Scored], task: Task, files: dict[str, bytes]) -> Ints:
        """The benchmark's tally, for the first release with some of its files replaced."""

        def attempt() -> list[Ints]:
            size = self._pool.size  # a cluster may have shrunk
            return self._pool.call("score", [(users[n::size], task, files) for n in range(size)])

        counts, parts = np.zeros((len(users), 3), np.int64), _despite_losses(attempt)
        for n, part in enumerate(parts):
            counts[n :: len(parts)] = part
        return counts

    def usage(self) -> list[Usage]:
        """Of each worker."""
        return self._pool.call_all("usage")

    def cohort(self, schedule: TaskSchedule, number: int) -> list[str]:
        spent = self.aggregator.out_of_budget()
        return schedule.cohort(number, lambda user: self._pseudonym(user) not in spent)

    @abstractmethod
    def _run_steps(self, task: Task, assignments: list[Assignment]) -> dict[str, Outcome]:
        """Until the round is committed or drawn again. By pseudonym."""

    def _close(self, task: Task, step: Step) -> bool:
        """Let the step's time run out. Whether the round goes on."""
        plan = self.aggregator.plan(task)
        self._clock.now += self.aggregator.settings.deadlines[step]
        self.aggregator.tick()
        return self.aggregator.plan(task) is plan

    def _attempt(self, schedule: TaskSchedule, number: int) -> list[Outcome]:
        self.aggregator.open_round(schedule.task)  # an attempt that failed leaves nothing behind
        asked = [self._assign(schedule, number, user) for user in self.cohort(schedule, number)]
        asked.sort(key=lambda it: len(it.text.training))  # so that the workers finish together
        outcomes: dict[str, Outcome] = {}
        while asked:
            outcomes |= self._run_steps(schedule.task, asked)
            # If the aggregator has drawn the roster again, those who shared keys come back.
            plan = self.aggregator.plan(schedule.task)
            stayed = [it for it in asked if it.drops_before not in BEFORE_SHARING]
            asked = stayed if plan and plan.number == number and len(stayed) < len(asked) else []
        return list(outcomes.values())

    def _pseudonym(self, user: str) -> str:
        return f"device-{self._numbers[user]:08}"

    def _assign(self, schedule: TaskSchedule, number: int, user: str) -> Assignment:
        return Assignment(
            self._pseudonym(user),
            schedule.texts(number).get(user) or self._texts[user],
            schedule.drops_before(number, user),
            training_seed=schedule.draw("training", number, user),
            rounding_seed=schedule.draw("rounding", number),
            contribute=schedule.conduct(user),
        )


def _despite_losses(work: Callable[[], T]) -> T:
    for _ in range(ATTEMPTS - 1):
        try:
            return work()
        except WorkerLostError as error:
            log.warning(f"{error}; trying again")
    return work()
