"""The options for reading a typing log."""

from dataclasses import dataclass
from enum import StrEnum

from fedkey_common.errors import InputError

MAX_DEVICES = 1_000_000
MIN_SKEW, MAX_SKEW = 0.01, 1000


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


@dataclass(frozen=True)
class Reading:
    """How to read a log. Columns and the order of dates are detected unless they are given."""

    user: str | None = None  # keep this person's messages only
    date_order: DateOrder | None = None
    user_column: str | None = None
    time_column: str | None = None
    text_column: str | None = None
    encoding: str = "utf-8"
    devices: int | None = None  # deal the messages to this many synthetic users
    skew: float | None = None  # the Dirichlet concentration of those users' shares of the log
    message_a_line: bool = False  # take text files as plain text, whatever they look like

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(f"--encoding: no text encoding is called {self.encoding!r}.") from None
        if self.devices is not None and not 1 <= self.devices <= MAX_DEVICES:
            raise InputError(f"--devices must be from 1 to {MAX_DEVICES:,}.")
        if self.skew is not None and self.devices is None:
            raise InputError("--skew needs --devices N.")
        if self.skew is not None and not MIN_SKEW <= self.skew <= MAX_SKEW:
            raise InputError(f"--skew must be from {MIN_SKEW} to {MAX_SKEW}.")
        if self.message_a_line and (self.user_column or self.time_column or self.text_column):
            raise InputError("--message-a-line reads no columns. Leave it out to name one.")


AS_IT_IS = Reading()
