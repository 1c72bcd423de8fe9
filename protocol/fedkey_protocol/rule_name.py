"""The names of the learning rules. Importing this loads no other code."""

from enum import StrEnum


class RuleName(StrEnum):
    SIGNED = "signed"
    FEDMASK = "fedmask"
    FEDAVG = "fedavg"
    FEDPROX = "fedprox"
    FEDADAM = "fedadam"
