"""A word n-gram model with interpolated Kneser-Ney smoothing (Chen and Goodman 1998)."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkey_models.format.layout import Ints
from fedkey_models.scoring import MISS, WORD

DISCOUNT = 0.85
START = ""
_TOKEN = re.compile(rf"{WORD.pattern}|[^\w\s]")  # punctuation is context, as for the CIFG


def _tokens(message: str) -> list[str]:
    return _TOKEN.findall(message.lower().replace("’", "'"))


class _Order(NamedTuple):
    """The n-grams of one length. An n-gram's number is its place among them."""

    keys: Ints  # sorted: the number of its first n - 1 tokens × the vocabulary's size + its last
    counts: Ints


class NGram:
    """The n-gram baseline. Its counts are in sorted arrays, which take little memory."""

    def __init__(self, messages: Iterable[str], order: int) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        self._start = [START] * (order - 1)
        text = (numbers[word] for message in messages for word in self._start + _tokens(message))
        stream = np.fromiter(text, np.int64)
        self._numbers, self._size = dict(numbers), len(numbers)
        self._is_word = np.array([bool(WORD.match(token)) for token in numbers])
        typed = stream != numbers[START]
        self._orders: list[_Order] = []
        ending = np.zeros_like(stream)  # the number of the n-gram that ends at each place
        for _ in range(order):
            shorter = ending
            keys, ending = np.unique(np.roll(shorter, 1) * self._size + stream, return_inverse=True)
            counts = np.bincount(ending[typed], minlength=len(keys))
            if self._orders:
                # Below the top order, an n-gram counts once for each token that it has followed.
                tail = np.zeros_like(keys)
                tail[ending] = shorter
                lower = self._orders[-1].counts
                lower[:] = np.bincount(tail[counts > 0], minlength=len(lower))
            self._orders.append(_Order(keys, counts))
        self._unigrams = self._orders[0].counts / self._orders[0].counts.sum()

    def ranks(self, message: str) -> Ints:
        """Return each word's rank among the predictions for its place. A tie counts against it."""
        tokens, ranks = self._start + _tokens(message), list[int]()
        for place, token in enumerate(tokens):
            if token in self._numbers and WORD.match(token):
                odds = self.odds(tokens[place - len(self._start) : place])
                rivals = (odds >= odds[self._numbers[token]]) & self._is_word
                ranks.append(int(np.count_nonzero(rivals)) - 1)
            elif WORD.match(token):
                ranks.append(MISS)
        return np.minimum(np.array(ranks, np.int64), MISS)

    def odds(self, before: list[str]) -> NDArray[np.float64]:
        """Return the next token's unnormalised probabilities, in the order of first appearance."""
        odds: NDArray[np.float64] = self._unigrams.copy()
        scale = 1.0  # the sum of the odds; tracking it saves rescaling them all for each order
        for length, (keys, counts) in enumerate(self._orders[1:], 1):
            if (context := self._find(before[-length:])) is None:
                break
            first, end = np.searchsorted(keys, [context * self._size, (context + 1) * self._size])
            if not (seen := counts[first:end]).any():
                break
            scale /= DISCOUNT * np.count_nonzero(seen)
            odds[keys[first:end] % self._size] += scale * np.maximum(seen - DISCOUNT, 0)
            scale *= seen.sum()
        return odds

    def _find(self, tokens: list[str]) -> int | None:
        number = 0
        for token, (keys, _) in zip(tokens, self._orders, strict=False):
            if token not in self._numbers:
                return None
            key = number * self._size + self._numbers[token]
            number = int(keys.searchsorted(key))
            if number == len(keys) or keys[number] != key:
                return None
        return number
