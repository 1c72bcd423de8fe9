"""Reads dates that are written as three numbers, such as 03/04/24.

The size of the year shows the calendar. The order of day, month and year is decided once for each
file, by scanning its dates until only one order makes them all valid. If several orders remain,
the user's --date-order decides, and after that the order in which the dates lie closer together or
never run backward. A file that still fits two orders is refused.
"""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime
from functools import lru_cache
from itertools import groupby

from hijridate import Hijri
from persiantools.jdatetime import JalaliDate

from fedkey_common.errors import InputError
from fedkey_sim.reading import DateOrder

_ERAS = {"R": 2018, "令和": 2018, "H": 1988, "平成": 1988}  # the year before each Japanese era
_NUMBER = rf"(?:{'|'.join(_ERAS)})?\d{{1,4}}"
DATE = re.compile(
    rf"(?<![\d:]){_NUMBER}(?:([./-]) ?\d\d?\1 ?{_NUMBER}|[年년] ?\d\d?[月월] ?\d\d?[日일])(?![\d:])"
)
_PART = re.compile(rf"({'|'.join(_ERAS)})?(\d+)")
_BUDDHIST, _MINGUO = -543, 1911
_TEN_YEARS = 3653  # days


@lru_cache(maxsize=1 << 15)
def midnight(written: str, order: DateOrder) -> datetime | None:
    """Return the start of the Gregorian day, or None if the numbers are no date in this order."""
    parts = dict(zip(order, _PART.findall(written), strict=True))
    era, year = parts["y"]
    if any(parts[name][0] or len(parts[name][1]) > 2 for name in "md"):
        return None
    if (len(year) < 2 and not era) or (written[-1] in "日일" and order is not DateOrder.YMD):
        return None
    try:
        day = _gregorian(int(year) + _ERAS.get(era, 0), int(parts["m"][1]), int(parts["d"][1]))
    except (ValueError, OverflowError):
        return None
    return datetime(day.year, day.month, day.day)


def with_century(year: int) -> int:
    """Return the full year for two digits. The years 51 to 89 are of the Buddhist calendar."""
    return year + (2000 if year <= 50 else 2500 if year < 90 else 1900)


def _gregorian(year: int, month: int, day: int) -> date:
    """Convert from the calendar that the year implies. No two calendars' recent years overlap."""
    if 1370 <= year <= 1420:
        return JalaliDate(year, month, day).to_gregorian()  # type: ignore[no-untyped-call]
    if 1420 < year <= 1500:
        return Hijri(year, month, day).to_gregorian()
    if year < 100:
        year = with_century(year)
    elif year < 200:
        year += _MINGUO
    return date(year + _BUDDHIST if year > 2400 else year, month, day)


class Dates:
    """Reads the dates of one file. `scan` yields them all with their line numbers, on demand."""

    def __init__(
        self,
        name: str,
        scan: Callable[[], Iterable[tuple[int, str]]],
        given: DateOrder | None,
        in_time_order: bool = False,
    ) -> None:
        self._name, self._scan, self._given = name, scan, given
        self._in_time_order = in_time_order
        self._order: DateOrder | None = None

    def read(self, written: str, line: int) -> datetime:
        if is_year_first(written):
            order = DateOrder.YMD
        else:
            order = self._order = self._order or self._decide()
        if found := midnight(written, order):
            return found
        raise InputError(
            f"{self._name}, line {line}: {written} is not a date in the order of the file's other "
            f"dates ({order})."
        )

    def _decide(self) -> DateOrder:
        orders = list(DateOrder)
        travel = dict.fromkeys(orders, 0)  # in days, from each date to the next
        last: dict[DateOrder, datetime] = {}
        backward: set[DateOrder] = set()
        example = None
        for written, group in groupby(self._scan(), lambda pair: pair[1]):
            if is_year_first(written):
                continue
            line = next(group)[0]
            days = {order: day for order in orders if (day := midnight(written, order))}
            if not days:
                fits = " in the order of the dates before it" if len(orders) < len(travel) else ""
                raise InputError(f"{self._name}, line {line}: {written} is not a date{fits}.")
            for order, day in days.items():
                jump = (day - last.get(order, day)).days
                travel[order] += abs(jump)
                backward |= {order} if jump < 0 else set()
            orders, last = list(days), days
            if not self._given and DateOrder.YMD in orders and _detour(orders, travel) > _TEN_YEARS:
                orders.remove(DateOrder.YMD)  # early, to spare a pass over the rest
            if len(orders) == 1:
                return orders[0]
            if days.get(DateOrder.DMY) != days.get(DateOrder.MDY):
                example = example or (line, written)
        if self._given in orders:
            return self._given
        # Nearly any date like 19/03/24 could have the year first. That order is kept only if it
        # puts the dates closer together.
        if DateOrder.YMD in orders and _detour(orders, travel) >= 0:
            orders.remove(DateOrder.YMD)
        if not example:  # day and month are equal throughout
            example = (line, written)
            orders = [order for order in orders if order is not DateOrder.MDY] or orders
        if self._in_time_order:
            orders = [order for order in orders if order not in backward] or orders
        if len(orders) > 1:
            raise self._undecided(*example, orders)
        return orders[0]

    def _undecided(self, line: int, written: str, orders: list[DateOrder]) -> InputError:
        days = dict.fromkeys(filter(None, (midnight(written, order) for order in orders)))
        return InputError(
            f"{self._name}, line {line}: cannot tell whether {written} is "
            f"{' or '.join(f'{day.day} {day:%B %Y}' for day in days)}: every date in the file fits "
            f"either order. Pass {' or '.join(f'--date-order {order}' for order in orders)}."
        )


def _detour(orders: list[DateOrder], travel: dict[DateOrder, int]) -> int:
    """Return how many more days the dates jump with the year first than in the best other order."""
    others = (travel[order] for order in orders if order is not DateOrder.YMD)
    return travel[DateOrder.YMD] - min(others, default=travel[DateOrder.YMD])


def is_year_first(written: str) -> bool:
    return written[:3].isdigit()
