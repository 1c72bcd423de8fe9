"""The keyboard engine that an app embeds: it suggests, stores typed text and learns from it."""

from enum import Enum
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors import SafetensorError

from fedkey_device.personal.following import followed
from fedkey_device.personal.mask import train_mask
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_device.personal.model import Personal, release_of, vocabulary_of, weigh
from fedkey_device.personal.word_counts import WordCounts
from fedkey_device.store import Store
from fedkey_device.suggest.predictor import Predictor
from fedkey_device.suggest.strip import Suggestions, suggest
from fedkey_models.bundle import Bundle
from fedkey_models.text.redaction import Typed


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
    counts_trust: float


class Keyboard:
    """One person's keyboard, with its store in `folder` or in memory. Use it from one thread."""

    def __init__(
        self,
        folder: Path | None = None,
        bundle: Bundle | None = None,
        rule: MaskRule = MaskRule.SIGNED,
    ) -> None:
        self.store, self._rule = Store(folder), rule
        self.use(bundle or Bundle.load())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def suggest(self, text: str, field: Field = Field.TEXT) -> Suggestions:
        """Return the suggestions for the text before the cursor."""
        if field is Field.PASSWORD:
            return Suggestions([], [])
        if self._generation != self.store.generation:
            self.use(self.bundle)
        return suggest(self.predictor, text)

    def learn(self, *messages: Typed | str, field: Field = Field.TEXT) -> None:
        """Store finished messages. The word counts learn them at once, and the mask at `train`."""
        if field is Field.TEXT:
            self.store.add(messages)
            self.predictor.word_counts.update(self.store.texts())
            if (
                self.bundle.follows
                and followed(self.bundle, self.store).follows != self.bundle.follows
            ):
                self.use(self.bundle)

    def count(self, shown: int, picked: int, field: Field = Field.TEXT) -> None:
        """Add to the totals of suggestions shown and picked, which a round's secure sum reports."""
        if field is Field.TEXT:
            self.store.count(shown, picked)

    def train(self, seed: int | None = None) -> None:
        """Train a new mask, and choose how much weight the mask and the word counts get.

        This takes seconds, so call it when the device is idle.
        """
        self._train(seed)
        self._reload()

    def use(self, bundle: Bundle) -> None:
        """Switch to another bundle. The mask is kept, or retrained if the vocabulary differs."""
        self.bundle = followed(bundle, self.store)
        self._update_personal_model()
        self._reload()

    def learnt(self) -> Learnt:
        word_counts = self.predictor.word_counts
        words = sorted(word_counts.own.words, key=word_counts.uses, reverse=True)
        uses = {word_counts.spellings[word]: word_counts.uses(word) for word in words}
        return Learnt(len(self.store.texts()), uses, self.personal.strength, self.personal.trust)

    def forget(self, word: str) -> None:
        """Delete a word from the store and the models, and never learn or offer it again."""
        self.store.forget(word)
        self.use(self.bundle)

    def wipe(self) -> None:
        """Delete all typed text, and everything that was learnt from it."""
        self.store.wipe()
        self.use(self.bundle)

    def allow_offensive(self, allowed: bool) -> None:
        self.store.offensive = allowed
        self.use(self.bundle)

    def _stored(self) -> Personal | None:
        data = self.store.learnt("personal")
        try:
            return Personal.decode(data) if data else None
        except (SafetensorError, KeyError, TypeError, ValueError):  # format 1 had no checksum
            self.store.warn_of_damaged_model()
            return None

    def _train(self, seed: int | None) -> None:
        source = self.store.training_text()
        mask = train_mask(self.bundle, source.training, self._rule, np.random.default_rng(seed))
        personal = weigh(self.bundle, mask, source.training, source.held_back)
        self.store.keep_learnt("personal", personal.encode(), source)

    def _update_personal_model(self) -> None:
        """Bring the stored personal model up to date with the bundle in use."""
        personal = self._stored()
        if personal and personal.vocabulary != vocabulary_of(self.bundle):
            self._train(None)
        elif personal and personal.release != release_of(self.bundle):
            source = self.store.training_text()
            personal = weigh(self.bundle, personal.mask, source.training, source.held_back)
            self.store.keep_learnt("personal", personal.encode(), source, afresh=False)

    def _reload(self) -> None:
        """Load the personal model from the store, which another process may have changed."""
        self._generation = self.store.generation
        stored = self._stored()
        fits = stored and stored.release == release_of(self.bundle)
        self.personal = personal = stored if stored and fits else Personal()
        try:
            network = personal.network(self.bundle)
        except Exception:  # ONNX Runtime's errors have no narrower base class
            if personal.mask is None:
                raise
            self.store.warn_of_damaged_model()
            self.personal = Personal()
            network = self.personal.network(self.bundle)
        self.predictor = Predictor(
            self.bundle,
            network,
            WordCounts(self.bundle.lexicon, self.store.texts()),
            self.personal.trust,
            self.store.offensive,
            self.store.forgotten(),
        )
