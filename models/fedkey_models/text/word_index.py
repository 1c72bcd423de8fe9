"""A sorted list of words, which can be searched by whole word or by prefix."""

from bisect import bisect_left
from collections.abc import Iterable


class WordIndex:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted(words)
        self.numbers = {word: n for n, word in enumerate(self.words)}

    def starting_with(self, prefix: str) -> slice:
        """Return the range of `words` that begin with the prefix."""
        first = bisect_left(self.words, prefix)
        if first == len(self.words) or not self.words[first].startswith(prefix):
            return slice(0, 0)
        return slice(first, bisect_left(self.words, prefix + "\U0010ffff", first))
