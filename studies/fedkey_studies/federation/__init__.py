"""Three ways to train a task: by each user alone, centrally, and federated.

A federation has no round loop of its own. It hands the model to a real aggregator as a flat bundle
(`fedkey_models.format.flat`), and runs the simulator's fleet in this process. `devices.py` trains
and scores the model on each device, and `schedule.py` says who takes part.
"""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fedkey_device.federated.contribution import Work
from fedkey_device.store import RoundText
from fedkey_models.bundle import Guarantee, digest
from fedkey_models.format.flat import OWN, flat_bundle
from fedkey_models.format.step_sizes import FLOOR, calibrate, read_steps
from fedkey_models.format.validation import MAX_FILE
from fedkey_models.format.weights import dequantize
from fedkey_protocol.robust import FEWEST_GROUPS
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.adam import adam
from fedkey_protocol.rules.base import Floats, Rule, Update
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_protocol.vectors import COUNT_CAP, Vector
from fedkey_server.history import Decision
from fedkey_server.privacy.mechanism import LIMITS
from fedkey_server.settings import TaskSettings
from fedkey_server.training.gate import CLOSING_ROUNDS
from fedkey_sim.fleet.schedule import TaskSchedule
from fedkey_sim.fleet.training import FleetTraining, open_training
from fedkey_sim.report.round_table import RoundRow
from fedkey_sim.rule_file import RuleFile
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.workers.checked_rule import CheckedRule, PrivateRule
from fedkey_studies.federation.devices import DeviceExamples, guard_change, upload
from fedkey_studies.federation.records import AGGREGATOR, RoundTable, begin_or_resume
from fedkey_studies.federation.schedule import OwnSchedule, SteadyPace
from fedkey_studies.learner import Learner, Training
from fedkey_studies.task import Examples, pooled

log = logging.getLogger(__name__)

MAX_WEIGHTS = MAX_FILE // 4 - 1000  # a device downloads them as one file of floats, with a header


def alone(learner: Learner, how: Training) -> Iterator[Floats]:
    """Yield, for each user, the weights after training on only that user's examples."""
    rng = np.random.default_rng(learner.seed)
    return (learner.train(learner.start, user, how, rng) for user in learner.task.users)


def central(learner: Learner, how: Training) -> Floats:
    """Return the weights after training on all the users' examples together."""
    rng = np.random.default_rng(learner.seed)
    return learner.train(learner.start, pooled(learner.task.users), how, rng)


class Trained(NamedTuple):
    """The result of a federation."""

    weights: Floats  # of the last release, or of the last round if there is no gate
    rounds: list[RoundRow]
    decisions: list[Decision]  # the gate's
    guarantee: Guarantee | None  # the differential privacy that each user has had


