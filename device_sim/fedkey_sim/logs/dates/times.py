"""Reads the values of a table's time column."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from fedkey_common.errors import InputError
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.dates.days import Dates
from fedkey_sim.logs.dates.stamps import (
    MAX_STAMP,
    read_clock,
    split_stamp,
    split_worded_stamp,
    split_zone,
)

_UNIX_START, _SERIAL_START = datetime(1970, 1, 1, tzinfo=UTC), datetime(1899, 12, 30)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{6})?")
_MISSING = {"", "-", "null", "none", "nan", "nat", "na", "n/a", "#n/a"}


def from_unix(value: float | str) -> datetime:
    """Read Unix time. Its size shows the unit, which may be from seconds to nanoseconds."""
    seconds = float(value)
    while 1e11 < seconds < math.inf:
        seconds /= 1000
    return _UNIX_START + timedelta(0, seconds)


class Times:
    """Reads one file's times. `scan` yields them all with their line numbers, on demand."""

    def __init__(
        self, name: str, scan: Callable[[], Iterable[tuple[int, Any]]], context: Context
    ) -> None:
        def dates() -> Iterator[tuple[int, str]]:
            for line, value in scan():
                if isinstance(value, str) and (parts := split_stamp(value.strip()[:MAX_STAMP])):
                    yield line, parts[0]

        self._name, self._summary = name, context.summary
        self._dates = Dates(name, dates, context.reading.date_order)
        self._serial: bool | None = None  # whether numbers are a spreadsheet's count of days

    def read(self, value: Any, line: int) -> datetime | None:
        try:
            if type(value) in (str, int, float) and len(text := str(value).strip()) <= MAX_STAMP:
                return self._read(text, line)
        except (ValueError, OverflowError):
            pass
        if value is None:
            return None
        raise InputError(
            f"{self._name}, line {line}: the time cannot be read. Write it in ISO 8601, such as "
            "2024-03-31T18:05:00, or as Unix time. Or name another column with --time-column, or "
            "none with --time-column ''."
        )

    def _read(self, text: str, line: int) -> datetime | None:
        if text[4:5] == "-" and "19" <= text[:2] <= "21":
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                pass
        if _NUMBER.fullmatch(text):
            return self._from_number(text)
        if text.lower() in _MISSING:
            return None
        if parts := split_stamp(text) or split_worded_stamp(text):
            day, (rest, zone) = self._dates.read(parts[0], line), split_zone(parts[1])
            clock = read_clock(rest if any(map(str.isdigit, rest)) else f"0:00{rest}")
            if clock and clock.since_midnight is not None:
                time = day + clock.since_midnight
                return time.replace(tzinfo=zone) if zone else time
        elif (clock := read_clock(text)) and clock.since_midnight is not None:
            self._summary.note("times of day without a date are left out.")
            return None
        raise ValueError

    def _from_number(self, text: str) -> datetime:
        if compact := _COMPACT.fullmatch(text):
            return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
        number = float(text.replace(",", "."))
        if self._serial is None:
            self._serial = 30_000 < number < 60_000  # 1982 to 2064
        if self._serial:
            return _SERIAL_START + timedelta(seconds=round(number * 86_400))
        return from_unix(number)
