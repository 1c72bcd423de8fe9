"""A bundle: a folder with a manifest, a vocabulary, and graphs and weights for both tasks."""

import hashlib
import json
import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_models.format.layout import Floats, Layout, Task
from fedkey_models.format.step_sizes import read_steps
from fedkey_models.format.weights import dequantize
from fedkey_models.inference.lexicon import Lexicon
from fedkey_models.inference.network import Network
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.local import LocalTrainer
from fedkey_models.training.withholding import RARE, shared_weights

FORMAT = 1
BASE = Path(__file__).parent / "base"
MANIFEST, TOKENIZER, WORDS = "manifest.json", "tokenizer.model", "words.txt"
DICTIONARY = "dictionary.txt"  # more words that are spelt right: sorted, each between line feeds
WEIGHTS = {task: f"{task}.weights.safetensors" for task in Task}
STEPS = {task: f"{task}.steps.safetensors" for task in Task}
INFERENCE_GRAPH = {task: f"{task}.onnx" for task in Task}
TRAINING_GRAPH = {task: f"{task}.training.onnx" for task in Task}
GRAPHS = (*INFERENCE_GRAPH.values(), *TRAINING_GRAPH.values())
FILES = (TOKENIZER, WORDS, DICTIONARY, *WEIGHTS.values(), *STEPS.values(), *GRAPHS)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Guarantee:
    """The differential privacy that each account has had from the aggregator behind a bundle."""

    epsilon: float
    delta: float

    def __str__(self) -> str:
        return f"ε = {self.epsilon:g} at δ = {self.delta:g}"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Checked without pydantic, which would add 7 MB to a keyboard."""

    format: int = FORMAT
    vocabulary: int
    width: int
    units: int
    emoji_prior: list[float]  # each class's share of public text
    files: dict[str, str]  # name to SHA-256
    privacy: Guarantee | None = None

    @classmethod
    def parse(cls, data: bytes, place: str) -> Self:
        try:
            given = json.loads(data)
            version = given["format"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{place}: not a bundle's manifest.") from None
        if version != FORMAT:
            raise InputError(
                f"{place}: format {version!r:.20}, but this fedkey reads {FORMAT}. Upgrade fedkey."
            )
        for name, (expected, holds) in _FIELDS.items():
            if not holds(given.get(name)):
                raise InputError(f"{place}: {name} must be {expected}.")
        stated: dict[str, Any] = {name: given.get(name) for name in _FIELDS}
        stated["privacy"] = stated["privacy"] and Guarantee(**stated["privacy"])
        return cls(**stated)

    def with_files(self, hashes: dict[str, str]) -> Self:
        return replace(self, files=self.files | hashes)

    def encode(self) -> bytes:
        stated = {name: value for name, value in asdict(self).items() if value is not None}
        return json.dumps(stated, indent=1).encode() + b"\n"


def _are_shares(value: Any) -> bool:
    return type(value) is list and all(type(n) in (int, float) and 0 < n <= 1 for n in value)


def _are_hashes(value: Any) -> bool:
    named = type(value) is dict and value.keys() == set(FILES)
    return named and all(type(h) is str and re.fullmatch("[0-9a-f]{64}", h) for h in value.values())


def _is_guarantee(value: Any) -> bool:
    named = type(value) is dict and value.keys() == {"epsilon", "delta"}
    return named and all(type(n) in (int, float) and 0 <= n < 1e9 for n in value.values())


_FIELDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    **dict.fromkeys(
        ("vocabulary", "width", "units"),
        ("a whole number above 0", lambda n: type(n) is int and n > 0),
    ),
    "emoji_prior": ("a list of shares above 0", _are_shares),
    "files": (f"the SHA-256 of each of {', '.join(FILES)}", _are_hashes),
    "privacy": ("absent, or an epsilon and a delta", lambda it: it is None or _is_guarantee(it)),
}


@dataclass(frozen=True, eq=False)
class Bundle:
    manifest: Manifest
    files: dict[str, bytes]

    @classmethod
    def load(cls, folder: Path | None = None) -> "Bundle":
        """The bundle in `folder`, or the base bundle that ships in the package."""
        if folder is None:
            return _base()
        if not (folder / MANIFEST).is_file():
            nested = folder / "model"
            hint = f" Did you mean {nested}?" if (nested / MANIFEST).is_file() else ""
            raise InputError(f"{folder}: not a bundle, as it has no {MANIFEST}.{hint}")
        try:
            manifest = Manifest.parse((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
            files = {name: (folder / name).read_bytes() for name in FILES}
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
        hashes = {name: digest(data) for name, data in files.items()}
        return Bundle(self.manifest.with_files(hashes), self.files | files)

    def claiming(self, privacy: Guarantee | None) -> "Bundle":
        return Bundle(replace(self.manifest, privacy=privacy), self.files)

    def plain(self) -> "Bundle":
        """Without what has been built from its files, so that it can go to another process."""
        return Bundle(self.manifest, self.files)

    def layout(self, task: Task) -> Layout:
        m = self.manifest
        return Layout(task, m.vocabulary, m.width, m.units, len(m.emoji_prior))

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
    def lexicon(self) -> Lexicon:
        return _lexicon(self.files[WORDS], self.tokenizer)

    def in_dictionary(self, word: str) -> bool:
        """A binary search of the file as it is, which spares the memory of a set."""
        data, wanted = self.files[DICTIONARY], word.encode()

        def line_at(place: int) -> bytes:
            return data[data.rfind(b"\n", 0, place + 1) + 1 : data.find(b"\n", place + 1)]

        return line_at(bisect_left(range(len(data) - 1), wanted, key=line_at)) == wanted

    @property
    def has_dictionary(self) -> bool:
        return not self.files[DICTIONARY].isspace()

    def network(self, task: Task) -> Network:
        graph, weights = self.files[INFERENCE_GRAPH[task]], self.files[WEIGHTS[task]]
        return _network(self.layout(task), graph, weights)

    def trainer(self, task: Task) -> LocalTrainer:
        return _trainer(self.layout(task), self.files[TRAINING_GRAPH[task]], self.tokenizer)

    def weights(self, task: Task) -> Floats:
        return dequantize(self.layout(task), self.files[WEIGHTS[task]])

    def steps(self, task: Task) -> Floats:
        return _steps(self.layout(task), self.files[STEPS[task]])

    def shared(self, task: Task, rare: float = RARE) -> NDArray[np.bool_]:
        """For each weight, whether rounds change it."""
        return shared_weights(self.layout(task), self.tokenizer, rare)

    def update_size(self, task: Task, rare: float = RARE) -> int:
        return int(np.count_nonzero(self.shared(task, rare)))


# Releases differ only in their weights, so what is built from a file is shared by its content.
_tokenizer = lru_cache(maxsize=2)(Tokenizer)
_network = lru_cache(maxsize=4)(Network)
_trainer = lru_cache(maxsize=2)(LocalTrainer)
_steps = lru_cache(maxsize=2)(read_steps)


@lru_cache(maxsize=2)
def _lexicon(words: bytes, tokenizer: Tokenizer) -> Lexicon:
    return Lexicon(words.decode(errors="replace").split(), tokenizer)


@cache
def _base() -> Bundle:
    return Bundle.load(BASE)
