"""The settings of a simulation."""

from dataclasses import dataclass

from fedkey_protocol.rule_name import RuleName
from fedkey_server.privacy.budget import DELTA, TURNS
from fedkey_sim.fleet.availability import HOURS
from fedkey_sim.rule_file import RuleFile


@dataclass(frozen=True)
class SimulationSettings:
    """The options of `fedkey simulate`. docs/simulator.md explains each of them."""

    rounds: int = 20  # of the next-word task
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

    def chance_online(self, local_hour: float) -> float:
        return self.availability[int(local_hour % HOURS)] if self.availability else 1.0

    @property
    def losses(self) -> float:
        """The share of a cohort that drops out or is too slow to finish."""
        return self.dropout + self.slow * (1 - self.dropout)

    def rounds_of(self, sparse: bool) -> int:
        """Return a task's training rounds. A sparse task, such as emoji, has less to learn."""
        return min(-(-self.rounds // 3), 10) if sparse else self.rounds
