"""Units to token ids. A piece that ends in a space ends its word, so whole words decode exactly."""

from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, chain
from operator import eq

import numpy as np
from sentencepiece import SentencePieceProcessor

from fedkey_common.errors import InputError
from fedkey_models.format.layout import Ints
from fedkey_models.text import MAX_WORD_LENGTH, Kind, Unit, split

# Ids in the order that the vocabulary is built: <unk>, <s>, these two, then the emoji classes.
START = 1  # begins a message, and ends the one before it
GAP = 2
OTHER_EMOJI = 3
FIRST_EMOJI = 4
RESERVED_PIECES = ("<gap>", "<emoji>")


class Tokenizer:
    def __init__(self, model: bytes) -> None:
        self.model = model
        try:
            self._pieces = SentencePieceProcessor(model_proto=model)
        except RuntimeError:
            raise InputError("the tokenizer is not a SentencePiece model.") from None
        self.size: int = self._pieces.get_piece_size()
        self.emoji: list[str] = [
            self._pieces.id_to_piece(token)
            for token in range(FIRST_EMOJI, self.size)
            if self._pieces.is_control(token)
        ]
        self._emoji_ids = {emoji: FIRST_EMOJI + n for n, emoji in enumerate(self.emoji)}
        self.encode_word = lru_cache(maxsize=1 << 14)(self._encode_word)
        self._encode_run = lru_cache(maxsize=1 << 14)(self._split_and_encode)
        # Reserved and emoji pieces score 0, so they count as frequent; byte pieces as rare.
        self.frequency = np.exp(
            [
                -12.0 if self._pieces.is_byte(token) else self._pieces.get_score(token)
                for token in range(self.size)
            ]
        )

    def _encode_word(self, word: str) -> tuple[int, ...]:
        return tuple(self._pieces.encode(word))

    def encode_words(self, words: list[str]) -> tuple[Ints, Ints]:
        """All their tokens, and how many each word has."""
        tokens, lengths = array("q"), array("q")
        for encoded in map(self._pieces.encode, words):
            tokens.extend(encoded)
            lengths.append(len(encoded))
        return np.array(tokens), np.array(lengths)

    def encode_unit(self, unit: Unit) -> tuple[int, ...]:
        if unit.kind is Kind.GAP:
            return (GAP,)
        if unit.kind is Kind.EMOJI:
            return (self._emoji_ids.get(unit.text, OTHER_EMOJI),)
        return self.encode_word(unit.text)

    def encode_units(self, units: Iterable[Unit]) -> list[int]:
        return [START, *(token for unit in units for token in self.encode_unit(unit))]

    def edges(self, units: Iterable[Unit]) -> list[int]:
        """The place of the token before each unit, and of the last token."""
        return list(accumulate((len(self.encode_unit(unit)) for unit in units), initial=0))

    def encode(self, text: str) -> list[int]:
        """The start token, then the text's tokens."""
        # No unit spans a space, and most of what stands between spaces has been seen before.
        runs = text.split(" ")
        if max(map(len, runs)) <= MAX_WORD_LENGTH:
            tokens = [START, *chain.from_iterable(map(self._encode_run, runs))]
            if not any(map(eq, tokens, tokens[1:])):  # a repeated emoji or gap counts once
                return tokens
        return self.encode_units(split(text))

    def _split_and_encode(self, run: str) -> tuple[int, ...]:
        return tuple(self.encode_units(split(run))[1:])
