"""What a simulation can be told."""

from dataclasses import dataclass

from fedkey_protocol.rule_name import RuleName
from fedkey_server.budget import DELTA, TURNS


@dataclass(frozen=True)
class SimulationSettings:
    rounds: int = 20  # of the next-word task
    cohort: int = 24
    dropout: float = 0.1  # each chosen device's chance to vanish before one of the four steps
    rule: RuleName = RuleName.SIGNED
    seed: int = 0
    in_time_order: bool = False
    plain: bool = False  # no HTTP and no pads
    epsilon: float | None = None
    delta: float = DELTA
    turns: int = TURNS
    seeded_noise: bool = False

    @property
    def emoji_rounds(self) -> int:
        """People type far fewer emoji than words, so there is less to learn."""
        return min(-(-self.rounds // 3), 10)
