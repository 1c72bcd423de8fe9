"""A task trained by each user alone, centrally, and by fedkey's rules and secure sum."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from fedkey_models.format.step_sizes import calibrate, read_steps
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Floats, Master, Total, Update, thresholds
from fedkey_protocol.secure_sum.in_memory import cohort_sum
from fedkey_protocol.vectors import COUNT_CAP, Counts, UploadEncoding, Vector
from fedkey_server.settings import TaskSettings
from fedkey_studies.checkpoint import Checkpoint
from fedkey_studies.learner import Learner, Training
from fedkey_studies.task import Examples, pooled


def alone(learner: Learner, how: Training) -> Iterator[Floats]:
    """Each user's own weights."""
    rng = np.random.default_rng(learner.seed)
    return (learner.train(learner.start, user, how, rng) for user in learner.task.users)


def central(learner: Learner, how: Training) -> Floats:
    rng = np.random.default_rng(learner.seed)
    return learner.train(learner.start, pooled(learner.task.users), how, rng)


@dataclass(frozen=True)
class Federation:
    """A study that changes who takes part overrides `cohort`. One whose server looks at single
    updates overrides `mean`, and so gives up the secure sum.
    """

    learner: Learner
    rule: RuleName = RuleName.FEDAVG
    rounds: int = 30
    cohort_size: int = 20
    training: Training = field(default_factory=Training)
    pace: float = 1.0  # scales the server's rate
    decay: bool = False  # of the pace, to zero over the second half, as the aggregator's does

    def __post_init__(self) -> None:
        if self.rule in (RuleName.FEDMASK, RuleName.CLIPPED):
            raise ValueError("a task is federated by signed, fedavg, fedprox or fedadam")
        if self.rule == RuleName.SIGNED and not self.learner.task.public:
            raise ValueError("signed needs the task's `public` examples, to calibrate its steps")

    def run(self, folder: Path | None = None) -> Floats:
        """The last round's weights. With a folder, an interrupted run resumes."""
        master, done = Master.start(self.learner.start), 0
        checkpoint = Checkpoint(folder, "master")
        if saved := checkpoint.load():
            done, master = int(saved.pop("round")), Master(**saved)
        for number in range(done + 1, self.rounds + 1):
            master = self.round(master, number)
            checkpoint.save(master._asdict() | {"round": number})
        return master.weights

    def round(self, master: Master, number: int) -> Master:
        """Rounds count from 1. All chance in one follows from the seed and its number."""
        rng = np.random.default_rng([self.learner.seed, number])
        cohort = self.cohort(number, rng)
        updates = (self.update(master.weights, user, rng) for user in cohort)
        mean = self.mean(updates, len(cohort), number, rng)
        fading = TaskSettings(rounds=self.rounds).pace_at(number) if self.decay else 1.0
        return RULES[self.rule].step(master, mean, self.pace * fading)

    def cohort(self, number: int, rng: np.random.Generator) -> list[Examples]:
        users = self.learner.task.users
        return [users[n] for n in rng.permutation(len(users))[: self.cohort_size]]

    def update(self, weights: Floats, user: Examples, rng: np.random.Generator) -> Update:
        trained = self.learner.train(weights, user, self.training, rng, RULES[self.rule].pull)
        # Lessons are capped, and set the fixed point's precision: the largest user gets the cap.
        lessons = min(COUNT_CAP, -(-len(user) * COUNT_CAP // self._most_examples))
        return Update(trained - weights, weights, self._steps, lessons)

    def mean(
        self, updates: Iterable[Update], devices: int, number: int, rng: np.random.Generator
    ) -> Floats:
        rule = RULES[self.rule]
        encoding = UploadEncoding(self.learner.size, rule.largest, devices)
        pair_keys = [rng.bytes(32) for _ in range(0, devices, 2)]

        def encode(seat: int, update: Update) -> Vector:
            u = thresholds(pair_keys[seat // 2], seat, encoding.size)
            return encoding.vector(rule.encode(update, u), Counts(update.lessons))

        total = cohort_sum(map(encode, range(devices), updates), encoding, self.rule, number)
        lessons = Counts(*total.counts.tolist()).lessons
        return rule.decode(Total(total.update, devices, lessons), self._steps)

    @cached_property
    def _most_examples(self) -> int:
        return max(map(len, self.learner.task.users))

    @cached_property
    def _steps(self) -> Floats:
        """As a bundle's are calibrated. Only `signed` reads them."""
        it, rng = self.learner, np.random.default_rng(self.learner.seed)
        if self.rule != RuleName.SIGNED:
            return np.zeros_like(it.start)
        deltas = (it.train(it.start, u, self.training, rng) - it.start for u in it.task.public)
        return read_steps(it, calibrate(it, deltas))
