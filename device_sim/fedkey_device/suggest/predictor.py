"""Joins the decoder to one person's models: their network, memory, own words and aim."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from fedkey_device.decoder.decoder import Decoder
from fedkey_device.decoder.language_model import PersonalModel, vocabulary_of
from fedkey_device.decoder.pack import Pack
from fedkey_device.decoder.touch.touches import Offset, Touches
from fedkey_device.decoder.values import Context, Decoding, Rival
from fedkey_device.personal.memory import Leaning, Memory
from fedkey_device.personal.neighbours import Neighbours
from fedkey_device.personal.word_counts import USES_TO_LEARN, WordCounts
from fedkey_device.store.entries import Entries
from fedkey_device.suggest.reader import Reader
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.inference.fleet_ranking import next_fleet_words
from fedkey_models.inference.lexicon import Continuations, Lexicon
from fedkey_models.inference.network import Network, Reading
from fedkey_models.text import Kind, Unit, opens_sentence

ADDED_FREQUENCY = 1e-4  # the share of text that is assumed for a word added by hand
UNSEEN_UNITS = 20_000  # added to the history's length, so that a short one inflates no frequency
# A spelling is the person's own after this many uses, if they use the usual spelling less.
HABITUAL_USES = 5


@lru_cache(maxsize=2)
def _listed_decoder(lexicon: Lexicon) -> Decoder:
    pack = Pack.load(lexicon.language)
    return Decoder.of(pack, vocabulary_of(lexicon, pack.keys))


@dataclass(eq=False)
class Predictor:
    bundle: Bundle
    network: Network
    word_counts: WordCounts
    neighbours: Neighbours | None = None
    offensive: bool = False
    forgotten: Callable[[str], bool] | None = None
    entries: Entries = field(default_factory=Entries)
    offset: Offset = field(default_factory=Offset)

    def __post_init__(self) -> None:
        self.reader = Reader(self.network, self.bundle.tokenizer)
        self._numbers = self.bundle.lexicon.numbers
        self._earlier: tuple[str, ...] = ()
        self._decoder: Decoder | None = None
        self._messages: Sequence[str] = ()  # those that the memory has yet to read
        self._memory: Memory | None = None
        self._meant: dict[str, str | None] = {}  # for a spelling, the word that it is a typo of
        # All the letters of a word have one context, and a word's end asks for the one before.
        self._context = lru_cache(maxsize=3)(self._new_context)
        self._decoding = lru_cache(maxsize=2)(self._decode)

    @classmethod
    def of(cls, bundle: Bundle) -> "Predictor":
        """Return a predictor that has no personal model."""
        return cls(bundle, bundle.network(Task.WORD), WordCounts(bundle.lexicon))

    @property
    def decoder(self) -> Decoder:
        if self._decoder is None:
            counts = self.word_counts
            units = counts.length + UNSEEN_UNITS
            own = {word: counts.uses(word) / units for word in counts.own.words}
            spellings = {word: counts.spellings[word] for word in own}
            for spelling, share in self._given_words.items():
                word = spelling.lower()
                own[word], spellings[word] = max(share, own.get(word, 0)), spelling
            frequencies = {spellings[word]: share for word, share in own.items()}
            self._decoder = replace(self._bare_decoder.with_words(frequencies), offset=self.offset)
        return self._decoder

    def learn(
        self, messages: Sequence[str], is_insisted: Callable[[str], bool], kept: int = 0
    ) -> None:
        """Add messages to the newest `kept` of the history, and choose the person's own words."""
        given = {spelling.lower() for spelling in self._given_words}

        def is_own(word: str) -> bool:
            return word in given or is_insisted(word) or self._is_learnt(word)

        self.word_counts.update(messages, kept)
        self.word_counts.choose_own(is_own)
        self._messages, self._memory, self._decoder = [*self._messages, *messages], None, None
        self._context.cache_clear()
        self._decoding.cache_clear()

    def memory(self) -> Memory | None:
        """Return the memory of the history, after the network has read whatever is new in it."""
        if self.neighbours and not self._memory:
            self.neighbours.update(self._messages, self.word_counts.sizes)
            self._memory = Memory(self.bundle.lexicon, self.word_counts, self.neighbours)
            self._messages = ()
        return None if self.word_counts.is_empty else self._memory

    def prepare(self) -> None:
        """Read the context and index the own words now, to spare a message's first key that."""
        self.reader.read(())
        self._decoder = self.decoder

    def expect(self, readings: Sequence[Reading]) -> None:
        """Search the memory for several readings at once, whose contexts will be asked for next."""
        if self.neighbours and self.memory():
            self.neighbours.expect(readings)

    def continue_after(self, earlier: Sequence[str]) -> None:
        """Take these messages, oldest first, to come just before the one that is being typed."""
        if tuple(earlier) != self._earlier:
            self._earlier = tuple(earlier)
            self.reader.continue_after(earlier)
            self._context.cache_clear()
            self._decoding.cache_clear()

    def learn_touches(self, word: str, touches: Touches) -> None:
        """Move the offset towards the touches with which this word was typed."""
        self.offset = self.offset.after(self.decoder.pack.keys, word, touches)
        self._decoder = replace(self.decoder, offset=self.offset)
        self._decoding.cache_clear()

    def context(self, units: Sequence[Unit], opens: bool) -> Context:
        """Return the context after these units. `opens` tells whether a sentence begins there."""
        return self._context(tuple(Unit(unit.kind, unit.text, 0, 0) for unit in units), opens)

    def context_from(self, units: Sequence[Unit], reading: Reading) -> Context:
        """Return the context after units that the network has read already."""
        own, lexicon = self.word_counts.own, self.bundle.lexicon
        continuations = Continuations(self.network, reading)
        if memory := self.memory():
            leaning = memory.leaning(units, reading, continuations.chances(()))
        else:
            leaning = self._neutral
        model = PersonalModel(
            continuations,
            leaning,
            lexicon,
            own,
            self._allowed,
            self.may_offer,
            partial(next_fleet_words, self.bundle.fleet_lexicon, self.network, reading),
        )
        words = tuple(unit.text for unit in units if unit.kind is Kind.WORD)
        return Context(model, words, opens_sentence(units))

    def decode(self, typed: str, context: Context, touches: Touches = ()) -> Decoding:
        """Return next words, or else completions and corrections of the letters typed."""
        return self._decoding(typed, context, tuple(touches))

    def replacement(self, typed: str, context: Context) -> str | None:
        """Return the replacement that `decode` gives, without working out the strip."""
        return self._decode(typed, context, (), for_strip=False).replacement

    def revision(
        self, previous: str, word: str, context: Context, rival: Rival | None
    ) -> str | None:
        """Return a replacement for the previous word, given the word that follows it."""
        if rival and self.decoder.prefers(rival, word, context):
            found: str | None = rival.other
        else:
            found = self.decoder.revision(previous, word, context)
        return found if found and self.may_replace(previous, found) else None

    def may_replace(self, typed: str, replacement: str) -> bool:
        """Return False for an added word, except to give it its own capitals.

        A bundle without a dictionary cannot tell a rare word from a typo, so it replaces nothing.
        """
        added = self.entries.words.get(typed.lower(), replacement)
        return self.bundle.has_dictionary and added == replacement

    def is_spelt_right(self, word: str) -> bool:
        return self.decoder.is_spelt_right(word) or self.bundle.language.is_offensive(word)

    def may_offer(self, word: str) -> bool:
        """Return whether a word in lower case, or a bare emoji, may be suggested."""
        if (number := self._numbers.get(word)) is not None:
            return bool(self._allowed[number])
        rude = not self.offensive and self.bundle.language.is_offensive(word)
        return not (rude or (self.forgotten and self.forgotten(word)))

    @cached_property
    def emoji_reader(self) -> Reader:
        return Reader(self.bundle.network(Task.EMOJI), self.bundle.tokenizer)

    @cached_property
    def _neutral(self) -> Leaning:
        return Leaning.neutral(self.bundle.lexicon)

    @cached_property
    def _given_words(self) -> Mapping[str, float]:
        """The frequencies of the words that are known without having been typed here."""
        added = dict.fromkeys(self.entries.words.values(), ADDED_FREQUENCY)
        return {**self.bundle.fleet_words, **added}

    @cached_property
    def _bare_decoder(self) -> Decoder:
        """The decoder that knows only the bundle's word list and dictionary."""
        listed = _listed_decoder(self.bundle.lexicon)
        return replace(listed, in_dictionary=self.bundle.in_dictionary, may_offer=self.may_offer)

    @cached_property
    def _allowed(self) -> NDArray[np.bool_]:
        lexicon = self.bundle.lexicon
        allowed: NDArray[np.bool_] = lexicon.is_polite | self.offensive
        if self.forgotten:
            allowed &= [not self.forgotten(word) for word in lexicon.words]
        return allowed

    def _new_context(self, units: tuple[Unit, ...], opens: bool) -> Context:
        return self.context_from(units, self.reader.read(units))._replace(opens_sentence=opens)

    def _decode(
        self, typed: str, context: Context, touches: Touches, for_strip: bool = True
    ) -> Decoding:
        found = self.decoder.taps(typed, context, touches, for_strip)
        if found.replacement and not self.may_replace(typed, found.replacement):
            return found._replace(replacement=None)
        return found

    def _is_learnt(self, word: str) -> bool:
        """Return whether an unlisted word has been used often enough, and is not a typo."""
        uses, spelling = self.word_counts.uses(word), self.word_counts.spellings[word]
        if uses < USES_TO_LEARN or not self.bundle.has_dictionary:
            return uses >= USES_TO_LEARN
        if spelling not in self._meant:
            self._meant[spelling] = self._bare_decoder.meant_by(spelling)
        meant = self._meant[spelling]
        return meant is None or uses >= max(HABITUAL_USES, self.word_counts.uses(meant) + 1)
