"""A bundle: a folder with a manifest, a vocabulary, and graphs and weights for each task."""

import hashlib
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_models.format.fleet_words import FLEET_WORDS, read_fleet_words, write_fleet_words
from fedkey_models.format.layout import Floats, Layout, Task, TaskLayout
from fedkey_models.format.manifest import (
    DICTIONARY,
    MANIFEST,
    TOKENIZER,
    WORDS,
    Guarantee,
    Manifest,
)
from fedkey_models.format.recipe import RARE
from fedkey_models.format.step_sizes import read_steps
from fedkey_models.format.weights import dequantize
from fedkey_models.inference.lexicon import Lexicon
from fedkey_models.inference.network import Network
from fedkey_models.inference.shortlist import LENGTHS, Shortlisted
from fedkey_models.languages import Language, pack_for
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.local import LocalTrainer
from fedkey_models.training.withholding import shared_weights

__all__ = [
    "BASE",
    "DICTIONARY",
    "MANIFEST",
    "TOKENIZER",
    "WORDS",
    "Bundle",
    "Guarantee",
    "Manifest",
    "digest",
]

BASE = Path(__file__).parent / "base"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True, eq=False)
class Bundle:
    """A manifest and the contents of its files. Models are built from them on first use."""

    manifest: Manifest
    files: dict[str, bytes]
    # How far one device follows each task's trained weights, from 0 to 1. It is never saved.
    follows: Mapping[Task, float] = field(default_factory=dict, kw_only=True)

    @classmethod
    def load(cls, folder: Path | str | None = None) -> "Bundle":
        """Return the bundle in `folder`, or the base bundle that ships in the package."""
        if folder is None:
            return _base()
        folder = Path(folder)
        if not (folder / MANIFEST).is_file():
            nested = folder / "model"
            hint = f" Did you mean {nested}?" if (nested / MANIFEST).is_file() else ""
            raise InputError(f"{folder}: not a bundle, as it has no {MANIFEST}.{hint}")
        try:
            manifest = Manifest.parse((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
            files = {name: (folder / name).read_bytes() for name in manifest.files}
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}.") from None
        for name, data in files.items():
            if digest(data) != manifest.files[name]:
                raise InputError(f"{folder / name}: damaged: its hash is not the manifest's.")
        return cls(manifest, files)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in (self.files | {MANIFEST: self.manifest.encode()}).items():
            write_atomically(folder / name, data)

    def with_files(self, files: dict[str, bytes]) -> "Bundle":
        # A file that the bundle already holds, under any name, is not hashed again.
        held = {id(data): self.manifest.files.get(name) for name, data in self.files.items()}
        hashes = {name: held.get(id(data)) or digest(data) for name, data in files.items()}
        return Bundle(self.manifest.with_files(hashes), self.files | files)

    def with_trained(self, task: Task, weights: bytes) -> "Bundle":
        """Return a copy with newly trained weights, which keeps those of the first release too."""
        first = {each.first_file: self.first_weights(each) for each in self._shortlisted_tasks}
        return self.with_files(first | {task.weights_file: weights})

    def with_shortlist(self, lengths: Mapping[Task, int | None]) -> "Bundle":
        """Return a copy whose manifest states these lengths. None leaves a length as it is."""
        stated = self.manifest.shortlist | {task: n for task, n in lengths.items() if n}
        return Bundle(replace(self.manifest, shortlist=stated), self.files)

    def descending_from(self, first: "Bundle") -> "Bundle":
        """Return this bundle with the weights of `first`, if it was trained from those.

        Releases of earlier programs do not carry the first release's weights. Rounds never change
        the step sizes, which are measured for each pretrained model, so these show the descent.
        """
        own, other = self.manifest.files, first.manifest.files
        missing = {
            task.first_file: first.first_weights(task)
            for task in self._shortlisted_tasks
            if task.first_file not in own
            and own[task.weights_file] != other[task.weights_file]
            and all(own[name] == other[name] for name in (TOKENIZER, task.steps_file))
        }
        return self.with_files(missing) if missing else self

    def with_fleet_words_of(self, other: "Bundle") -> "Bundle":
        """Return a copy that also has the other's accepted words, if both have one language."""
        if other.manifest.language != self.manifest.language:
            return self
        own = {word.lower() for word in self.fleet_words}
        more = {word: share for word, share in other.fleet_words.items() if word.lower() not in own}
        if not more:
            return self
        return self.with_files({FLEET_WORDS: write_fleet_words({**self.fleet_words, **more})})

    def following(self, follows: Mapping[Task, float]) -> "Bundle":
        """Return a copy whose networks follow each task's trained weights only this far."""
        return Bundle(self.manifest, self.files, follows=follows)

    @property
    def _shortlisted_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task in LENGTHS]

    def first_weights(self, task: Task) -> bytes:
        return self.files.get(task.first_file, self.files[task.weights_file])

    def first_release(self, task: Task) -> "Bundle":
        """Return this bundle as it was before the task's model was trained by any fleet."""
        if task.first_file not in self.files:
            return self
        return self.with_files({task.weights_file: self.files[task.first_file]})

    def follow(self, task: Task) -> float:
        """Return how far the task's network follows trained weights: 0 if the bundle has none."""
        hashes = self.manifest.files
        is_trained = hashes.get(task.first_file) not in (None, hashes[task.weights_file])
        return self.follows.get(task, 1.0) if is_trained else 0.0

    def claiming(self, privacy: Guarantee | None) -> "Bundle":
        """Return a copy whose manifest states this privacy guarantee."""
        return Bundle(replace(self.manifest, privacy=privacy), self.files)

    def plain(self) -> "Bundle":
        """Return a copy without the cached objects, which can be sent to another process."""
        return Bundle(self.manifest, self.files, follows=self.follows)

    @property
    def tasks(self) -> tuple[Task, ...]:
        """The tasks that the bundle has a model for. The first two are WORD and EMOJI."""
        return tuple(self.manifest.layouts)

    def layout(self, task: Task) -> TaskLayout:
        return self.manifest.layouts[task]

    def cifg(self, task: Task) -> Layout:
        """Return the task's layout, or raise InputError if its model is not a CIFG."""
        layout = self.layout(task)
        if not isinstance(layout, Layout):
            raise InputError(f"this needs a CIFG, but the bundle's {task} model is not one.")
        return layout

    @cached_property
    def emoji_prior(self) -> Floats:
        return np.array(self.manifest.emoji_prior, np.float32)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = _tokenizer(self.files[TOKENIZER])
        stated = self.manifest.vocabulary, len(self.emoji_prior)
        if (tokenizer.size, len(tokenizer.emoji)) != stated:
            raise InputError("the tokenizer does not have the size that its manifest states.")
        return tokenizer

    @property
    def language(self) -> Language:
        return pack_for(self.manifest.language)

    @cached_property
    def lexicon(self) -> Lexicon:
        return _lexicon(self.files[WORDS], self.tokenizer, self.language)

    @property
    def fleet_words(self) -> Mapping[str, float]:
        """Map each word that the operator has accepted from the fleet to its share of text."""
        return read_fleet_words(self.files.get(FLEET_WORDS, b""))

    @cached_property
    def fleet_lexicon(self) -> Lexicon:
        """The fleet's words, without those that the word list has."""
        new = [word for word in self.fleet_words if word.lower() not in self.lexicon.numbers]
        return Lexicon(new, self.tokenizer, self.language)

    def in_dictionary(self, word: str) -> bool:
        """Look the word up by a binary search of the file, which needs no memory for a set."""
        data, wanted = self.files[DICTIONARY], word.encode()

        def line_at(place: int) -> bytes:
            return data[data.rfind(b"\n", 0, place + 1) + 1 : data.find(b"\n", place + 1)]

        return line_at(bisect_left(range(len(data) - 1), wanted, key=line_at)) == wanted

    @property
    def has_dictionary(self) -> bool:
        return not self.files[DICTIONARY].isspace()

    def network(self, task: Task) -> Network:
        """Return the model as a keyboard runs it: trained weights act only on the shortlist."""
        layout, graph = self.layout(task), self.files[task.inference_graph]
        first = _network(layout, graph, self.first_weights(task))
        if not self.follow(task):
            return first
        return self.shortlisted(first, _network(layout, graph, self.files[task.weights_file]))

    def shortlisted(self, first: Network, trained: Network) -> Network:
        """Join two networks of one task, by this bundle's shortlist and the device's following."""
        task = first.layout.task
        length = self.manifest.shortlist.get(task, LENGTHS[task])
        return Shortlisted(first, trained, length, self.follow(task), self.emoji_prior)

    def trainer(self, task: Task) -> LocalTrainer:
        return _trainer(self.layout(task), self.files[task.training_graph], self.tokenizer)

    def weights(self, task: Task) -> Floats:
        return dequantize(self.layout(task), self.files[task.weights_file])

    def steps(self, task: Task) -> Floats:
        """Return each weight's step size: how far local training typically moves it."""
        return _steps(self.layout(task), self.files[task.steps_file])

    def shared(self, task: Task, rare: float = RARE) -> NDArray[np.bool_]:
        """Return a boolean mask of the weights that devices upload.

        The recipe says which tokens are rare. Only a study passes another limit as `rare`.
        """
        layout = self.layout(task)
        if not layout.by_token:  # a flat bundle, which has no tokens
            return np.ones(layout.size, bool)
        return shared_weights(layout, self.tokenizer, layout.recipe.rare if rare == RARE else rare)

    def update_size(self, task: Task, rare: float = RARE) -> int:
        return int(np.count_nonzero(self.shared(task, rare)))


# Releases differ only in their weights, so objects are cached by the content of their files.
_tokenizer = lru_cache(maxsize=2)(Tokenizer)
_network = lru_cache(maxsize=6)(Network)
_trainer = lru_cache(maxsize=2)(LocalTrainer)
_steps = lru_cache(maxsize=2)(read_steps)


@lru_cache(maxsize=2)
def _lexicon(words: bytes, tokenizer: Tokenizer, language: Language) -> Lexicon:
    return Lexicon(words.decode(errors="replace").split(), tokenizer, language)


@cache
def _base() -> Bundle:
    return Bundle.load(BASE)
