"""A bundle's manifest.json: its language, its models' descriptions, and the hashes of its files.

Format 2 describes each task's tensors, state and training recipe. Format 1 states only a width and
a number of units, and stands for two English CIFGs. A manifest is always written back in the format
in which it was read, because aggregators and devices have stored and signed the hash of its bytes.

The checks do without pydantic, which would add 7 MB to a keyboard's memory.
"""

import json
import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

from fedkey_common.errors import InputError
from fedkey_models.format.fleet_words import FLEET_WORDS
from fedkey_models.format.layout import (
    Description,
    Layout,
    StateSpec,
    Task,
    TaskLayout,
    TensorSpec,
    layout_from,
)
from fedkey_models.format.recipe import BOUNDS, MAX_BATCH_TOKENS, MIN_BATCH_TOKENS, Recipe

FORMAT = 2  # the newest
FORMAT_1_LANGUAGE = "en"
FORMAT_1_RECIPES = {Task.WORD: Recipe(rate=0.5), Task.EMOJI: Recipe(rate=0.1)}
MANIFEST, TOKENIZER, WORDS = "manifest.json", "tokenizer.model", "words.txt"
DICTIONARY = "dictionary.txt"  # more correctly spelt words, sorted, each between two line feeds
MAX_WEIGHTS, MAX_TENSORS, MAX_STATES, MAX_STATE_SIZE = 1 << 26, 64, 16, 1 << 14  # in one model
MAX_CONTEXT_TOKENS = 256  # more would delay the first suggestion of a message
NAME = "[a-z][a-z0-9_]{0,39}"  # of a tensor
LANGUAGE = "[a-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}"


def graph_files(tasks: Collection[Task]) -> tuple[str, ...]:
    """Return the names of the graphs in a bundle with these tasks."""
    return (*(task.inference_graph for task in tasks), *(task.training_graph for task in tasks))


def bundle_files(tasks: Collection[Task]) -> tuple[str, ...]:
    """Return the names of the files in a bundle with these tasks, apart from its manifest."""
    weights, steps = (task.weights_file for task in tasks), (task.steps_file for task in tasks)
    return (TOKENIZER, WORDS, DICTIONARY, *weights, *steps, *graph_files(tasks))


