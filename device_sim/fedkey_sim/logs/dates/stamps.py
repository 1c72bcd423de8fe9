"""A date and a time of day, as phones and spreadsheets write them."""

import re
from datetime import timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

import regex

from fedkey_sim.logs.dates.days import DATE, with_century
from fedkey_sim.logs.dates.locales import FILLERS, WEEKDAY, hours_of, key, month_of

MAX_STAMP = 80  # characters
DIRECTION_MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_MARKS = re.compile(f"[{DIRECTION_MARKS}]")
_TIME = r"(?<!\d)(\d\d?)(?:[:.]|\s?h\s?)(\d\d)(?:[:.](\d\d)(?:[.,](\d{1,9}))?)?(?!\d)"
_CLOCK = re.compile(rf"(\D*){_TIME}(\D*)")
_ZONE = re.compile(r"(?:(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?|(?<=\d)Z|\b(?:UTC|GMT))(?=\s|$)")
_TIME_IN_WORDS = re.compile(r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?\s?m\b)?", re.I)
_WORD = regex.compile(r"[\p{L}\p{M}][\p{L}\p{M}.\u200d]*")


class TimeOfDay(NamedTuple):
    """A time of day, and how it was written."""

    since_midnight: timedelta | None  # None if its words are unknown, or it is no time of day
    layout: tuple[str, bool, bool]  # the punctuation before it; whether words precede, and follow


def without_marks(text: str) -> str:
    return text if text.isascii() else _MARKS.sub("", text)


def split_stamp(stamp: str) -> tuple[str, str] | None:
    """Return a stamp's date of three numbers and the rest of its text, or None if it has none."""
    stamp = without_marks(stamp)
    found = DATE.search(stamp)
    return (found[0], stamp[: found.start()] + stamp[found.end() :]) if found else None


def split_worded_stamp(stamp: str) -> tuple[str, str] | None:
    """Do what `split_stamp` does for a date that names its month: `Wed, 31 Jan 2024 18:05`."""
    stamp, rest = without_marks(stamp), ""
    if time := _TIME_IN_WORDS.search(stamp):
        zone = _ZONE.search(stamp, time.end())
        rest = f"{time[0]} {zone[0] if zone else ''}"
        stamp = f"{stamp[: time.start()]} {_ZONE.sub('', stamp[time.end() :])}"
    numbers = re.findall(r"\d+", stamp)
    words = [word for word in map(key, _WORD.findall(stamp)) if word not in FILLERS | {"de"}]
    months = list(map(month_of, words))
    if len(numbers) != 2 or None in months or not any(months):
        return None
    day, year = numbers if len(numbers[0]) <= 2 else reversed(numbers)
    if not 2 <= len(year) <= 4:
        return None
    month = [month for month in months if month][-1]  # a weekday may look like one: `mar.`
    return f"{with_century(int(year)) if len(year) == 2 else year}-{month}-{day}", rest


def split_zone(rest: str) -> tuple[str, timezone | None]:
    """Return the text without its time zone, and the zone if it has one."""
    if not (found := _ZONE.search(rest)):
        return rest, None
    offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
    return _ZONE.sub("", rest), timezone(-offset if found[1] == "-" else offset)


@lru_cache(maxsize=1 << 17)  # room for every second of the day
def read_clock(rest: str) -> TimeOfDay | None:
    """Return the time of day in the text, or None unless it holds one time and no other number."""
    if not (found := _CLOCK.fullmatch(rest)):
        return None
    before, after = _mark(found[1]), _mark(found[6])
    layout = (_WORD.sub("", found[1]).strip(), bool(before), bool(after))
    hour: int | None = int(found[2])
    if before or after:
        hour = None if before and after else _hour(int(found[2]), before or after)
    minute, second = int(found[3]), int(found[4] or 0)
    if hour is None or hour > 24 or minute > 59 or second > 59:
        return TimeOfDay(None, layout)
    micro = int((found[5] or "").ljust(6, "0")[:6])
    return TimeOfDay(timedelta(0, 3600 * (hour % 24) + 60 * minute + second, micro), layout)


@lru_cache(maxsize=256)
def _mark(text: str) -> str:
    """Return the word for a part of the day, such as `pm`, in the text beside a time, if any."""
    # In capitals, AP is the Persian era. Finnish mornings are `ap.`
    words = [key(word) for word in _WORD.findall(text) if word != "AP"]
    whole = "".join(words)
    if not whole or (whole not in FILLERS and hours_of(whole)):
        return whole
    return "".join(w for w in words if w not in FILLERS and (hours_of(w) or month_of(w) != WEEKDAY))


def _hour(hour: int, mark: str) -> int | None:
    """Return the hour on a 24-hour clock, or None if the mark is unknown."""
    if not (hours := hours_of(mark)):
        return None
    if hour > 12:
        return hour
    middle = (hours[0] + hours[-1]) / 2
    return min((hour % 12 + half for half in (0, 12, 24)), key=lambda h: abs(h - middle)) % 24
