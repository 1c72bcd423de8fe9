"""Three ways to train a task: by each user alone, centrally, and federated.

A federated round picks a cohort, trains each of its users from the current weights, encodes their
updates by one of fedkey's learning rules, adds them in the secure sum, and applies the rule's
server step to their mean. All of it runs in this process, with no aggregator and no network.
"""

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
    """Yield, for each user, the weights after training on only that user's examples."""
    rng = np.random.default_rng(learner.seed)
    return (learner.train(learner.start, user, how, rng) for user in learner.task.users)


def central(learner: Learner, how: Training) -> Floats:
    """Return the weights after training on all the users' examples together."""
    rng = np.random.default_rng(learner.seed)
    return learner.train(learner.start, pooled(learner.task.users), how, rng)


@dataclass(frozen=True)
class Federation:
    """A federated training run of a learner's task.

    To change who takes part, override `cohort`. To let the server look at single updates,
    override `mean`, which gives up the privacy of the secure sum.
    """

    learner: Learner
    rule: RuleName = RuleName.FEDAVG
    rounds: int = 30
    cohort_size: int = 20
    training: Training = field(default_factory=Training)
    pace: float = 1.0  # scales the server's learning rate
    decay: bool = False  # whether that rate falls to zero over the second half of the rounds

    def __post_init__(self) -> None:
        if self.rule in (RuleName.FEDMASK, RuleName.CLIPPED):
            raise ValueError("a task is federated by signed, fedavg, fedprox or fedadam")
        if self.rule == RuleName.SIGNED and not self.learner.task.public:
            raise ValueError("signed needs the task's `public` examples, to calibrate its steps")

    def run(self, folder: Path | None = None) -> Floats:
        """Run every round and return the final weights. With a folder, a stopped run resumes."""
        master, done = Master.start(self.learner.start), 0
        checkpoint = Checkpoint(folder, "master")
        if saved := checkpoint.load():
            done, master = int(saved.pop("round")), Master(**saved)
        for number in range(done + 1, self.rounds + 1):
            master = self.round(master, number)
            checkpoint.save(master._asdict() | {"round": number})
        return master.weights

    def round(self, master: Master, number: int) -> Master:
        """Run one round and return the server's new state.

        Rounds count from 1. A round's random choices depend only on the seed and its number.
        """
        rng = np.random.default_rng([self.learner.seed, number])
        cohort = self.cohort(number, rng)
        updates = (self.update(master.weights, user, rng) for user in cohort)
        mean = self.mean(updates, len(cohort), number, rng)
        fading = TaskSettings(rounds=self.rounds).pace_at(number) if self.decay else 1.0
        return RULES[self.rule].step(master, mean, self.pace * fading)

    def cohort(self, number: int, rng: np.random.Generator) -> list[Examples]:
        """Return the examples of each user who takes part in this round."""
        users = self.learner.task.users
        return [users[n] for n in rng.permutation(len(users))[: self.cohort_size]]

    def update(self, weights: Floats, user: Examples, rng: np.random.Generator) -> Update:
        """Train on one user's examples, and return that user's update."""
        trained = self.learner.train(weights, user, self.training, rng, RULES[self.rule].pull)
        # The count of examples is capped, and it sets the fixed point's precision. So counts are
        # scaled to give the largest user the cap.
        lessons = min(COUNT_CAP, -(-len(user) * COUNT_CAP // self._most_examples))
        return Update(trained - weights, weights, self._steps, lessons)

    def mean(
        self, updates: Iterable[Update], devices: int, number: int, rng: np.random.Generator
    ) -> Floats:
        """Return the mean of the cohort's updates, as the server decodes it from their sum."""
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
        """The step sizes, calibrated as a bundle's are. Only the rule `signed` reads them."""
        learner, rng = self.learner, np.random.default_rng(self.learner.seed)
        if self.rule != RuleName.SIGNED:
            return np.zeros_like(learner.start)
        start = learner.start
        trained = (learner.train(start, user, self.training, rng) for user in learner.task.public)
        return read_steps(learner, calibrate(learner, (weights - start for weights in trained)))