@dataclass(frozen=True)
class Guarantee:
    """The differential privacy that each account has had from the aggregator behind a bundle."""

    epsilon: float
    delta: float

    def __str__(self) -> str:
        return f"ε = {self.epsilon:g} at δ = {self.delta:g}"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """A manifest has `tasks` (format 2), or else `width` and `units` (format 1)."""

    language: str = FORMAT_1_LANGUAGE
    vocabulary: int
    width: int = 0
    units: int = 0
    tasks: dict[Task, Description] = field(default_factory=dict)
    emoji_prior: list[float]  # each emoji's share of the emoji in the public text
    files: dict[str, str]  # the SHA-256 of each file, by name
    privacy: Guarantee | None = None
    shortlist: dict[Task, int] = field(default_factory=dict)  # lengths that the operator has set

    @property
    def format(self) -> int:
        return FORMAT if self.tasks else 1

    @cached_property
    def layouts(self) -> dict[Task, TaskLayout]:
        vocabulary, emoji = self.vocabulary, len(self.emoji_prior)
        if self.format == 1:
            return {
                task: Layout(task, vocabulary, self.width, self.units, emoji, recipe)
                for task, recipe in FORMAT_1_RECIPES.items()
            }
        return {
            task: layout_from(task, vocabulary, emoji, description)
            for task, description in self.tasks.items()
        }

    @classmethod
    def parse(cls, data: bytes, place: str, only: Collection[Task] | None = None) -> Self:
        """Read and check a manifest. `place` names it in errors.

        If `only` is given, any other task is left out, even one that this program does not know.
        """
        try:
            given = json.loads(data)
            version = given["format"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{place}: not a bundle's manifest.") from None
        if version not in (1, FORMAT):
            raise InputError(
                f"{place}: format {version!r:.20}, but this fedkey reads formats 1 and {FORMAT}. "
                "Upgrade fedkey."
            )
        try:
            return cls(**_read_fields(given, only))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None

    def with_files(self, hashes: dict[str, str]) -> Self:
        return replace(self, files=self.files | hashes)

    def with_graphs_of(self, trusted: "Manifest") -> Self:
        """Return this manifest, but with the graphs of a bundle that the device trusts.

        Raise InputError if it describes tensors that those graphs do not have. Only their sizes may
        differ. Otherwise a download could hide that a tensor has a row for each token, and the rows
        of rare tokens would be uploaded.
        """
        for task, layout in self.layouts.items():
            own = trusted.layouts.get(task)
            if own is None or _without_sizes(layout) != _without_sizes(own):
                raise InputError(
                    f"the release's {task} model has another architecture than the model that is "
                    "installed on this device. Install a bundle of that architecture first."
                )
        return self.with_files({name: trusted.files[name] for name in graph_files(self.layouts)})

    def encode(self) -> bytes:
        stated: dict[str, Any] = {"format": self.format, "vocabulary": self.vocabulary}
        if self.format == 1:
            stated |= {"width": self.width, "units": self.units}
        else:
            tasks = {task: _encode_description(value) for task, value in self.tasks.items()}
            stated |= {"language": self.language, "tasks": tasks}
        stated |= {"emoji_prior": self.emoji_prior, "files": self.files}
        if self.shortlist:
            stated["shortlist"] = self.shortlist
        if self.privacy:
            stated["privacy"] = asdict(self.privacy)
        return json.dumps(stated, indent=1).encode() + b"\n"


def _without_sizes(layout: TaskLayout) -> object:
    tensors, state, *_ = layout.description
    return [(t.name, len(t.shape), t.by_token) for t in tensors], [s.name for s in state]


def _encode_description(description: Description) -> dict[str, Any]:
    return {
        "tensors": [tensor._asdict() for tensor in description.tensors],
        "state": [state._asdict() for state in description.state],
        "recipe": asdict(description.recipe),
        "context_tokens": description.context_tokens,
    }


def _read_fields(given: dict[str, Any], only: Collection[Task] | None) -> dict[str, Any]:
    read = {"vocabulary": _get(given, "vocabulary", _COUNT, _is_count)}
    if given["format"] == 1:
        read |= {name: _get(given, name, _COUNT, _is_count) for name in ("width", "units")}
    else:
        read["language"] = _get(given, "language", 'a tag such as "en"', _matches(LANGUAGE))
        read["tasks"] = _read_tasks(given, read["vocabulary"], only)
    read["emoji_prior"] = _get(given, "emoji_prior", "a list of shares above 0", _are_shares)
    names, files = bundle_files(read.get("tasks", list(Task))), given.get("files", {})
    if type(files) is dict and FLEET_WORDS in files:
        names = (*names, FLEET_WORDS)
    names += tuple(t.first_file for t in Task if type(files) is dict and t.first_file in files)
    if only is not None and type(files) is dict:
        files = {name: sha256 for name, sha256 in files.items() if name in names}
    is_whole = _has_keys(files, names) and all(map(_matches("[0-9a-f]{64}"), files.values()))
    _require(is_whole, f"files must be the SHA-256 of each of {', '.join(names)}.")
    privacy = _get(given, "privacy", "absent, or an epsilon and a delta", _is_guarantee)
    lengths = _get(given, "shortlist", "absent, or a length for word or emoji", _are_lengths)
    read["shortlist"] = {Task(name): length for name, length in (lengths or {}).items()}
    return read | {"files": files, "privacy": privacy and Guarantee(**privacy)}


def _read_tasks(
    given: dict[str, Any], vocabulary: int, only: Collection[Task] | None
) -> dict[Task, Description]:
    tasks = _get(given, "tasks", "an object", lambda value: type(value) is dict)
    _require(tasks.keys() >= set(Task), f"tasks must include {' and '.join(Task)}.")
    known = Task.known()
    for name in tasks if only is None else ():
        _require(name in known, f"this fedkey does not know the task {name!r:.40}. Upgrade fedkey.")
    described = {}
    for task in known:
        if task in tasks and (only is None or task in only):
            try:
                described[task] = _read_description(tasks[task], vocabulary)
            except InputError as error:
                raise InputError(f"task {task}: {error}") from None
    return described


def _read_description(given: Any, vocabulary: int) -> Description:
    parts = Description._fields
    _require(_has_keys(given, parts), f"it must have {', '.join(parts)}.")
    tensors = tuple(
        TensorSpec(
            entry["name"],
            tuple(_get(entry, "shape", "one or two whole numbers above 0", _is_shape)),
            _get(entry, "by_token", "true or false", lambda value: type(value) is bool),
        )
        for entry in _named_entries(given, "tensors", TensorSpec._fields, MAX_TENSORS)
    )
    state = tuple(
        StateSpec(entry["name"], _bounded(entry, "size", 1, MAX_STATE_SIZE))
        for entry in _named_entries(given, "state", StateSpec._fields, MAX_STATES)
    )
    names = [tensor.name for tensor in tensors] + [part.name for part in state]
    _require(len(set(names)) == len(names), "two tensors have the same name.")
    rows = {tensor.shape[0] for tensor in tensors if tensor.by_token}
    _require(rows == {vocabulary}, "some tensors must be by_token, with a row for each token.")
    weights = sum(math.prod(tensor.shape) for tensor in tensors)
    _require(weights <= MAX_WEIGHTS, f"it has more than {MAX_WEIGHTS:,} weights.")
    context_tokens = _bounded(given, "context_tokens", 0, MAX_CONTEXT_TOKENS)
    return Description(tensors, state, _read_recipe(given["recipe"]), context_tokens)


def _read_recipe(given: Any) -> Recipe:
    names = [entry.name for entry in fields(Recipe)]
    _require(_has_keys(given, names), f"the recipe must have {', '.join(names)}.")
    recipe = Recipe(**{name: _bounded(given, name, *BOUNDS[name]) for name in names})
    _require(
        MIN_BATCH_TOKENS <= recipe.rows * recipe.length <= MAX_BATCH_TOKENS,
        f"rows × length must be from {MIN_BATCH_TOKENS} to {MAX_BATCH_TOKENS}.",
    )
    return recipe


def _named_entries(given: Any, name: str, keys: Collection[str], most: int) -> Any:
    def is_valid(entries: Any) -> bool:
        return (
            type(entries) is list
            and len(entries) <= most
            and all(_has_keys(entry, keys) and _matches(NAME)(entry["name"]) for entry in entries)
        )

    expected = f"a list of at most {most} objects with {', '.join(keys)}, named in lower case"
    return _get(given, name, expected, is_valid)


def _bounded(given: Any, name: str, low: float, high: float) -> Any:
    """Return a number within the bounds. If the bounds are integers, it must be one too."""
    kind = "a whole number" if type(low) is int else "a number"
    expected = f"{kind} from {low:g} to {high:g}"
    return _get(given, name, expected, lambda n: type(n) in (int, type(low)) and low <= n <= high)


def _get(given: Any, name: str, expected: str, is_valid: Callable[[Any], bool]) -> Any:
    _require(is_valid(given.get(name)), f"{name} must be {expected}.")
    return given.get(name)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise InputError(problem)


_COUNT = "a whole number above 0"


def _is_count(value: Any) -> bool:
    return type(value) is int and value > 0


def _is_shape(value: Any) -> bool:
    return type(value) is list and len(value) in (1, 2) and all(map(_is_count, value))


def _matches(pattern: str) -> Callable[[Any], bool]:
    return lambda value: type(value) is str and bool(re.fullmatch(pattern, value))


def _has_keys(value: Any, keys: Iterable[str]) -> bool:
    return type(value) is dict and value.keys() == set(keys)


def _are_shares(value: Any) -> bool:
    return type(value) is list and all(type(n) in (int, float) and 0 < n <= 1 for n in value)


def _are_lengths(value: Any) -> bool:
    return value is None or (
        type(value) is dict and value.keys() <= set(Task) and all(map(_is_count, value.values()))
    )


def _is_guarantee(value: Any) -> bool:
    return value is None or (
        _has_keys(value, ("epsilon", "delta"))
        and all(type(n) in (int, float) and 0 <= n < 1e9 for n in value.values())
    )
