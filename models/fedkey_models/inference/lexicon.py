"""The words that may be suggested, and the search for the likeliest of them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkey_models.format.layout import Floats, Ints
from fedkey_models.inference.network import Network, Reading, softmax
from fedkey_models.languages import Language
from fedkey_models.text.redaction import looks_secret
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.text.word_index import WordIndex

MAX_STEPS = 6  # how often one search may run the model, which bounds the time of a keystroke
MAX_REMEMBERED = 12  # readings; each holds a number for every token
UNREAD_TOKEN = 0.003  # the probability assumed for each token that the search did not reach
_NO_LOGITS = np.zeros((1, 0), np.float32)  # reading on needs only the state
COMMONEST = 1000  # words


class Choice(NamedTuple):
    score: float
    word: int


class Continuations:
    """The chances of the next token after one reading and the first tokens of any word."""

    def __init__(self, network: Network, reading: Reading) -> None:
        self._network, self._start = network, reading
        self._known: dict[tuple[int, ...], tuple[Reading, Floats]] = {}

    def chances(self, tokens: tuple[int, ...]) -> Floats:
        if len(self._known) > MAX_REMEMBERED:
            self._known.clear()
        return self._after(tokens)[1]

    def _after(self, tokens: tuple[int, ...]) -> tuple[Reading, Floats]:
        if tokens not in self._known:
            reading = self._start
            if tokens:
                reading = self._network.read_on(tokens[-1], self._after(tokens[:-1])[0])
            self._known[tokens] = Reading(_NO_LOGITS, reading.state), softmax(reading.logits[0])
        return self._known[tokens]


class Lexicon(WordIndex):
    """A bundle's word list. Words are numbered in the alphabetical order of their lower case."""

    def __init__(self, spellings: list[str], tokenizer: Tokenizer, language: Language) -> None:
        """`spellings` lists each word as it is usually written, the commonest word first."""
        self.language = language
        plain = (s for s in spellings if s.isalpha() or not looks_secret(s))
        # A word in lower case is its own key, as a second string for each would cost memory.
        usual = {s if s.islower() else s.lower(): s for s in plain}
        super().__init__(usual)
        self.spellings = [usual[word] for word in self.words]
        ranks = {spelling.lower(): rank for rank, spelling in enumerate(spellings)}
        self.ranks = np.array([ranks[word] for word in self.words], np.int32)
        flat, self.lengths = tokenizer.encode_words(self.words)
        self._tokens = flat.astype(np.min_scalar_type(tokenizer.size))  # of all words, end to end
        self._starts = (self.lengths.cumsum() - self.lengths).astype(np.int32)
        self.firsts = self._tokens.take(self._starts, mode="clip").astype(np.int64)
        self._of_one_token = np.flatnonzero(self.lengths == 1)
        self.is_polite = ~np.array([language.is_offensive(word) for word in self.words], bool)
        # For each token: whether it is a polite word, and whether it begins a longer one.
        tokens, short = np.arange(tokenizer.size), self.lengths == 1
        self.is_word = np.isin(tokens, self.firsts[self.is_polite & short])
        self.begins_word = np.isin(tokens, self.firsts[self.is_polite & ~short])

    @cached_property
    def common_of_one_token(self) -> Ints:
        """The numbers of the commonest words, as far as they have one token."""
        return np.flatnonzero((self.lengths == 1) & (self.ranks < COMMONEST))

    def tokens_of(self, word: str) -> list[int]:
        number = self.numbers[word]
        start = self._starts.item(number)
        tokens: list[int] = self._tokens[start : start + self.lengths.item(number)].tolist()
        return tokens

    def likeliest(
        self,
        model: Continuations,
        allowed: NDArray[np.bool_],
        wanted: int,
        scale: Floats | float = 1.0,
        extra: Floats | float = 0.0,
        steps: int = MAX_STEPS,
        beginning: str = "",
    ) -> list[Choice]:
        """Return the best allowed words that begin so, by `scale` × the model's chance + `extra`.

        The arrays have an entry for each word of the lexicon. This is a best-first search. A word
        is never likelier than its first tokens, so the model reads further only into the words that
        are in the lead, and at most `steps` times.
        """
        span = self.starting_with(beginning)
        scale, extra = (it if isinstance(it, float) else it[span] for it in (scale, extra))
        chance = model.chances(()).take(self.firsts[span], mode="clip")  # the quickest mode
        chance *= scale
        score = chance + extra
        first, last = self._of_one_token.searchsorted((span.start, span.stop))
        ones = self._of_one_token[first:last]
        whole = score.take(ones - span.start) * allowed.take(ones)
        floor = np.partition(whole, -wanted)[-wanted] if len(whole) >= wanted else 0
        kept = ((score >= floor) & allowed[span]).nonzero()[0]
        among = span.start + kept
        chance, lengths = chance[kept], self.lengths[among]
        extra = extra if isinstance(extra, float) else extra[kept]
        # For each word: how many of its tokens `chance` covers, and the step that gave the last.
        read, node = np.ones_like(among), np.zeros_like(among)
        tokens, starts, taken = self._tokens, self._starts[among], 0
        while True:
            score = chance + extra
            best = (-score).argsort(kind="stable")[:wanted]
            unread = best[read[best] < lengths[best]]
            if not len(unread):
                return [Choice(float(score[n]), int(among[n])) for n in best]
            if taken >= steps:
                chance, read = chance * UNREAD_TOKEN ** (lengths - read), lengths
                continue
            depth, before = read[unread[0]], node[unread[0]]
            begun = tuple(tokens[starts[unread[0]] :][:depth].tolist())
            group = (node == before) & (tokens[starts + read - 1] == begun[-1]) & (read < lengths)
            chance[group] *= model.chances(begun)[tokens[starts[group] + depth]]
            taken += 1
            read[group], node[group] = depth + 1, taken
