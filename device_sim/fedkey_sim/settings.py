"""The settings of a simulation."""

import os
from dataclasses import dataclass
from typing import Any

from fedkey_common.errors import InputError
from fedkey_protocol.rule_name import RuleName, rule_for
from fedkey_server.privacy.budget import DELTA, TURNS
from fedkey_sim.fleet.availability import HOURS
from fedkey_sim.rule_file import RuleFile, rule_named

MAX_BATCH_TOKENS = 16_384  # the memory of training grows with them
MAX_PROMPTS, MAX_PROMPT_LENGTH = 100, 500
MAX_LOSSES = 0.5  # the share of a cohort that may drop out; beyond it, few rounds can finish
# The least and the greatest value of each setting. They are far wider than a real device's bounds.
LIMITS: dict[str, tuple[float, float]] = {
    "rounds": (1, 1_000_000),
    "dropout": (0.0, MAX_LOSSES),
    "slow": (0.0, MAX_LOSSES),
    "guard_margin": (0.0, 100.0),
    "shortlist": (3, 1_000_000),
    "emoji_shortlist": (3, 1_000_000),
    "device_rate": (0.0, 100.0),
    "server_rate": (0.0, 1000.0),
    "batch_size": (1, 256),
    "batch_length": (1, 256),
    "epochs": (1, 100),
    "clip_gradient": (1e-6, 1e6),
    "clip_update": (1e-6, 1e6),
    "score_every": (1, 1_000_000),
    "noise_cohort": (1, 100_000),
}


@dataclass(frozen=True)
class SimulationSettings:
    """The options of `fedkey simulate`. docs/simulator.md explains each of them.

    A script may give numpy's numbers, a list or a single string for a tuple, a `Path`, and a rule
    as `--rule` takes it. Each is converted to its field's type.
    """

    rounds: int = 20  # of the main task
    cohort: int = 24
    dropout: float = 0.1  # each chosen device's chance to vanish before one of the four steps
    rule: RuleName | RuleFile = RuleName.SIGNED
    seed: int = 0
    in_time_order: bool = False
    plain: bool = False  # skip HTTP and the secure sum's pads
    epsilon: float | None = None
    delta: float = DELTA
    turns: int = TURNS  # the most rounds that one user may join, under differential privacy
    seeded_noise: bool = False
    slow: float = 0.0  # the share of devices, the same in every round, whose uploads are too late
    availability: tuple[float, ...] | None = None  # the chance to be online, by local hour
    time_zones: tuple[float, ...] = (0.0,)  # hours from UTC; each has an equal share of devices
    gate: bool = True  # False releases every candidate
    guard: str | None = None  # the path of a guard text, in place of the language pack's
    guard_margin: float | None = None  # in points, for the next-word task
    shortlist: int | None = None  # None leaves the bundle's length
    emoji_shortlist: int | None = None
    new_words: bool = True  # whether devices vote for new words after training, without epsilon

    tasks: tuple[str, ...] = ()  # the tasks to train; empty means all that the log can fill
    # Local training, in every task that is trained. None leaves the value in the bundle's recipe.
    device_rate: float | None = None
    batch_size: int | None = None
    batch_length: int | None = None
    clip_gradient: float | None = None
    epochs: int = 1
    clip_update: float | None = None  # the greatest L2 norm of the change that a device sends
    server_rate: float = 1.0  # scales the rule's learning rate
    score_every: int | None = None  # in rounds; None scores at six even distances
    prompts: tuple[str, ...] = ()  # for the report's suggestions, in place of the built-in ones
    noise_cohort: int | None = None  # a larger cohort, whose share of the noise is simulated
    tensorboard: bool = False
    fedmask: bool = False  # whether FedMask runs too, and is compared with other methods

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            is_single = name in ("tasks", "prompts") and isinstance(value, str)
            object.__setattr__(self, name, _built_in([value] if is_single else value))
        if not isinstance(self.rule, RuleName | RuleFile):
            object.__setattr__(self, "rule", rule_named(str(self.rule)))
        if self.epsilon is not None and self.rule == RuleName.SIGNED:
            object.__setattr__(self, "rule", RuleName.CLIPPED)  # the default under epsilon

    def check(self) -> None:
        """Raise InputError if a value is out of range, or does not go with another."""
        for name, (least, most) in LIMITS.items():
            value, whole = getattr(self, name), isinstance(least, int)
            kinds = int if whole else int | float
            if value is not None and not (isinstance(value, kinds) and least <= value <= most):
                raise InputError(
                    f"--{name.replace('_', '-')} must be a {'whole ' * whole}number "
                    f"from {least:g} to {most:,.10g}."
                )
        if not all(isinstance(value, int) for value in (self.cohort, self.seed, self.turns)):
            raise InputError("--cohort, --seed and --turns must be whole numbers.")
        if self.losses > MAX_LOSSES:
            raise InputError(
                f"--dropout and --slow together must leave at least {1 - MAX_LOSSES:.0%} "
                "of a cohort."
            )
        if not self.time_zones or (self.availability and len(self.availability) != HOURS):
            raise InputError(
                f"availability needs a chance for each of the {HOURS} hours, and time_zones "
                "at least one zone."
            )
        if (self.batch_size or 1) * (self.batch_length or 1) > MAX_BATCH_TOKENS:
            raise InputError(
                f"--batch-size × --batch-length must be at most {MAX_BATCH_TOKENS:,} tokens."
            )
        is_short = all(len(prompt) <= MAX_PROMPT_LENGTH for prompt in self.prompts)
        if len(self.prompts) > MAX_PROMPTS or not is_short:
            raise InputError(
                f"--prompt takes up to {MAX_PROMPTS} texts of up to {MAX_PROMPT_LENGTH} characters."
            )
        if any(prompt.encode(errors="replace").decode() != prompt for prompt in self.prompts):
            raise InputError("--prompt is not text in the terminal's encoding.")
        if self.noise_cohort and (self.epsilon is None or self.noise_cohort < self.cohort):
            raise InputError("--noise-cohort needs --epsilon, and must be at least --cohort.")
        if self.fedmask and self.epsilon is not None:
            raise InputError(
                "--fedmask cannot go with --epsilon: no noise covers FedMask's counts."
            )
        if self.fedmask and self.tasks and "word" not in self.tasks:
            raise InputError("--fedmask trains the next-word model, so it needs --task word.")
        if not isinstance(self.rule, RuleFile):
            try:
                rule_for(self.rule, self.epsilon is not None)
            except ValueError as error:
                raise InputError(f"{error}.") from None

    @property
    def recipe_changes(self) -> dict[str, Any]:
        """The fields of a bundle's `Recipe` that these settings replace."""
        given = {
            "rate": self.device_rate,
            "rows": self.batch_size,
            "length": self.batch_length,
            "max_gradient_norm": self.clip_gradient,
        }
        return {name: value for name, value in given.items() if value is not None}

    def chance_online(self, local_hour: float) -> float:
        return self.availability[int(local_hour % HOURS)] if self.availability else 1.0

    @property
    def losses(self) -> float:
        """The share of a cohort that drops out or is too slow to finish."""
        return self.dropout + self.slow * (1 - self.dropout)

    def rounds_of(self, is_minor: bool) -> int:
        """Return a task's training rounds. A minor task, such as emoji, has less to learn."""
        return min(-(-self.rounds // 3), 10) if is_minor else self.rounds


def _built_in(value: Any) -> Any:
    """Return the value in one of Python's own types, so that JSON can hold it."""
    if hasattr(value, "tolist"):  # a number or an array of numpy or torch
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(_built_in, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
