"""The two questions that the decoder asks a language model, and a person's model's answers."""

import math
from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fedkey_device.decoder.search.vocabulary import Vocabulary, frequencies_by_rank
from fedkey_device.decoder.touch.keys import Keys
from fedkey_device.personal.memory import Leaning
from fedkey_models.inference.lexicon import MAX_STEPS as MAX_NEXT_WORD_STEPS
from fedkey_models.inference.lexicon import UNREAD_TOKEN, Continuations, Lexicon
from fedkey_models.text.word_index import WordIndex

MAX_STEPS = 3  # of the network for one question, which bounds the time of a keystroke


class LanguageModel(Hashable, Protocol):
    """A language model that has read the text before the word. Words are in lower case."""

    def chances(self, phrases: Sequence[str]) -> list[float]:
        """Return the chance that each word, or two words with a space between, comes next.

        The most promising come first, and the chances of later ones may be estimates.
        """

    def completions(self, beginning: str, count: int) -> dict[str, float]:
        """Return the likeliest words that begin so and may be offered, with their chances."""


class NoContext:
    """A language model that knows no context, and leaves all to the frequencies of words."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def chances(self, phrases: Sequence[str]) -> list[float]:
        numbers, frequencies = self._vocabulary.index.numbers, self._vocabulary.frequencies
        return [math.prod(frequencies[numbers[w]] for w in p.split(" ")) for p in phrases]

    def completions(self, beginning: str, count: int) -> dict[str, float]:
        return {}


def vocabulary_of(lexicon: Lexicon, keys: Keys) -> Vocabulary:
    """Return a bundle's word list, which shares its strings with the lexicon."""
    return Vocabulary(keys, lexicon, lexicon.spellings, frequencies_by_rank(lexicon.ranks))


class PersonalModel:
    """The network and the person's memory at one place. Keep it while a word is typed."""

    def __init__(
        self,
        model: Continuations,
        leaning: Leaning,
        lexicon: Lexicon,
        own: WordIndex,
        allowed: NDArray[np.bool_],
        may_offer: Callable[[str], bool],
        fleet_words: Callable[[int, float], dict[str, float]],
    ) -> None:
        """`allowed` holds the answer of `may_offer` for each word of the lexicon.

        `fleet_words` gives at most so many of the fleet's words whose chances are above a floor.
        """
        self._model, self._leaning, self._fleet_words = model, leaning, fleet_words
        self._lexicon, self._own, self._allowed, self._may_offer = lexicon, own, allowed, may_offer

    def chances(self, phrases: Sequence[str]) -> list[float]:
        listed = self._lexicon.numbers
        # Steps are counted even if they are remembered, so that earlier questions change no answer.
        steps: set[tuple[int, ...]] = {()}
        chances = []
        for phrase in phrases:
            words = phrase.split(" ")
            if not all(map(listed.__contains__, words)):
                chances.append(self._own_chance(phrase))
                continue
            tokens = tuple(chain.from_iterable(map(self._lexicon.tokens_of, words)))
            factors = []
            for n, token in enumerate(tokens):
                if len(steps) <= MAX_STEPS:
                    steps.add(tokens[:n])
                is_read = tokens[:n] in steps
                factors.append(
                    self._model.chances(tokens[:n]).item(token) if is_read else UNREAD_TOKEN
                )
            # The memory has a say in the first word only.
            size = self._lexicon.lengths.item(first := listed[words[0]])
            chance = self._leaning.scale.item(first) * math.prod(factors[:size])
            chances.append((chance + self._leaning.extra.item(first)) * math.prod(factors[size:]))
        return chances

    def completions(self, beginning: str, count: int) -> dict[str, float]:
        lexicon, leaning, own = self._lexicon, self._leaning, self._own
        # With no letters typed there is no search of the trie, which leaves time for more steps.
        steps = MAX_STEPS + 1 if beginning else MAX_NEXT_WORD_STEPS
        choices = lexicon.likeliest(
            self._model, self._allowed, count, leaning.scale, leaning.extra, steps, beginning
        )
        found = {lexicon.words[choice.word]: choice.score for choice in choices}
        span = own.starting_with(beginning)
        for number in (span.start + (-leaning.own[span]).argsort(kind="stable")[:count]).tolist():
            if self._may_offer(own.words[number]):
                found[own.words[number]] = float(leaning.own[number])
        if not beginning:
            floor = choices[-1].score if len(choices) == count else 0
            for word, chance in self._fleet_words(count, floor).items():
                if self._may_offer(word):
                    found[word] = chance + self._own_chance(word)
        return dict(sorted(found.items(), key=lambda item: -item[1])[:count])

    def is_outranked(self, word: str, count: int) -> bool:
        """Return True only if a listed word cannot be among so many `completions` of no letters.

        This is far quicker than the search, because it looks only at common words of one token.
        """
        lexicon, leaning = self._lexicon, self._leaning
        if (number := lexicon.numbers.get(word)) is None:
            return False
        words = np.append(lexicon.common_of_one_token, number)
        scores = self._model.chances(()).take(lexicon.firsts.take(words))
        scores = scores * leaning.scale.take(words) + leaning.extra.take(words)
        return bool(np.count_nonzero(self._allowed[words[scores > scores[-1]]]) >= count)

    def _own_chance(self, word: str) -> float:
        if (number := self._own.numbers.get(word)) is not None:
            return float(self._leaning.own[number])
        return 0.0
