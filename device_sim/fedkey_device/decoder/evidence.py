"""What speaks for and against each reading of a typed word, and the verdict on it.

The verdict takes two steps, each with its own weights. A softmax ranks the readings that differ
from the typed word. A logistic regression then weighs the best of them against the word as typed.
"""

import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple


class Evidence(NamedTuple):
    """The features of one reading, or the weight of each feature. Logarithms are natural."""

    # Of any reading that a vocabulary holds.
    context: float = 0  # the logarithm of its chance at the cursor
    frequency: float = 0  # the logarithm of its frequency

    # Of a reading that differs from what was typed.
    slips: float = 0  # the cost of the slips that it takes
    slips_per_letter: float = 0
    first_word: float = 0  # no word comes before it, so that the context says little
    first_word_context: float = 0  # in that case, `context` minus `frequency`
    share: float = 0  # the logarithm of its share in the ranking; only the second step has it
    split: float = 0  # it is two words
    first_letter: float = 0  # it starts on another key
    same_sound: float = 0  # it sounds like the typed word, which is not listed
    name: float = 0  # it has a capital, and the typed word has none
    real_word: float = 0  # it changes the letters of a listed word
    real_word_slips: float = 0  # the cost of the slips, in that case
    marks: float = 0  # it only adds apostrophes or accents to a word that is not listed
    real_word_marks: float = 0  # it only adds them to a listed word
    marks_context: float = 0  # in that case, the logarithm of how much likelier it is here
    marks_frequency: float = 0  # and of how much commoner it is

    # Of the word as typed, if no vocabulary holds it.
    unlisted: float = 0
    in_dictionary: float = 0
    letters: float = 0  # the cost of its letters, by the letter model
    length: float = 0
    short: float = 0  # it has at most three letters, like many abbreviations
    opening_capital: float = 0  # it has a capital at the start of a sentence

    # Of the word as typed, listed or not.
    inner_capital: float = 0  # it has a capital inside a sentence
    slang: float = 0  # the pack lists it as slang
    foreign: float = 0  # it is a common word of another language
    after_foreign: float = 0  # the share of the last words that are
    after_unknown: float = 0  # the share of the last words that no list holds

    def score(self, weights: "Evidence") -> float:
        return float(sum(map(mul, self, weights)))


def best_other(readings: Sequence[Evidence], weights: Evidence) -> tuple[int, Evidence]:
    """Return the place of the best reading after the first, and its evidence with its share."""
    scores = [evidence.score(weights) for evidence in readings[1:]]
    top = max(scores)
    place = 1 + scores.index(top)
    share = -math.log(sum(math.exp(score - top) for score in scores))
    return place, readings[place]._replace(share=share)


class TapWeights(NamedTuple):
    ranking: Evidence
    replacing: Evidence

    def verdict(self, readings: Sequence[Evidence]) -> tuple[int, float]:
        """Return the place of the best correction, and the chance that it is what was meant.

        The first reading is the word as typed.
        """
        if len(readings) == 1:
            return 0, 0.0
        place, best = best_other(readings, self.ranking)
        log_odds = best.score(self.replacing) - readings[0].score(self.replacing)
        return place, (1 + math.tanh(log_odds / 2)) / 2
