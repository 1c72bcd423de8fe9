"""A person's history as numbers: how often they use each word, and how they spell their own."""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from fedkey_models.inference.lexicon import Lexicon
from fedkey_models.text import Kind, normalize, opens_sentence, skin_toned, split
from fedkey_models.text.word_index import WordIndex

USES_TO_LEARN = 2  # so that a one-off typo is never offered
# In one message, a unit counts at most USES_IN_A_MESSAGE times, and once more for every
# DISTINCT_PER_USE distinct units. Prose of any length stays below this, unlike "ha ha ha ...".
USES_IN_A_MESSAGE, DISTINCT_PER_USE = 8, 5


class WordCounts:
    """The counts, which are read from an array with one number for each unit of the history.

    Words of the lexicon have the lexicon's numbers. The next number marks the end of a message,
    or a repeat that does not count. Higher numbers stand for all other units.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._end = lexicon, len(lexicon.words)
        self._others: dict[str, int] = {}
        self._emoji: set[str] = set()
        self.spellings: dict[str, str] = {}  # how the person types their own words and emoji
        self.history = np.zeros(0, np.int32)
        self.sizes = np.zeros(0, np.int64)  # how many numbers each message has in the history
        self.update([])

    def update(self, messages: Sequence[str], kept: int = 0) -> None:
        """Keep only the newest `kept` messages, and add these, which come oldest first."""
        gone = max(0, len(self.sizes) - kept)
        numbers, sizes = array("i"), array("q")
        for encoded in map(self._encode, messages):
            numbers.extend(encoded)
            sizes.append(len(encoded))
        self.history = np.concatenate([self.history[self.sizes[:gone].sum() :], numbers])
        self.sizes = np.concatenate([self.sizes[gone:], sizes])
        self.totals = np.bincount(self.history, minlength=self._end + 1 + len(self._others))
        self.emoji = Counter({emoji: self.uses(emoji) for emoji in self._emoji})
        self.choose_own(lambda word: self.uses(word) >= USES_TO_LEARN)

    def choose_own(self, is_own: Callable[[str], bool]) -> None:
        """Choose which of the history's unlisted words are the person's own."""
        words = self.spellings.keys() - self._emoji
        self.own = WordIndex(word for word in words if self.uses(word) and is_own(word))
        self.own_numbers = np.array([self._others[word] for word in self.own.words], np.int64)

    @property
    def length(self) -> int:
        """The number of units in the history, with one for the end of each message."""
        return len(self.history)

    @property
    def is_empty(self) -> bool:
        return not len(self.sizes)

    def uses(self, word: str) -> int:
        number = self.number(word)
        return int(self.totals[number]) if number >= 0 else 0

    def number(self, text: str) -> int:
        """Return a unit's number, or -1 if it is neither listed nor has been in the history."""
        return self._lexicon.numbers.get(text, self._others.get(text, -1))

    def _encode(self, text: str) -> list[int]:
        units, plain = split(text), normalize(text)
        for n, unit in enumerate(units):
            if unit.text in self._lexicon.numbers:
                continue
            self._others.setdefault(unit.text, self._end + 1 + len(self._others))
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
        return [*self._limit_repeats([self.number(unit.text) for unit in units]), self._end]

    def _limit_repeats(self, numbers: list[int]) -> list[int]:
        """Blank out a message's surplus repeats, or one paste would fill every strip."""
        distinct = len(set(numbers))
        limit = USES_IN_A_MESSAGE + distinct // DISTINCT_PER_USE
        if len(numbers) - distinct < limit:  # as in nearly every message, so an opening stays quick
            return numbers
        counted, uses = [], Counter[int]()
        for number in numbers:
            uses[number] += 1
            counted.append(number if uses[number] <= limit else self._end)
        return counted
