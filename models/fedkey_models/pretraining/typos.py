"""The words that lie one slip from a word, by which pretraining keeps typos off the word list."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from fedkey_models.languages import Language, pack_for

# The chance of each particular slip, against typing the word right.
NEIGHBOUR = 0.01  # a key one width away; it falls off with distance as a normal distribution does
SWAPPED = DOUBLED = MISSING = 0.008
MISSING_DOUBLE = 0.03
STRAY_NEIGHBOUR = 0.002
VOWEL = 0.002
OTHER = 0.0001
MISSING_APOSTROPHE = MISSING_ACCENT = 0.3
MAX_ALPHABET = 48


def alphabet_of(words: Iterable[str]) -> str:
    """Return the commonest letters of the words, in alphabetical order."""
    common = Counter("".join(words)).most_common(MAX_ALPHABET)
    return "".join(sorted(c for c, _ in common if not (c.isdigit() or c == "'")))


@lru_cache(maxsize=1 << 13)
def mistaken(meant: str, typed: str, language: Language) -> float:
    """Return the chance of typing one letter in place of another."""
    if unicodedata.normalize("NFD", meant)[0] == typed:
        return MISSING_ACCENT
    keys = language.keys
    far = math.dist(keys[meant], keys[typed]) if meant in keys and typed in keys else math.inf
    by_ear = VOWEL if meant in language.vowels and typed in language.vowels else OTHER
    return max(by_ear, NEIGHBOUR * math.exp(1.5 * (1 - far * far)))


def slips(
    typed: str, alphabet: str, language: Language | None = None
) -> Iterator[tuple[str, float]]:
    """Yield each string that one slip turns into `typed`, with that slip's chance."""
    language = language or pack_for()
    for n in range(len(typed) + 1):
        head, here, tail = typed[:n], typed[n : n + 1], typed[n + 1 :]
        if head and here:
            yield f"{head}'{here}{tail}", MISSING_APOSTROPHE
        for letter in alphabet:
            yield head + letter + here + tail, MISSING_DOUBLE if letter == here else MISSING
            if here and letter != here:
                yield head + letter + tail, mistaken(letter, here, language)
        if here:
            yield head + tail, _stray(here, head[-1:] + tail[:1], language)
        if tail and tail[0] != here:
            yield head + tail[0] + here + tail[1:], SWAPPED


def _stray(letter: str, around: str, language: Language) -> float:
    if letter in around:
        return DOUBLED
    near = any(mistaken(other, letter, language) > NEIGHBOUR / 2 for other in around)
    return STRAY_NEIGHBOUR if near else OTHER
