"""A rough key of how a word sounds, so that "fisical" is seen to be "physical"."""

import re
from collections.abc import Sequence
from functools import lru_cache

MAX_REMEMBERED = 2_000


class Pronunciation:
    def __init__(self, rules: Sequence[tuple[str, str]]) -> None:
        """Take regular expressions without groups, and the sound of each. The first to fit wins."""
        self._sounds = [sound for _, sound in rules]
        self._pattern = re.compile("|".join(f"({pattern})" for pattern, _ in rules))
        # For words of the bundle's list only, so that the cache holds nothing personal.
        self.listed_key = lru_cache(maxsize=MAX_REMEMBERED)(self.key)

    def key(self, word: str) -> str:
        """Return the sounds of a lower-case word, with a doubled sound counted once."""
        if not self._sounds:
            return word
        sounds = self._pattern.sub(lambda found: self._sounds[(found.lastindex or 1) - 1], word)
        return "".join(sound for n, sound in enumerate(sounds) if sounds[n - 1 : n] != sound)
