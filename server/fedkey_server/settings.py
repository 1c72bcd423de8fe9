"""The aggregator's settings. `configuration.py` reads an operator's choices into them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from fedkey_models.format.layout import Task
from fedkey_models.task_spec import ServerDefaults
from fedkey_protocol.messages import MAX_GROUP, Step
from fedkey_protocol.robust import FEWEST_GROUPS, Combine
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_server.privacy.mechanism import Privacy
from fedkey_server.rounds.meetings import MEETING_MINUTES
from fedkey_server.rounds.steps import DEADLINES

Seconds = Annotated[float, Field(gt=0, le=3000)]  # a device waits an hour for a step to open
SMALLEST_GROUP = 16  # the fewest devices in a group of a split cohort; three of them may drop


@dataclass(frozen=True)
class TaskSettings:
    """How one task is trained. The task's `ServerDefaults` explain pace and margin."""

    cohort: int = FEWEST_GROUPS * SMALLEST_GROUP  # the devices that a round aims for
    min_lessons: int = 0  # the examples asked of a device, unless its own minimum is higher
    rounds: int | None = None  # a simulation stops training after this many; a service never does
    pace: float = ServerDefaults.pace
    gate_rounds: int = 5  # a candidate is scored in this many rounds
    guard_margin: float = ServerDefaults.guard_margin
    follows_fleet: bool = True  # whether fewer examples do, if too few devices have `min_lessons`

    @classmethod
    def default_for(cls, task: Task) -> Self:
        usual = task.spec.server
        return cls(
            min_lessons=usual.min_examples,
            pace=usual.pace,
            guard_margin=usual.guard_margin,
        )

    @property
    def least_lessons(self) -> int:
        """The examples below which a device is never selected."""
        return 0 if self.follows_fleet else self.min_lessons

    def rounds_past_the_end(self, number: int) -> int:
        """Return how far round `number` lies after the last training round, or 0."""
        return 0 if self.rounds is None else max(0, number - self.rounds)

    def pace_at(self, number: int) -> float:
        """Return the scale of the learning rate in round `number`.

        A service keeps a low, constant rate. A run with a last round decays linearly towards zero
        over its second half.
        """
        if self.rounds is None:
            return self.pace * 0.3
        return self.pace * min(1.0, 2 * (self.rounds + 1 - number) / self.rounds)


TASKS = {task: TaskSettings.default_for(task) for task in Task}  # those that every bundle has


def default_tasks() -> dict[Task, TaskSettings]:
    """Return the default settings of every task that this program knows."""
    return {task: TASKS.get(task) or TaskSettings.default_for(task) for task in Task.known()}


@dataclass(frozen=True, kw_only=True)
class DirectSettings:
    """The settings that an operator writes in the very form in which the aggregator uses them.

    `Settings` and `Configuration` both inherit them. Only `Configuration` checks the bounds.
    """

    guard: Path | None = None  # by default, the guard text of the bundle's language pack
    # The fewest groups that a cohort is split into, if it is large enough to fill them.
    groups: Annotated[int, Field(ge=1, le=25)] = FEWEST_GROUPS
    combine: Combine = Combine.TRIMMED_MEAN
    # How many of the first release's likeliest tokens and emoji a later release may reorder.
    shortlist: Annotated[int | None, Field(ge=3, le=1_000_000)] = None
    emoji_shortlist: Annotated[int | None, Field(ge=3, le=1_000_000)] = None
    # The places in a round for each device of its cohort, to allow for dropouts.
    over_selection: Annotated[float, Field(ge=1, le=2)] = 1.3
    retry_seconds: Seconds = 5.0  # the least that a device waits between check-ins
    meeting_minutes: Annotated[float, Field(ge=1, le=240)] = MEETING_MINUTES
    new_words: bool = True  # whether devices vote for the words that the word list lacks
    # The files of older releases are deleted.
    keep_releases: Annotated[int, Field(ge=2, le=100_000)] = 100
    # A PostgreSQL URL. Without one, the database is an SQLite file in the data folder.
    database: Annotated[str | None, Field(repr=False)] = field(default=None, repr=False)


@dataclass(frozen=True)
class Settings(DirectSettings):
    """Everything that decides how a real aggregator behaves."""

    data: Path
    rule: RuleName = RuleName.SIGNED
    # Of these, the aggregator runs the tasks that its latest release has a model for.
    tasks: Mapping[Task, TaskSettings] = field(default_factory=default_tasks)
    group_size: int = 255  # the most devices in one sum, so that a count of votes fits in a byte
    privacy: Privacy | None = None
    deadlines: Mapping[Step, float] = field(default_factory=DEADLINES.copy)  # in seconds

    @property
    def holds_ballots(self) -> bool:
        """The privacy budget does not cover ballots, so none is held if there is a budget."""
        return self.new_words and not self.privacy

    def quorum(self, cohort: int, floor: int = MIN_SURVIVORS) -> int:
        """Return the fewest devices that a round starts with.

        Under differential privacy, a small round would spend their budgets on little but noise.
        """
        return max(floor, 3 * cohort // 4) if self.privacy else floor

    def groups_for(self, devices: int) -> int:
        """Return the number of groups that this many devices are split into."""
        fills = devices >= self.groups * SMALLEST_GROUP
        # Each group's sum gets its own noise, so under privacy the groups are as large as possible.
        most = MAX_GROUP if self.privacy else self.group_size
        return max(-(-devices // most), self.groups if fills else 1)
