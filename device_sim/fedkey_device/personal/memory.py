"""The personal memory: how a person's history shifts the chances of their next word.

A place is a position between two words. Each place in the history votes for the word that followed
it. A vote weighs more if its place is recent, and if it resembles the cursor's (`neighbours.py`).
Each word also has a habit: a count of its uses, in which the recent ones weigh most. A word is
boosted as far as its habit exceeds what its frequency in public text would explain:

    boost = (1 + habit / (HABIT_SPAN × frequency + HABIT_DOUBT)) ^ HABIT_POWER
    extra = VOTE_SHARE × votes / (all votes + VOTE_DOUBT) + HABIT_SHARE × habit
    chance ∝ boost × (the network's chance + extra)

The two DOUBT constants are additive smoothing, so that little evidence has little effect.

A word that the person has never typed has no extra and a boost of 1. So the memory raises nothing
but their own words, and the shortlist holds for all others.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fedkey_device.decoder.search.vocabulary import frequencies_by_rank
from fedkey_device.personal.neighbours import Neighbours
from fedkey_device.personal.word_counts import WordCounts
from fedkey_models.format.layout import Floats, Ints
from fedkey_models.inference.lexicon import Lexicon
from fedkey_models.inference.memo import Memo
from fedkey_models.inference.network import Reading
from fedkey_models.text import Unit

SHARPNESS = 19.0  # A place's vote weighs exp(SHARPNESS × (cosine - 1)).
VOTE_HALF_LIFE = 10_000.0  # in places
VOTE_SHARE, VOTE_DOUBT = 0.21, 0.16
HABIT_FADING = 50.0  # A use that is n places old counts 1 / (1 + n / HABIT_FADING).
HABIT_SPAN, HABIT_DOUBT, HABIT_POWER, HABIT_SHARE = 480.0, 0.022, 0.45, 0.0002

BOOSTS = Memo[tuple[Ints, Floats, Floats]]()


class Leaning(NamedTuple):
    """How the memory shifts the chances of the next word.

    A listed word's chance is its `scale` × the network's chance + its `extra`.
    """

    scale: Floats
    extra: Floats
    own: Floats  # the chance of each of the person's own words

    @classmethod
    def neutral(cls, lexicon: Lexicon) -> "Leaning":
        size = len(lexicon.words)
        return cls(np.ones(size, np.float32), np.zeros(size, np.float32), np.zeros(0, np.float32))


class Memory:
    """One state of a history. Make a new memory when the counts or the neighbours have changed."""

    def __init__(self, lexicon: Lexicon, counts: WordCounts, neighbours: Neighbours) -> None:
        self._lexicon, self._counts, self._neighbours = lexicon, counts, neighbours
        weights = 1 / (1 + _ages(counts.length) / HABIT_FADING)
        self._habits = np.bincount(counts.history, weights, len(counts.totals)).astype(np.float32)

    def leaning(self, units: Sequence[Unit], reading: Reading, of_tokens: Floats) -> Leaning:
        """Return the leaning after a message's units, given the network's chance of each token."""
        lexicon, listed = self._lexicon, len(self._lexicon.words)
        used, boost, extra = BOOSTS.answer(
            lambda: (
                self._identity,
                self._neighbours.output(reading),
                *(unit.text for unit in units),
            ),
            lambda: self._boosts(units, reading),
        )
        # Words of several tokens have too little of the network's chance to matter to the total.
        chances = of_tokens[lexicon.firsts[used]] * (lexicon.lengths[used] == 1)
        total = 1 + float((boost[: len(used)] - 1) @ chances + extra.sum())
        found = Leaning(
            np.full(listed, 1 / total, np.float32),
            np.zeros(listed, np.float32),
            extra[len(used) :] / total,
        )
        found.scale[used] = boost[: len(used)] / total
        found.extra[used] = extra[: len(used)] / total
        return found

    @cached_property
    def _identity(self) -> int:
        """A hash that is the same for memories of one history, with the same keys."""
        counts = self._counts
        return hash((self._neighbours.name, counts.history.tobytes(), *counts.own.words))

    def _boosts(self, units: Sequence[Unit], reading: Reading) -> tuple[Ints, Floats, Floats]:
        """Return the listed words that the person has used, and the boosts and the extras.

        The last two arrays have an entry for each of those words, and then for each own word.
        """
        lexicon, counts, listed = self._lexicon, self._counts, len(self._lexicon.words)
        habits = self._habits.copy()
        for number in (n for unit in units if (n := counts.number(unit.text)) >= 0):
            habits[number] += 1
        used = np.flatnonzero(habits[:listed] > 0)
        words, votes = np.concatenate([used, counts.own_numbers]), self._votes(reading)
        expected = np.full(len(words), HABIT_DOUBT, np.float32)
        expected[: len(used)] += HABIT_SPAN * frequencies_by_rank(lexicon.ranks[used])
        boost = np.exp(HABIT_POWER * np.log(1 + habits[words] / expected))  # quicker than a power
        share = VOTE_SHARE / (float(votes.sum()) + VOTE_DOUBT)
        extra = boost * (share * votes[words] + HABIT_SHARE * habits[words])
        return used, boost, extra

    def _votes(self, reading: Reading) -> Floats:
        """Return the weight of the votes for each number of the history."""
        cosines, history = self._neighbours.cosines(reading), self._counts.history
        fading = _ages(len(cosines)) * np.float32(np.log(2) / VOTE_HALF_LIFE)
        weights = np.exp(SHARPNESS * (cosines - 1) - fading)
        followers = history[len(history) - len(weights) :]
        return np.bincount(followers, weights, len(self._habits)).astype(np.float32)


def _ages(places: int) -> Floats:
    return np.arange(places - 1, -1, -1, dtype=np.float32)
