"""The likeliest words at one place in a text, given the letters typed there so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkey_device.personal.word_counts import Leaning, WordCounts
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Task
from fedkey_models.inference.network import Network, Reading
from fedkey_models.languages import Language
from fedkey_models.scoring import SHOWN
from fedkey_models.text import Unit
from fedkey_models.text.typos import VOWEL, slips
from fedkey_models.text.word_index import WordIndex

CORRECTED_LENGTHS = range(2, 25)
COMPLETED_DESPITE_A_SLIP_FROM = 4  # letters
UNFINISHED = 0.2  # a slip in a word that is yet to be finished, against one in a whole word
SURE = 0.85  # a correction's share of the chances, to be applied on space
# A word that no list holds may still be meant. Its chance falls with each of its first letters.
UNLISTED_WORD, UNLISTED_LETTER, UNLISTED_LETTERS = 0.01, 0.1, 7


class Place(NamedTuple):
    reading: Reading
    leaning: Leaning


class Word(NamedTuple):
    score: float
    spelling: str


@dataclass(frozen=True)
class Predictor:
    bundle: Bundle
    network: Network
    word_counts: WordCounts
    trust: float = 0.0
    offensive: bool = False
    forgotten: Callable[[str], bool] | None = None

    @classmethod
    def of(cls, bundle: Bundle) -> "Predictor":
        """Return a predictor that has no personal model."""
        return cls(bundle, bundle.network(Task.WORD), WordCounts(bundle.lexicon))

    def place(self, context: Sequence[Unit], reading: Reading | None = None) -> Place:
        reading = reading or self._read(tuple(self.bundle.tokenizer.encode_units(context)))
        return Place(reading, self.word_counts.leaning(context, self.trust))

    def words(self, place: Place, typed: str) -> list[str]:
        """Return next words, or completions and corrections. `typed` is in lower case."""
        meant = _meant(typed, self.bundle.lexicon.alphabet, self.bundle.language)
        fits = [_fits(index, typed, meant, whole=False) for index in self._indexes]
        return [word.spelling for word in self._best(place, *fits)]

    def correction(self, place: Place, typed: str) -> str | None:
        """Return the correction of a finished word, if it is misspelt and one candidate is sure."""
        if self.is_spelt_right(typed) or not self.bundle.has_dictionary:
            return None
        meant = _meant(typed, self.bundle.lexicon.alphabet, self.bundle.language)
        fits = [_fits(index, typed, meant, whole=True) for index in self._indexes]
        if not (found := self._best(place, *fits)):
            return None
        unlisted = UNLISTED_WORD * UNLISTED_LETTER ** min(len(typed), UNLISTED_LETTERS)
        total = unlisted + sum(word.score for word in found)
        return found[0].spelling if found[0].score >= SURE * total else None

    def is_spelt_right(self, word: str) -> bool:
        stem = self.bundle.language.stem(word)
        listed = any(w in index.numbers for index in self._indexes for w in (word, stem))
        return listed or self.bundle.language.is_offensive(word) or self.bundle.in_dictionary(stem)

    def may_offer(self, word: str) -> bool:
        """Return whether a word in lower case, or a bare emoji, may be suggested."""
        rude = not self.offensive and self.bundle.language.is_offensive(word)
        return not (rude or (self.forgotten and self.forgotten(word)))

    @property
    def _indexes(self) -> tuple[WordIndex, WordIndex]:
        return self.bundle.lexicon, self.word_counts.own

    @cached_property
    def _read(self) -> Callable[[tuple[int, ...]], Reading]:
        """Cache the model's last reading, as all the letters of a word have the same context."""
        return lru_cache(maxsize=1)(self.network.read_one)

    @cached_property
    def _allowed(self) -> NDArray[np.bool_]:
        lexicon = self.bundle.lexicon
        allowed: NDArray[np.bool_] = lexicon.is_polite | self.offensive
        if self.forgotten:
            allowed &= [not self.forgotten(word) for word in lexicon.words]
        return allowed

    def _best(self, place: Place, known: Floats, own: Floats) -> list[Word]:
        lexicon, leaning = self.bundle.lexicon, place.leaning
        among = np.flatnonzero((known > 0) & self._allowed)
        scale, extra = known[among] * leaning.model, known[among] * leaning.known[among]
        choices = lexicon.likeliest(self.network, place.reading, among, SHOWN, scale, extra)
        found = [Word(score, lexicon.spellings[word]) for score, word in choices]
        scores, enough = own * leaning.own, len(found) + SHOWN
        floor = found[-1].score if len(found) == SHOWN else 0
        leading = np.flatnonzero(scores > floor)
        for n in leading[np.argsort(-scores[leading], kind="stable")]:
            if len(found) < enough and self.may_offer(word := self.word_counts.own.words[n]):
                found.append(Word(float(scores[n]), self.word_counts.spellings[word]))
        return sorted(found, key=lambda word: -word.score)[:SHOWN]


@lru_cache(maxsize=1)  # the strip and the correction ask in turn
def _meant(typed: str, alphabet: str, language: Language) -> dict[str, float]:
    """Map each string that one slip turns into these letters to the likeliest slip's chance."""
    if len(typed) not in CORRECTED_LENGTHS or typed.isdigit():
        return {}
    return dict(sorted(slips(typed, alphabet, language), key=itemgetter(1)))


def _fits(index: WordIndex, typed: str, meant: dict[str, float], whole: bool) -> Floats:
    """Return, for each word, the chance of typing these letters if that word was meant."""
    fits = np.zeros(len(index.words), np.float32)
    if not index.words:
        return fits
    if not whole and len(typed) >= COMPLETED_DESPITE_A_SLIP_FROM:
        for beginning, chance in meant.items():  # a likelier slip comes later, and overwrites
            if chance >= VOWEL and (words := index.starting_with(beginning)).stop:
                fits[words] = chance * UNFINISHED
    for word in meant.keys() & index.numbers.keys():
        fits[index.numbers[word]] = max(meant[word], fits[index.numbers[word]])
    if not whole:
        fits[index.starting_with(typed)] = 1
    return fits
