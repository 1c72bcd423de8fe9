"""The names of the learning rules. Importing this loads no other code."""

from enum import StrEnum


class RuleName(StrEnum):
    SIGNED = "signed"
    FEDMASK = "fedmask"
    FEDAVG = "fedavg"
    FEDPROX = "fedprox"
    FEDADAM = "fedadam"
    CLIPPED = "clipped"


def rule_for(asked: RuleName | None, private: bool) -> RuleName:
    """Return the rule that was asked for, or the default. `private` means differential privacy."""
    if private and asked not in (None, RuleName.CLIPPED):
        raise ValueError(f"with epsilon the rule must be clipped: the noise would drown {asked}")
    return asked or (RuleName.CLIPPED if private else RuleName.SIGNED)
