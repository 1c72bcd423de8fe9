"""Which found words may be accepted.

A word that is one slip from a listed word passes, because much slang is: "hve", "tink", "wif". A
word that differs only by an apostrophe or an accent does not, or "dont" would never be corrected.
"""

import unicodedata

import regex

from fedkey_models.bundle import DICTIONARY, Bundle
from fedkey_models.text import Kind, split
from fedkey_models.text.redaction import looks_secret

_ACCENTS = regex.compile(r"[\u0300-\u036f]")  # and not the vowel signs of other scripts


def is_word(text: str) -> bool:
    """Return whether an honest device could have voted for this. Nothing else is even stored."""
    units = [(unit.kind, unit.text) for unit in split(text)]
    return units == [(Kind.WORD, text)] and not looks_secret(text)


class Filters:
    def __init__(self, release: Bundle) -> None:
        self._release = release
        known = [*release.files[DICTIONARY].decode().split(), *release.lexicon.words]
        marked = (word for word in known if "'" in word or not word.isascii())
        self._marked = {_bare(word): word for word in marked}

    def objection(self, word: str) -> str | None:
        """Return the reason that a word in lower case cannot be accepted, or None."""
        release, meant = self._release, self._marked.get(_bare(word))
        if word in release.lexicon.numbers:
            return "is in the word list"
        if release.language.is_offensive(word):
            return "is offensive"
        if meant and _marks(word) < _marks(meant) and not release.in_dictionary(word):
            return f"is {meant} without its " + ("apostrophe" if "'" in meant else "accent")
        return None


def _bare(word: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word)).replace("'", "")


def _marks(word: str) -> int:
    return len(unicodedata.normalize("NFD", word)) - len(_bare(word))
