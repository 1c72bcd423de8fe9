"""What a command can be told about a log."""

from dataclasses import dataclass
from enum import StrEnum


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


@dataclass(frozen=True)
class Reading:
    user: str | None = None  # keep this person's messages only
    date_order: DateOrder | None = None
    user_column: str | None = None
    time_column: str | None = None
    text_column: str | None = None
    encoding: str = "utf-8"
    devices: int | None = None  # deal the messages to this many synthetic users
    skew: float | None = None  # the Dirichlet concentration of their shares


AS_IT_IS = Reading()
