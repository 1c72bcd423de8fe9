"""Finds a forgotten word in text, in any case or Unicode form, and inside tags and compounds."""

import unicodedata
from collections.abc import Callable

import regex

from fedkey_models.text.redaction import PLACEHOLDER, Span

# These patterns are written so that Java reads them alike.
WORD = r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}\p{Cf}']*[\p{L}\p{N}\p{M}])?"
# Apostrophes, digits, invisible characters, and the scripts that join words without a space.
_ALONE = r"['\u02bc\p{N}\p{Cf}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7a3]"
SEAM = rf"(?<={_ALONE})|(?={_ALONE})|(?<=\p{{Ll}})(?=\p{{Lu}})"
IGNORED = r"[\p{Cf}\ufe00-\ufe0f]|(?<=i)\u0307"  # the dot is what lower case leaves of İ
MAX_PARTS = 12  # of a forgotten word that is found inside a longer one

_WORD = regex.compile(f"{regex.escape(PLACEHOLDER)}|{WORD}")
_SEAM, _IGNORED = regex.compile(SEAM), regex.compile(IGNORED)


def folded(word: str) -> str:
    """Return one spelling for all cases and Unicode forms of a word. Accents are kept."""
    lower = unicodedata.normalize("NFKC", word).lower().upper().lower()
    plain = _IGNORED.sub("", lower).replace("ς", "σ").replace("\u02bc", "'")
    return unicodedata.normalize("NFC", plain)


def forms(word: str) -> set[str]:
    """Return the words that this word holds: `l'Zebulon` holds `l`, `zebulon` and itself."""
    if word.isascii() and word.isalpha() and word[1:].islower():
        return {word.lower()}
    whole = folded(word)
    found = {whole, word.lower()}  # format 1 of the store listed words in plain lower case
    if whole.endswith("n't"):  # to forget Don is not to forget "don't"
        return found
    parts = [part for part in _SEAM.split(word) if part]
    for spelt in {tuple(map(folded, parts)), tuple(map(str.lower, parts))}:
        for start in range(len(spelt)):
            ends = range(start + 1, min(start + MAX_PARTS, len(spelt)) + 1)
            found.update("".join(spelt[start:end]) for end in ends)
    return found


def forgotten_spans(text: str, is_forgotten: Callable[[str], bool]) -> list[Span]:
    words = (match for match in _WORD.finditer(text) if match.group() != PLACEHOLDER)
    return [match.span() for match in words if is_forgotten(match.group())]