@dataclass(frozen=True)
class Federation:
    """A federated training run of a learner's task.

    To change who takes part, override `cohort`. To change what a device sends, override `update`.
    """

    learner: Learner
    # The default is fedavg, or clipped if there is an `epsilon`.
    rule: RuleName | Rule | RuleFile | None = None
    rounds: int = 30
    cohort_size: int = 20
    training: Training = field(default_factory=Training)
    pace: float = 1.0  # scales the server's learning rate
    decay: bool = False  # whether that rate falls to zero over the second half of the rounds
    _: KW_ONLY
    gate: bool = True  # without it, devices hold nothing back, and no round is a closing one
    plain: bool = False  # leaves out HTTP and the secure sum's pads, and gives the same weights
    epsilon: float | None = None  # each user's privacy budget for the whole run
    groups: int = FEWEST_GROUPS  # that a large cohort is split into, to be combined robustly

    def __post_init__(self) -> None:
        if not isinstance(self.rule, str | Rule | RuleFile | None):
            raise ValueError("`rule` must be a rule's name, an instance of `Rule`, or a `RuleFile`")
        rule, task = self._rule, self.learner.task
        counts = self.rounds, self.cohort_size, self.groups, len(task.users)
        if not all(isinstance(count, int) and count >= 1 for count in counts):
            raise ValueError(
                "a federation needs at least one round, one group and one user. "
                "`rounds`, `cohort_size` and `groups` are ints"
            )
        if not 0 <= self.pace < math.inf:
            raise ValueError("`pace` must be a number that is not negative")
        if rule is RULES[RuleName.KEEPDROP]:
            raise ValueError("a task is federated by signed, clipped, fedavg, fedprox or fedadam")
        if rule in (RULES[RuleName.SIGNED], RULES[RuleName.CLIPPED]) and not task.public:
            raise ValueError(f"{self._name} needs the task's `public` examples, to size its steps")
        if self.epsilon is not None:
            self._check_privacy()
        if hasattr(self, "mean"):
            raise ValueError(
                "the aggregator sees no single update, so `mean` is never called: "
                "override `update`, or pass a `Rule` of your own"
            )
        if self.learner.size > MAX_WEIGHTS:
            raise ValueError(f"a device downloads at most {MAX_WEIGHTS:,} weights: freeze some")

    def _check_privacy(self) -> None:
        task, most_turns = self.learner.task, LIMITS["turns"][1]
        if not self._own_rule and self._name is not RuleName.CLIPPED:
            raise ValueError(
                "differential privacy needs the rule clipped, or one of your own that states "
                "its `sensitivity`"
            )
        if type(self).cohort is not Federation.cohort:
            raise ValueError("under `epsilon` the users take turns: do not override `cohort`")
        if not task.public:
            raise ValueError("`epsilon` needs the task's `public` examples, to filter the noise")
        if min(self.cohort_size, len(task.users)) < MIN_SURVIVORS:
            raise ValueError(f"under `epsilon` a round needs at least {MIN_SURVIVORS} users")
        if self._turns > most_turns:
            raise ValueError(
                f"under `epsilon` a user may be in {most_turns:,} rounds, and not "
                f"{self._turns:,}: lower `rounds` or `cohort_size`"
            )

    def run(self, folder: Path | str | None = None) -> Floats:
        """Run every round and return the final weights. With a folder, a stopped run resumes."""
        return self.train(folder).weights

    def train(
        self,
        folder: Path | str | None = None,
        after_round: Callable[[int, Floats], object] | None = None,
    ) -> Trained:
        """Do what `run` does, and return the run's history too.

        `after_round` is given the number of each training round, and the weights after it.
        """
        folder = Path(folder) if folder else None
        if folder:
            is_open_ended = not (self.gate or self.decay or self.epsilon)
            begin_or_resume(folder, self._settings(), may_grow=is_open_ended)
        with self._open(folder) as training:
            aggregator, table = training.aggregator, RoundTable(training.aggregator, folder)

            def in_training() -> Floats:
                return dequantize(aggregator.release.layout(OWN), aggregator.training_weights(OWN))

            for result in training.rounds(until=None if self.gate else self.rounds):
                table.add(result)
                if after_round and result.plan.size:
                    after_round(result.plan.number, in_training())
            history = aggregator.history
            weights = aggregator.release.weights(OWN) if self.gate else in_training()
            trained = Trained(weights, table.rows, history.decisions(OWN), history.guarantee())
        _warn_of_lost_work(trained, self.gate)
        return trained

    def cohort(self, number: int, rng: np.random.Generator) -> list[Examples]:
        """Return the examples of each user who takes part in this round. Rounds count from 1."""
        users = self.learner.task.users
        return [users[n] for n in rng.permutation(len(users))[: self.cohort_size]]

    def update(self, weights: Floats, user: Examples, rng: np.random.Generator) -> Update:
        """Train on one user's examples, and return that user's update."""
        trained = self.learner.train(weights, user, self.training, rng, self._rule.pull)
        # The count of examples is capped, and it sets the fixed point's precision. So counts are
        # scaled to give the largest user the cap. Under privacy, no user may affect another's.
        most = self._most_examples if self.epsilon is None else COUNT_CAP
        lessons = min(COUNT_CAP, -(-len(user) * COUNT_CAP // most))
        return Update(trained - weights, weights, self._steps, lessons)

    def _open(self, folder: Path | None) -> AbstractContextManager[FleetTraining]:
        """Start the aggregator, and a fleet that runs in this process."""
        schedule, users = self._schedule, self.learner.task.users
        overrides: dict[str, Any] = {
            "own_guard": partial(guard_change, self.learner),
            "own_rule": self._own_rule,
            "own_adam": adam,  # the keyboard's own rates suit only a pretrained model
            "groups": self.groups,
        }
        # Devices refuse a secure sum of a smaller cohort, so that is added without pads.
        if is_small := len(schedule.cohort(1)) < MIN_SURVIVORS:
            overrides["min_survivors"] = 1
        # These devices have no text. A rule's state is encrypted under what stands in its place.
        texts = dict.fromkeys(schedule.eligible, RoundText([], []))
        for account, user in zip(schedule.eligible, users, strict=False):
            texts[account] = RoundText([user.fingerprint], [])
        return open_training(
            flat_bundle(self.learner.start, self._steps),
            texts,
            schedule,
            workers=0,
            plain=self.plain or is_small,
            folder=folder and folder / AGGREGATOR,
            overrides=overrides,
        )

    @cached_property
    def _schedule(self) -> TaskSchedule:
        users = self.learner.task.users
        size = min(self.cohort_size, len(users))
        # Without privacy, the cohort is only a limit, which leaves `cohort` free to choose more.
        most = len(users) + self.cohort_size if self.epsilon is None else size
        server = (TaskSettings if self.decay else SteadyPace)(
            cohort=most, rounds=self.rounds if self.gate or self.decay else None, pace=self.pace
        )
        simulation = SimulationSettings(
            dropout=0,
            rule=self._name,
            seed=self.learner.seed,
            epsilon=self.epsilon,
            turns=1 if self.epsilon is None else self._turns,
        )
        schedule = OwnSchedule(
            OWN,
            [str(number) for number in range(len(users) + most)],
            server,
            simulation,
            users=users,
            choose=self.cohort if self.epsilon is None else None,
            upload=self._upload,
            size=size,
        )
        return schedule if self.gate else schedule.ungated()

    def _upload(self, examples: Examples, work: Work) -> Vector:
        return upload(self.learner, self.update, DeviceExamples.of(examples, self.gate), work)

    def _settings(self) -> dict[str, Any]:
        """Return what the result depends on, as far as it can be written down."""
        task, optimizer = self.learner.task, self.training.optimizer
        fingerprints = " ".join(user.fingerprint for user in (*task.users, *task.public))
        names = "rounds", "cohort_size", "pace", "decay", "gate", "epsilon", "groups"
        return {name: getattr(self, name) for name in names} | {
            "rule": self._rule_identity,
            "optimizer": getattr(optimizer, "__qualname__", None) or repr(optimizer),
            "training": [value for value in vars(self.training).values() if not callable(value)],
            "seed": self.learner.seed,
            "model": digest(self.learner.start.tobytes()),
            "examples": digest(fingerprints.encode()),
        }

    @property
    def _name(self) -> RuleName:
        """The rule that plans name. Both ends run a researcher's own rule in its place."""
        if isinstance(self.rule, str):
            return RuleName(self.rule)
        return RuleName.FEDAVG if self.epsilon is None else RuleName.CLIPPED

    @cached_property
    def _own_rule(self) -> Rule | None:
        if not isinstance(self.rule, Rule | RuleFile):
            return None
        return (CheckedRule if self.epsilon is None else PrivateRule)(self.rule)

    @property
    def _rule(self) -> Rule:
        return self._own_rule or RULES[self._name]

    @property
    def _rule_identity(self) -> str:
        if isinstance(self.rule, RuleFile):
            return digest(self.rule.source.encode())
        return type(self.rule if isinstance(self.rule, Rule) else self._rule).__name__

    @property
    def _turns(self) -> int:
        """The most rounds that one user is in, if the users take turns."""
        users = len(self.learner.task.users)
        places = (self.rounds + CLOSING_ROUNDS * self.gate) * min(self.cohort_size, users)
        return -(-places // users)

    @cached_property
    def _most_examples(self) -> int:
        return max(1, *map(len, self.learner.task.users))

    @cached_property
    def _steps(self) -> Floats:
        """The step sizes, calibrated as a bundle's are. The float rules do without them."""
        learner, rng = self.learner, np.random.default_rng(self.learner.seed)
        start = learner.start
        if not learner.task.public:
            return np.full_like(start, FLOOR)
        trained = (learner.train(start, user, self.training, rng) for user in learner.task.public)
        return read_steps(learner, calibrate(learner, (weights - start for weights in trained)))


def _warn_of_lost_work(trained: Trained, gate: bool) -> None:
    if abandoned := [row.abandoned for row in trained.rounds if row.abandoned]:
        log.warning(f"Rounds abandoned: {len(abandoned)}, the last because {abandoned[-1]}.")
    last_round = max((row.round for row in trained.rounds if not row.closing), default=0)
    released = max((each.round for each in trained.decisions if not each.refused), default=0)
    if gate and released < last_round:
        log.warning(
            f"The gate released nothing after round {released} of {last_round}, so these weights "
            "are from that round. `train().decisions` says why, and `gate=False` gives the last."
        )
