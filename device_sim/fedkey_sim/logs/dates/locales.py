"""The words that dates and clocks are written with, from the Unicode CLDR."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from babel import Locale

# Where two languages spell different things alike, the earlier one counts.
LOCALES = (
    "en es pt pt_PT de fr it nl ru uk pl cs sk hu ro bg hr sr sl mk sq el tr sv da nb fi et lt lv "
    "ca ga ar he fa ur hi bn mr gu pa ta te kn ml ne si th lo km my vi id ms fil zh zh_Hant ja ko "
    "az kk uz hy ka sw af am"
)
AM, PM = range(12), range(12, 24)
# Eras, and words that only join a date to a time.
FILLERS = {"t", "at", "um", "uhr", "à", "às", "kl", "klo", "h", "of", "st", "nd", "rd", "th"}
FILLERS |= {"be", "ah", "ad", "พศ", "น", "هـ", "هش", "г", "р", "r", "ч"}


def key(word: str) -> str:
    """Letters only, so that `p. m.` is `pm`."""
    return "".join(c for c in word.casefold() if unicodedata.category(c)[0] in "LM")


def _locales() -> Iterator[Locale]:
    """One at a time: most files need only the first few."""
    return map(Locale.parse, LOCALES.split())


@lru_cache(maxsize=256)
def hours_of(mark: str) -> range | None:
    """The hours that a 12-hour clock's mark covers. Past midnight, they count on from 24."""
    for locale in _locales():
        for names in locale.day_periods["format"].values():
            for period, name in names.items():
                if key(name) == mark:
                    return _hours(locale, period)
    return None


def _hours(locale: Locale, period: str) -> range:
    if period in ("am", "pm"):
        return AM if period == "am" else PM
    rule = locale.day_period_rules[None][period][0]
    first = rule.get("from", rule.get("at")) // 3600
    last = rule.get("before", 3600 * (first + 1)) // 3600
    # Older phones use such a word for the whole half of the day.
    if first < last and (last <= 12 or first >= 12):
        return AM if last <= 12 else PM
    return range(first, last if first < last else last + 24)


@lru_cache(maxsize=256)
def month_of(word: str) -> int | None:
    """0 for the name of a weekday."""
    if word == "sept":
        return 9
    for locale in _locales():
        for table in (locale.months, locale.days):
            for widths in table.values():
                for number, name in (*widths["abbreviated"].items(), *widths["wide"].items()):
                    if key(name) == word:
                        return int(number) if table is locale.months else 0
    return None
