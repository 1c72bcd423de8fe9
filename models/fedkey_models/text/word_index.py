"""Words in alphabetical order, found by their spelling or its beginning."""

from bisect import bisect_left
from collections.abc import Iterable


class WordIndex:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted(words)
        self.numbers = {word: n for n, word in enumerate(self.words)}

    def starting_with(self, prefix: str) -> slice:
        first = bisect_left(self.words, prefix)
        if first == len(self.words) or not self.words[first].startswith(prefix):
            return slice(0, 0)
        return slice(first, bisect_left(self.words, prefix + "\U0010ffff", first))
