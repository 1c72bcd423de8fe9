"""Parsers for the values of --time-zones and --availability."""

import re

from fedkey_common.errors import InputError

HOURS = 24
_ZONE = re.compile(r"(?:utc|gmt)?(?:([+-]?)(\d\d?)(?::([0-5]\d)|(\.\d+))?)?")
_SPAN = re.compile(r"(\d\d?)(?::00)?[-–](\d\d?)(?::00)?(?:=(\d*\.?\d+)(%?))?")


def parse_zones(text: str) -> tuple[float, ...]:
    """Parse text such as `-8,0,+5:30` into hours from UTC."""
    zones = []
    for item in _items(text):
        if found := item and _ZONE.fullmatch(item):
            sign, hours, minutes, fraction = found.groups("")
            offset = int(hours or 0) + int(minutes or 0) / 60 + float(fraction or 0)
            zones.append(-offset if sign == "-" else offset)
        if not found or not -12 <= zones[-1] <= 14:
            raise InputError(
                f"--time-zones: {item!r} is not an offset from UTC, from -12 to +14. "
                "Write them like -8,0,+5:30."
            )
    return tuple(zones)


def parse_hours(text: str) -> tuple[float, ...]:
    """Parse text such as `22-6=0.8,6-22=0.1` into a chance for each hour. Other hours get 0."""
    chances: dict[int, float] = {}
    for item in _items(text):
        if found := _SPAN.fullmatch(item):
            start, end = int(found[1]), int(found[2])
            chance = float(found[3] or 1) / (100 if found[4] else 1)
        if not found or max(start, end) > HOURS or chance > 1 or start == end:
            raise InputError(
                f"--availability: {item!r} is not a span of hours from 0 to 24 with a chance from "
                "0 to 1. Write them like 22-6=0.8,6-22=0.1."
            )
        for hour in range(start, start + ((end - start) % HOURS or HOURS)):
            if hour % HOURS in chances:
                raise InputError(f"--availability: the hour from {hour % HOURS} is given twice.")
            chances[hour % HOURS] = chance
    return tuple(chances.get(hour, 0.0) for hour in range(HOURS))


def _items(text: str) -> list[str]:
    """Split a list. Spaces beside a sign are dropped, but a space never joins two numbers."""
    tidy = re.sub(r"\s*([-–+=%,;])\s*", r"\1", text.lower().replace("−", "-").strip())
    return re.split("[,;]", tidy.rstrip(",;"))
