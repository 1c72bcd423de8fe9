"""The two questions that the decoder asks a language model, and the answers of a `Predictor`."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from fedkey_device.decoder.keys import Keys
from fedkey_device.decoder.vocabulary import Vocabulary, frequencies_by_rank
from fedkey_device.suggest.predictor import Place, Predictor
from fedkey_models.bundle import WORDS, Bundle
from fedkey_models.format.layout import Floats
from fedkey_models.inference.lexicon import UNREAD_TOKEN
from fedkey_models.inference.network import Reading, softmax

MAX_STEPS = 3  # of the network for one question, which bounds the time of a keystroke
MAX_REMEMBERED = 32  # readings; each holds two numbers for every token


class LanguageModel(Protocol):
    """A language model that has read the text before the word. Words are in lower case."""

    def chances(self, phrases: Sequence[str]) -> list[float]:
        """Return the chance that each word, or two words with a space between, comes next.

        The most promising come first, and the chances of later ones may be estimates.
        """

    def completions(self, beginning: str, count: int) -> dict[str, float]:
        """Return the likeliest words that begin so and may be offered, with their chances."""


def vocabulary_of(bundle: Bundle, keys: Keys) -> Vocabulary:
    """Return the bundle's word list, which shares its strings with the bundle's lexicon."""
    lexicon = bundle.lexicon
    ranks = np.zeros(len(lexicon.words))
    for rank, line in enumerate(bundle.files[WORDS].splitlines()):
        if (number := lexicon.numbers.get(line.decode(errors="replace").lower())) is not None:
            ranks[number] = rank
    return Vocabulary(keys, lexicon, lexicon.spellings, frequencies_by_rank(ranks))


class PredictorModel:
    """The network and the person's word counts at one place. Keep it while a word is typed."""

    def __init__(self, predictor: Predictor, place: Place) -> None:
        self._predictor, self._place = predictor, place
        self._start = place.reading, softmax(place.reading.logits[0])
        self._readings: dict[tuple[int, ...], tuple[Reading, Floats]] = {}

    def chances(self, phrases: Sequence[str]) -> list[float]:
        encode = self._predictor.bundle.tokenizer.encode_word
        listed = self._predictor.bundle.lexicon.numbers
        # Steps are counted even if they are remembered, so that earlier questions change no answer.
        steps: set[tuple[int, ...]] = {()}
        if len(self._readings) > MAX_REMEMBERED:
            self._readings.clear()
        chances = []
        for phrase in phrases:
            words = phrase.split(" ")
            if not all(word in listed for word in words):
                chances.append(self._personal(phrase))
                continue
            tokens = tuple(token for word in words for token in encode(word))
            factors = []
            for n, token in enumerate(tokens):
                if len(steps) <= MAX_STEPS:
                    steps.add(tokens[:n])
                is_read = tokens[:n] in steps
                factors.append(
                    float(self._after(tokens[:n])[1][token]) if is_read else UNREAD_TOKEN
                )
            chances.append(self._place.leaning.model * math.prod(factors) + self._personal(phrase))
        return chances

    def completions(self, beginning: str, count: int) -> dict[str, float]:
        predictor, leaning = self._predictor, self._place.leaning
        lexicon = predictor.bundle.lexicon
        span = lexicon.starting_with(beginning)
        among = span.start + np.flatnonzero(predictor._allowed[span])
        choices = lexicon.likeliest(
            predictor.network,
            self._place.reading,
            among,
            count,
            leaning.model,
            leaning.known[among],
            MAX_STEPS + 1,
        )
        found = {lexicon.words[choice.word]: choice.score for choice in choices}
        own, span = predictor.word_counts.own, predictor.word_counts.own.starting_with(beginning)
        for number in span.start + np.argsort(-leaning.own[span], kind="stable")[:count]:
            if predictor.may_offer(own.words[number]):
                found[own.words[number]] = float(leaning.own[number])
        return dict(sorted(found.items(), key=lambda item: -item[1])[:count])

    def _after(self, tokens: tuple[int, ...]) -> tuple[Reading, Floats]:
        if not tokens:
            return self._start
        if tokens not in self._readings:
            reading = self._predictor.network.read_on(tokens[-1], self._after(tokens[:-1])[0])
            self._readings[tokens] = reading, softmax(reading.logits[0])
        return self._readings[tokens]

    def _personal(self, word: str) -> float:
        if (number := self._predictor.bundle.lexicon.numbers.get(word)) is not None:
            return float(self._place.leaning.known[number])
        if (number := self._predictor.word_counts.own.numbers.get(word)) is not None:
            return float(self._place.leaning.own[number])
        return 0.0
