"""Score a bundle's suggestions against what was typed next, for the gate and the benchmark."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Ints, Task
from fedkey_models.inference.emoji_ranking import offered, ranked
from fedkey_models.inference.fleet_ranking import next_fleet_words
from fedkey_models.inference.lexicon import Continuations, Lexicon
from fedkey_models.inference.network import Network, Reading, softmax
from fedkey_models.text import Kind, normalize, split
from fedkey_models.text.tokenizer import FIRST_EMOJI, START, Tokenizer

SHOWN = 3
MISS = SHOWN  # the rank of whatever is not shown
# What the benchmark counts as a word. A match inside a URL or an emoticon counts as a miss.
WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_NOT_ASKED = -1, 0


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("’", "'"))


def word_ranks(
    bundle: Bundle, messages: Sequence[str], network: Network | None = None
) -> list[Ints]:
    """Return for each message the rank of each word among the suggestions shown before it."""
    network, lexicon = network or bundle.network(Task.WORD), bundle.lexicon
    fleet = bundle.fleet_lexicon
    asked_in = [
        _WordQuestions.of(message, lexicon, fleet, bundle.tokenizer) for message in messages
    ]
    ranks = [np.full(asked.total, MISS) for asked in asked_in]
    # Sets of tokens are rows of bits here, which are much quicker to count than booleans.
    is_word, begins_word = np.packbits(lexicon.is_word), np.packbits(lexicon.begins_word)
    for live, place, reading in network.read_all([asked.tokens for asked in asked_in]):
        questions = [asked_in[n].words.get(place, _NOT_ASKED) for n in live]
        numbers, words = np.array(questions).T
        own = reading.logits[np.arange(len(live)), lexicon.firsts[words]]
        rivals = np.packbits(reading.logits > own[:, None], axis=1)
        ahead = np.bitwise_count(rivals & is_word).sum(axis=1, dtype=np.uint32)
        for row in np.flatnonzero((numbers >= 0) & (ahead < SHOWN)).tolist():
            number, word = questions[row]
            if lexicon.lengths[word] == 1 and not (rivals[row] & begins_word).any():
                rank = ahead[row]
                if fleet.words:
                    chance = softmax(reading.logits[row])[lexicon.firsts[word]]
                    rank += len(next_fleet_words(fleet, network, reading.row(row), SHOWN, chance))
                ranks[live[row]][number] = min(rank, MISS)
            else:  # a word of several tokens may be among the best, so run the full search
                rank = _searched_rank(bundle, network, reading.row(row), lexicon.words[word])
                ranks[live[row]][number] = rank
        for row, n in enumerate(live if fleet.words else ()):
            if place in asked_in[n].fleet_words:
                number, text = asked_in[n].fleet_words[place]
                ranks[n][number] = _searched_rank(bundle, network, reading.row(row), text)
    return ranks


def _searched_rank(bundle: Bundle, network: Network, reading: Reading, word: str) -> int:
    lexicon = bundle.lexicon
    choices = lexicon.likeliest(Continuations(network, reading), lexicon.is_polite, SHOWN)
    found = {lexicon.words[choice.word]: choice.score for choice in choices}
    floor = min(found.values(), default=0)
    found |= next_fleet_words(bundle.fleet_lexicon, network, reading, SHOWN, floor)
    best = sorted(found, key=found.__getitem__, reverse=True)[:SHOWN]
    return best.index(word) if word in best else MISS


class _WordQuestions(NamedTuple):
    """The tokens to read of one message, and its words that could be suggested."""

    total: int  # of all its words
    tokens: list[int]
    # By the position of the token before the word: its index in the message and in the lexicon.
    words: dict[int, tuple[int, int]]
    fleet_words: dict[int, tuple[int, str]]  # likewise, but with the word itself

    @classmethod
    def of(
        cls, message: str, lexicon: Lexicon, fleet: Lexicon, tokenizer: Tokenizer
    ) -> "_WordQuestions":
        words, plain = words_of(message), normalize(message)
        tokens, asked, of_fleet, number = [START], {}, {}, 0
        for unit in split(message):
            in_step = unit.kind is Kind.WORD and words[number : number + 1] == [unit.text]
            known = lexicon.numbers.get(unit.text) if in_step else None
            if known is not None and lexicon.is_polite[known]:
                asked[len(tokens) - 1] = (number, known)
            elif in_step and unit.text in fleet.numbers:
                of_fleet[len(tokens) - 1] = (number, unit.text)
            number += 1 if in_step else len(words_of(plain[unit.start : unit.end]))
            tokens += tokenizer.encode_unit(unit)
        return cls(len(words), tokens[: max([-1, *asked, *of_fleet]) + 1], asked, of_fleet)


class EmojiGuesses(NamedTuple):
    """The emoji model's suggestions, with one row for each emoji that was typed."""

    typed: Ints  # the class typed, or -1 for an emoji that the model does not know
    guesses: Ints  # [question, SHOWN]
    logits: Floats

    @property
    def offered(self) -> NDArray[np.bool_]:
        return offered(self.logits)

    @property
    def ranks(self) -> Ints:
        hits = self.guesses == self.typed[:, None]
        return np.where(hits.any(axis=1), hits.argmax(axis=1), MISS)


def emoji_guesses(
    bundle: Bundle, messages: Sequence[str], first_only: bool = False, words_before: int = 0
) -> EmojiGuesses:
    """Return what the model would show in front of each emoji that was typed."""
    texts: list[list[int]] = []
    asked_in: dict[tuple[int, int], int] = {}
    for message in messages:
        tokens, words, end = [START], 0, 0
        for unit in split(message):
            encoded = bundle.tokenizer.encode_unit(unit)
            if unit.kind is Kind.EMOJI and words >= words_before:
                asked_in[len(texts), len(tokens) - 1] = encoded[0] - FIRST_EMOJI
                end = len(tokens)
            if unit.kind is Kind.EMOJI and first_only:
                break
            words += unit.kind is Kind.WORD
            tokens += encoded
        texts.append(tokens[:end])
    network = bundle.network(Task.EMOJI)
    rows = {question: row for row, question in enumerate(asked_in)}
    logits = np.zeros((len(rows), network.layout.outputs), np.float32)
    for live, place, reading in network.read_all(texts):
        for row, n in enumerate(live):
            if (n, place) in rows:
                logits[rows[n, place]] = reading.logits[row]
    typed = np.array(list(asked_in.values()), np.int64)
    return EmojiGuesses(typed, ranked(logits, bundle.emoji_prior, SHOWN), logits)


def needless_offers(bundle: Bundle, messages: Sequence[str]) -> tuple[int, int]:
    """Count how often emoji are offered in the messages that have none.

    Return the number of words and marks after which emoji are offered, and the number of all.
    """
    texts, ends = [], []
    for units in map(split, messages):
        if all(unit.kind is not Kind.EMOJI for unit in units):
            texts.append(bundle.tokenizer.encode_units(units))
            ends.append(set(bundle.tokenizer.edges(units)[1:]))
    offers = sum(
        bool(shown) and place in ends[n]
        for live, place, reading in bundle.network(Task.EMOJI).read_all(texts)
        for n, shown in zip(live, offered(reading.logits), strict=True)
    )
    return offers, sum(map(len, ends))


def hits(bundle: Bundle, task: Task, messages: Sequence[str]) -> NDArray[np.bool_]:
    """Return for each of the task's questions whether its answer was among the suggestions."""
    return task.spec.rank(bundle, [messages])[0] < MISS
