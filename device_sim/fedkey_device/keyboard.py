"""The keyboard engine that an app embeds: it suggests, stores typed text and learns from it."""

import time
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import astuple
from enum import Enum
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors import SafetensorError

from fedkey_device.decoder.search.glide import GlidePoints
from fedkey_device.decoder.touch.touches import Offset, Touches
from fedkey_device.decoder.values import Rival
from fedkey_device.personal.conversations import Conversations
from fedkey_device.personal.following import followed
from fedkey_device.personal.mask import train_mask
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_device.personal.model import Personal, release_of, vocabulary_of, weigh
from fedkey_device.personal.neighbours import Neighbours
from fedkey_device.personal.word_counts import WordCounts
from fedkey_device.store import Store
from fedkey_device.store.database import Unwritable
from fedkey_device.store.entries import Entries
from fedkey_device.suggest.autocorrect import WordEnd, end_word
from fedkey_device.suggest.predictor import Predictor
from fedkey_device.suggest.strip import Suggestions, glided_words, suggest
from fedkey_models.bundle import Bundle
from fedkey_models.text import split
from fedkey_models.text.redaction import Typed

MAX_UNSAVED = 1000  # places; whatever the store has no keys for is read again at each opening


class Field(Enum):
    """The kind of text field, which decides what the keyboard may read and keep."""

    TEXT = "text"
    INCOGNITO = "incognito"  # suggestions are made, but nothing is stored, learnt or counted
    PASSWORD = "password"  # the text is not even read


class Learnt(NamedTuple):
    """A summary of what the keyboard has learnt about its person."""

    messages: int
    words: dict[str, int]  # how often the person used each word that the bundle lacks
    mask_strength: float  # 0 if there is no mask, or it predicted worse than none
    added: list[str]  # the words that the person added by hand
    shortcuts: dict[str, str]
    touch_offset: tuple[float, float]  # in key widths, to the right and downwards


