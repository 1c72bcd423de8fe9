"""The words that dates and clocks are written with, in many languages.

They are in `locales.json`, which `from_babel.py` generates from the Unicode CLDR.
"""

import json
import unicodedata
from functools import cache
from pathlib import Path

WORDS_FILE = Path(__file__).with_name("locales.json")
AM, PM = range(12), range(12, 24)
WEEKDAY = 0  # what `month_of` returns for the name of a weekday
# The names of eras, and words that only join a date to a time.
FILLERS = {"t", "at", "um", "uhr", "à", "às", "kl", "klo", "h", "of", "st", "nd", "rd", "th"}
FILLERS |= {"be", "ah", "ad", "พศ", "น", "هـ", "هش", "г", "р", "r", "ч"}


def key(word: str) -> str:
    """Return the word's letters in lower case, so that `p. m.` is looked up as `pm`."""
    return "".join(c for c in word.casefold() if unicodedata.category(c)[0] in "LM")


def hours_of(mark: str) -> range | None:
    """Return the hours that a word such as `pm` covers, or None if the word is unknown.

    A range that passes midnight counts on from 24.
    """
    hours = _meanings("hours").get(mark)
    return range(*map(int, hours.split("-"))) if hours else None


def month_of(word: str) -> int | None:
    """Return a month's number, WEEKDAY for the name of a weekday, or None for any other word."""
    month = _meanings("months").get("sep" if word == "sept" else word)
    return int(month) if month else None


@cache
def _meanings(table: str) -> dict[str, str]:
    by_meaning = json.loads(WORDS_FILE.read_bytes())[table]
    return {word: meaning for meaning, words in by_meaning.items() for word in words.split()}
