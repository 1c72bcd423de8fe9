"""A person's n-gram counts: which words followed the last one, two and three words.

The counts are interpolated with the neural model, from the shortest context to the longest. Recent
text counts for more than old text.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fedkey_models.format.layout import Floats
from fedkey_models.inference.lexicon import Lexicon
from fedkey_models.text import Kind, Unit, normalize, opens_sentence, skin_toned, split
from fedkey_models.text.word_index import WordIndex

HALF_LIFE = 10_000  # a use counts half after this many more words and marks
USES_TO_LEARN = 2  # so that a one-off typo is never offered
ORDERS = 3
# A context defers to the shorter one as much as if it had been seen this often, plus so much for
# each different word that followed it (after Teh 2006, with the neural model at the bottom).
DEFERENCE, DEFERENCE_PER_WORD, DISCOUNT = 10.0, 8.0, 0.5
WORD_SHARE = 0.02  # the weight of the counts of single words, which ignore the context


class Leaning(NamedTuple):
    """A word's probability is `model` × the neural model's + its entry in `known` or `own`."""

    model: float
    known: Floats  # for each word of the lexicon
    own: Floats  # for each of the person's own words


class WordCounts:
    """The counts, which are read from an array with one number for each unit of the history.

    Words of the lexicon have the lexicon's numbers. The next number marks the start of a message,
    and higher numbers stand for all other units.
    """

    def __init__(self, lexicon: Lexicon, messages: Sequence[str] = ()) -> None:
        self._lexicon, self._start = lexicon, len(lexicon.words)
        self._others: dict[str, int] = {}
        self._encoded: dict[str, bytes] = {}  # 32-bit numbers
        self._emoji: set[str] = set()
        self.spellings: dict[str, str] = {}  # how the person types their own words and emoji
        self.update(messages)

    def update(self, messages: Sequence[str]) -> None:
        """Replace the history with these messages, which come oldest first."""
        old = self._encoded
        self._encoded = {
            text: old[text] if text in old else self._encode(text) for text in messages
        }
        start = self._encode("")
        parts = [start * ORDERS, *(self._encoded[text] for text in messages), start]
        self._history = np.frombuffer(b"".join(parts), np.int32)
        ages = np.arange(len(self._history), dtype=np.float32)[::-1]
        self._weights = np.exp2(-ages / HALF_LIFE)
        size = self._start + 1 + len(self._others)
        self._uses = np.bincount(self._history, minlength=size)
        shares = np.bincount(self._history, self._weights, size) / self._weights.sum()
        self._shares: Floats = shares.astype(np.float32)
        self.emoji = Counter({emoji: self.uses(emoji) for emoji in self._emoji})
        self.choose_own(lambda word: self.uses(word) >= USES_TO_LEARN)

    def choose_own(self, is_own: Callable[[str], bool]) -> None:
        """Choose which of the history's unlisted words are the person's own."""
        words = self.spellings.keys() - self._emoji
        self.own = WordIndex(word for word in words if self.uses(word) and is_own(word))
        self._own_numbers = np.array([self._others[word] for word in self.own.words], np.int64)

    @property
    def length(self) -> int:
        """The number of units in the history, with one for the start of each message."""
        return len(self._history)

    @property
    def is_empty(self) -> bool:
        return not self._encoded

    def uses(self, word: str) -> int:
        number = self._number(word)
        return int(self._uses[number]) if number >= 0 else 0

    def leaning(self, context: Sequence[Unit], trust: float) -> Leaning:
        """Return how the counts shift the probabilities of the word that follows the context.

        At a trust of 0, the counts do no more than keep the person's own words on offer.
        """
        model = 1 - WORD_SHARE * trust
        extra = self._shares * (WORD_SHARE * trust)
        extra[self._start :] = self._shares[self._start :] * (WORD_SHARE * max(1, trust))
        numbers = [self._start, *(self._number(unit.text) for unit in context[-ORDERS:])]
        places = np.flatnonzero(self._history[:-1] == numbers[-1]) + 1
        for order in range(1, min(ORDERS, len(numbers)) + 1 if trust else 0):
            places = places[self._history[places - order] == numbers[-order]]
            if not len(places):
                break
            words, which = np.unique(self._history[places], return_inverse=True)
            counts = np.bincount(which, self._weights[places])
            deference = (DEFERENCE + DEFERENCE_PER_WORD * len(words)) / trust
            own = np.maximum(counts - DISCOUNT, 0) / (counts.sum() + deference)
            deferred = 1 - float(own.sum())
            model *= deferred
            extra *= deferred
            extra[words] += own
        return Leaning(model, extra[: self._start], extra[self._own_numbers])

    def _number(self, text: str) -> int:
        return self._lexicon.numbers.get(text, self._others.get(text, -1))

    def _encode(self, text: str) -> bytes:
        units, plain = split(text), normalize(text)
        for n, unit in enumerate(units):
            if unit.text in self._lexicon.numbers:
                continue
            self._others.setdefault(unit.text, self._start + 1 + len(self._others))
            typed = plain[unit.start : unit.end]
            if unit.kind is Kind.EMOJI:
                self._emoji.add(unit.text)
                self.spellings.pop(unit.text, None)
                if form := skin_toned(typed):
                    self.spellings[unit.text] = form
            elif unit.kind is Kind.WORD and not unit.text.isdigit():
                # A capital marks a name only within a sentence, and not in an all-caps word.
                earlier = self.spellings.get(unit.text, typed)
                telling = not (opens_sentence(units[:n]) or typed.isupper())
                self.spellings[unit.text] = typed if telling else earlier
        numbers = [self._start, *(self._number(unit.text) for unit in units)]
        return np.array(numbers, np.int32).tobytes()