class Keyboard:
    """One person's keyboard, with its store in `folder` or in memory. Use it from one thread.

    A `conversation` is any name for the chat or the app in which the person types. The last
    messages that were learnt under that name are the context of the next one.
    """

    def __init__(
        self,
        folder: Path | None = None,
        bundle: Bundle | None = None,
        rule: MaskRule = MaskRule.SIGNED,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.store, self._rule = Store(folder, clock), rule
        self._conversations, self._generation = Conversations(clock), self.store.generation
        self._neighbours: Neighbours | None = None
        self._is_on_disk = folder is not None
        self._aim_is_new = False  # whether the touch offset has moved since it was stored
        self.use(bundle or Bundle.load())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with closing(self.store):
            self._keep_offset()

    @property
    def word_endings(self) -> Collection[str]:
        """The endings that an apostrophe joins to a word, such as `'s`."""
        return self.predictor.decoder.pack.endings

    def suggest(
        self, text: str, field: Field = Field.TEXT, touches: Touches = (), conversation: str = ""
    ) -> Suggestions:
        """Return the suggestions for the text before the cursor.

        `touches` holds where the finger fell, or None, for each of the text's last characters.
        """
        if field is Field.PASSWORD:
            return Suggestions([], [])
        return suggest(self.predictor_for(field, conversation), text, touches)

    def glide(
        self, text: str, points: GlidePoints, field: Field = Field.TEXT, conversation: str = ""
    ) -> list[str]:
        """Return the words that a glide after this text may spell, best first."""
        if field is Field.PASSWORD:
            return []
        return glided_words(self.predictor_for(field, conversation), text, points)

    def end_word(
        self,
        text: str,
        field: Field,
        touches: Touches,
        settled: int,
        rival: Rival | None,
        conversation: str = "",
    ) -> WordEnd:
        """Return the corrections that a draft makes when the text's last word has ended.

        The word's touches teach the offset. `autocorrect.end_word` explains the arguments.
        """
        if field is Field.PASSWORD:
            return WordEnd([])
        ended = end_word(self.predictor_for(field, conversation), text, touches, settled, rival)
        if field is Field.TEXT and ended.touches:
            self.predictor.learn_touches(ended.word, ended.touches)
            self._aim_is_new = True
        return ended

    def learn(
        self,
        *messages: Typed | str,
        field: Field = Field.TEXT,
        insisted: Collection[str] = (),
        conversation: str = "",
        prepare: bool = True,
    ) -> None:
        """Store finished messages. The memory learns them at once, and the mask at `train`.

        `insisted` holds the words whose correction the person undid, in lower case. Without
        `prepare`, reading the new text is left to the next keystroke.
        """
        if field is not Field.TEXT:
            return
        self._catch_up()
        texts = self.store.add(messages)
        self._conversations.add(conversation, texts)
        if insisted:
            kept = {unit.text for text in texts for unit in split(text)}.intersection(insisted)
            self.store.insist(sorted(kept - self.bundle.lexicon.numbers.keys()))
        self._keep_offset()
        self._learn_new_text()
        # Many messages are read when they are needed, as `train` usually follows.
        if prepare and len(messages) == 1:
            self._remember()
            self.predictor_for(field, conversation).prepare()
        if self.bundle.follows and followed(self.bundle, self.store).follows != self.bundle.follows:
            self.use(self.bundle)

    def add_words(self, *words: str) -> None:
        """Add words, which are then offered and glided, and never corrected."""
        self._change(lambda entries: entries.with_words(words))

    def add_shortcut(self, shortcut: str, phrase: str) -> None:
        """Replace the shortcut with the phrase whenever it is typed as a word."""
        self._change(lambda entries: entries.with_shortcut(shortcut, phrase))

    def remove(self, *names: str) -> None:
        """Remove added words and shortcuts."""
        self._change(lambda entries: entries.without(names))

    def count(self, shown: int, picked: int, field: Field = Field.TEXT) -> None:
        """Add to the totals of suggestions shown and picked, which a round's secure sum reports."""
        if field is Field.TEXT:
            self.store.count(shown, picked)

    def train(self, seed: int | None = None) -> None:
        """Train a new mask, and choose its strength.

        This takes seconds, so call it when the device is idle.
        """
        self._train(seed, self._rule)
        self._reload()

    def use(self, bundle: Bundle) -> None:
        """Switch to another bundle. The mask is kept, or retrained for another first release."""
        self.bundle = followed(bundle, self.store)
        with suppress(Unwritable):  # on a full disk, the keyboard runs without its mask
            self._update_personal_model()
        self._reload()

    def learnt(self) -> Learnt:
        word_counts = self.predictor.word_counts
        words = sorted(word_counts.own.words, key=word_counts.uses, reverse=True)
        uses = {word_counts.spellings[word]: word_counts.uses(word) for word in words}
        entries, offset = self.predictor.entries, self.predictor.offset
        return Learnt(
            self.store.message_count(),
            uses,
            self.personal.strength,
            list(entries.words.values()),
            dict(entries.shortcuts),
            (offset.x, offset.y),
        )

    def forget(self, word: str) -> None:
        """Delete a word from the store and the models, and never learn or offer it again."""
        self.store.forget(word)
        self.use(self.bundle)

    def wipe(self) -> None:
        """Delete all typed text, all that was learnt from it, and added words and shortcuts."""
        self.store.wipe()
        self.use(self.bundle)

    def allow_offensive(self, allowed: bool) -> None:
        self.store.offensive = allowed
        self.use(self.bundle)

    def predictor_for(self, field: Field = Field.TEXT, conversation: str = "") -> Predictor:
        """Return the predictor, set to continue the conversation unless the field is private."""
        self._catch_up()
        earlier = self._conversations.earlier(conversation)
        self.predictor.continue_after(earlier if field is Field.TEXT else ())
        return self.predictor

    def _catch_up(self) -> None:
        """Load everything again if another process has changed the store."""
        if self._generation != self.store.generation:
            self.use(self.bundle)

    def _change(self, change: Callable[[Entries], Entries]) -> None:
        self._keep_offset()
        self.store.change_entries(change)
        self._reload()

    def _keep_offset(self) -> None:
        """Store the touch offset. A write is too slow for a keystroke, so it waits until now."""
        if self._aim_is_new:
            self.store.keep_touch_offset(astuple(self.predictor.offset), self._generation)
        self._aim_is_new = False

    def _stored(self) -> Personal | None:
        data = self.store.learnt("personal")
        try:
            return Personal.decode(data) if data else None
        except (SafetensorError, KeyError, TypeError, ValueError):  # format 1 had no checksum
            self.store.warn_of_damaged_model()
            return None

    def _train(self, seed: int | None, rule: MaskRule) -> None:
        source = self.store.training_text()
        mask = train_mask(self.bundle, source.training, rule, np.random.default_rng(seed))
        personal = weigh(self.bundle, mask, source.held_back)
        self.store.keep_learnt("personal", personal.encode(), source)

    def _update_personal_model(self) -> None:
        """Bring the stored personal model up to date with the bundle in use."""
        personal = self._stored()
        if personal and personal.vocabulary != vocabulary_of(self.bundle):
            is_pruned = personal.mask and not personal.mask.is_signed
            self._train(None, MaskRule.PRUNED if is_pruned else MaskRule.SIGNED)
        elif personal and personal.release != release_of(self.bundle):
            source = self.store.training_text()
            personal = weigh(self.bundle, personal.mask, source.held_back)
            self.store.keep_learnt("personal", personal.encode(), source, afresh=False)

    def _reload(self) -> None:
        """Load the personal model from the store, which another process may have changed."""
        self._keep_offset()
        if self._generation != self.store.generation:  # these may hold what was erased
            self._conversations.clear()
            self._neighbours = None
        self._generation = self.store.generation
        stored = self._stored()
        names = vocabulary_of(self.bundle), release_of(self.bundle)
        fits = stored and (stored.vocabulary, stored.release) == names
        self.personal = personal = stored if stored and fits else Personal()
        try:
            network = personal.network(self.bundle)
        except Exception:  # ONNX Runtime's errors have no narrower base class
            if personal.mask is None:
                raise
            self.store.warn_of_damaged_model()
            self.personal = Personal()
            network = self.personal.network(self.bundle)
        name = self.personal.first_name(self.bundle)
        # The network holds the masked weights now, so these copies would only take memory.
        self.personal = self.personal._replace(weights=b"", trained=b"")
        del stored, personal
        if not (self._neighbours and self._neighbours.name == name):
            self._neighbours = Neighbours(self.bundle.tokenizer, network.first, name)
            self._neighbours.restore(self.store.memory_keys())
        self.predictor = Predictor(
            self.bundle,
            network,
            WordCounts(self.bundle.lexicon),
            self._neighbours,
            self.store.offensive,
            self.store.forgotten(),
            self.store.entries(),
            Offset(*self.store.touch_offset()),
        )
        self._last_learnt = 0  # the number of a message in the store
        self._learn_new_text()
        self._remember()

    def _learn_new_text(self) -> None:
        """Give the predictor what any process has stored since it was last told."""
        kept, new = self.store.texts_after(self._last_learnt)
        self._last_learnt = max(new, default=self._last_learnt)
        self.predictor.learn(list(new.values()), self.store.insisted(), kept)

    def _remember(self) -> None:
        """Read new text into the memory now, to spare a keystroke that. Store it now and then."""
        self.predictor.memory()
        if self._is_on_disk and self._neighbours and self._neighbours.unsaved >= MAX_UNSAVED:
            sizes = self.predictor.word_counts.sizes
            count, since = self.store.young()
            parts = self._neighbours.encode(int(sizes[::-1][:count].sum()))
            with suppress(Unwritable):  # on a full disk, the next opening reads the text again
                self.store.keep_memory_keys(parts, since, self._generation)
