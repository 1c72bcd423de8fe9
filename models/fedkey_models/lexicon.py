"""The words that may be suggested, and the search for the likeliest of them."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable
from importlib.resources import files
from itertools import count

import numpy as np
import regex

from fedkey_models.layout import Ints
from fedkey_models.network import Network, Reading, log_softmax
from fedkey_models.tokenizer import Tokenizer

_OFFENSIVE = regex.compile(
    "|".join(files("fedkey_models").joinpath("offensive.txt").read_text("utf-8").split())
)


class Lexicon:
    """Words are numbered in the alphabetical order of their lower-case form."""

    def __init__(self, spellings: Iterable[str], tokenizer: Tokenizer) -> None:
        usual = {word.lower(): word for word in spellings}
        self.words = sorted(word for word in usual if word and not _OFFENSIVE.fullmatch(word))
        self.spellings = [usual[word] for word in self.words]
        encoded = tokenizer.encode_words(self.words)
        self.lengths = np.array([len(tokens) for tokens in encoded], np.int64)
        self.tokens = np.zeros((len(encoded), max(self.lengths, default=1)), np.int32)
        present = np.arange(self.tokens.shape[1]) < self.lengths[:, None]
        self.tokens[present] = [token for tokens in encoded for token in tokens]
        # For each token: whether it is a word, and whether it begins a longer one.
        self.is_word = np.isin(np.arange(tokenizer.size), self.tokens[self.lengths == 1, 0])
        self.begins_word = np.isin(np.arange(tokenizer.size), self.tokens[self.lengths > 1, 0])
        self.everything = np.arange(len(self.words))

    def find(self, word: str) -> int | None:
        place = bisect_left(self.words, word)
        return place if self.words[place : place + 1] == [word] else None

    def starting_with(self, prefix: str) -> Ints:
        first, last = (bisect_left(self.words, prefix + end) for end in ("", "\U0010ffff"))
        return np.arange(first, last)

    def likeliest(self, network: Network, reading: Reading, among: Ints, wanted: int) -> list[int]:
        """The exact best words, best first. A word is no likelier than any beginning of it."""
        best: list[tuple[float, int]] = []
        limit, tie_break = np.inf, count()
        # Cost, tie break, tokens read, the words that begin with them, the reading before the last.
        frontier = [(0.0, next(tie_break), 0, among, reading)]
        while frontier:
            cost, _, depth, words, reading = heapq.heappop(frontier)
            if cost >= limit:
                break
            if depth:
                reading = network.read_one([self.tokens[words[0], depth - 1]], reading)
            tokens = self.tokens[words, depth]
            costs = cost - log_softmax(reading.logits[0])[tokens]
            ended = self.lengths[words] == depth + 1
            whole = np.flatnonzero(ended)
            if len(whole) > wanted:
                whole = whole[np.argpartition(costs[whole], wanted)[:wanted]]
            best = sorted(best + [(float(costs[n]), int(words[n])) for n in whole])[:wanted]
            limit = best[-1][0] if len(best) == wanted else np.inf
            promising = np.flatnonzero(~ended & (costs < limit))
            for token in np.unique(tokens[promising]):
                group = promising[tokens[promising] == token]
                entry = (float(costs[group[0]]), next(tie_break), depth + 1, words[group], reading)
                heapq.heappush(frontier, entry)
        return [word for _, word in best]
