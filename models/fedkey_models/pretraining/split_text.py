"""The whole training text, split into units and held in arrays.

Fifty million words are too many to split one message at a time. No unit spans a space, so each
distinct run of characters between spaces is split once, and numpy puts the messages together.
"""

import io
import json
import logging
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_models.corpus import Source
from fedkey_models.text import Kind, Unit, normalize, split
from fedkey_models.text.tokenizer import START, Tokenizer

log = logging.getLogger(__name__)

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int32]

_ADDRESSEES = re.compile(r"\A(?:@\w+\s+)+")  # what follows them is how the reply begins
_A_GAP = "@user"


@dataclass(frozen=True)
class Ragged:
    """Rows of different lengths, laid end to end."""

    values: Numbers
    lengths: Numbers

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        values = np.fromiter(chain.from_iterable(rows), np.int32)
        return cls(values, np.fromiter(map(len, rows), np.int32))

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return np.cumsum(self.lengths, dtype=np.int64) - self.lengths

    def take(self, rows: NDArray[Any]) -> "Ragged":
        lengths = self.lengths[rows]
        places = np.repeat(self.starts[rows] - np.cumsum(lengths) + lengths, lengths)
        places += np.arange(len(places), dtype=np.int32)
        return Ragged(self.values[places], lengths)

    def expand(self, table: "Ragged") -> "Ragged":
        """Replace each value by that row of `table`. No row of self may be empty."""
        parts = table.take(self.values)
        return Ragged(parts.values, np.add.reduceat(parts.lengths, self.starts, dtype=np.int32))

    def any(self, table: Flags) -> Flags:
        """Return, for each row, whether `table` is true of any of its values."""
        found: Flags = np.logical_or.reduceat(table[self.values], self.starts)
        return found


class Form(NamedTuple):
    """A unit as it was typed: "Hello" and "hello" are two forms with the same text."""

    kind: str
    text: str
    typed: str


@dataclass(frozen=True)
class SplitText:
    names: list[str]  # of the sources
    forms: list[Form]
    emoji_set: Flags  # for each source
    units: Numbers  # the form of each unit of each message
    # The rest have an entry for each message. One person's messages in a chat are adjacent.
    lengths: Numbers
    source: Numbers
    follows: Flags  # whether the same person wrote the message before, in the same chat
    occurrences: Numbers

    @cached_property
    def messages(self) -> Ragged:
        return Ragged(self.units, self.lengths)

    @cached_property
    def texts(self) -> dict[str, int]:
        """Maps each distinct text of a unit to its index."""
        return {text: n for n, text in enumerate(dict.fromkeys(f.text for f in self.forms))}

    @cached_property
    def text_of_form(self) -> Numbers:
        return np.array([self.texts[form.text] for form in self.forms], np.int32)

    def is_kind(self, kind: Kind) -> Flags:
        """Return, for each form, whether it is of this kind."""
        name = kind.value
        return np.array([form.kind == name for form in self.forms])

    def of_source(self, number: int) -> tuple[slice, Ragged]:
        """Return the places of one source's messages, and those messages."""
        first, last = np.searchsorted(self.source, [number, number + 1])
        start, lengths = self.lengths[:first].sum(), self.lengths[first:last]
        return slice(first, last), Ragged(self.units[start : start + lengths.sum()], lengths)

    def uses(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Count each text, given a weight for each message."""
        by_form = np.bincount(self.units, np.repeat(weights, self.lengths), len(self.forms))
        return np.bincount(self.text_of_form, by_form).astype(np.float64)

    def message(self, number: int) -> str:
        start = self.messages.starts[number]
        return " ".join(self.forms[n].typed for n in self.units[start:][: self.lengths[number]])

    def encode(self, tokenizer: Tokenizer) -> Ragged:
        """Return each message's tokens, beginning with the start token."""
        kinds = {form.text: form.kind for form in self.forms}
        table = [tokenizer.encode_unit(Unit(Kind(kinds[t]), t, 0, 0)) for t in self.texts]
        tokens = self.messages.expand(Ragged.of(table).take(self.text_of_form))
        return Ragged(np.insert(tokens.values, tokens.starts, START), tokens.lengths + 1)

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        tables = json.dumps([arrays.pop("names"), arrays.pop("forms")]).encode()
        buffer = io.BytesIO()
        np.savez(buffer, tables=np.frombuffer(tables, np.uint8), **arrays)
        write_atomically(path, buffer.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as file:
            arrays = dict(file)
        names, forms = json.loads(arrays.pop("tables").tobytes())
        return cls(names, list(map(Form._make, forms)), **arrays)


def split_sources(sources: Iterable[Source]) -> SplitText:
    names: list[str] = []
    splitter, emoji_sets, parts = _Splitter(), [], []
    for source in sources:
        log.info(f"reading {source.name}: {len(source.training):,} messages")
        authors = np.array(source.authors, np.int32)
        order = np.argsort(authors, kind="stable")
        messages = splitter.split(source.training[n] for n in order.tolist())
        kept = order[messages.lengths > 0]
        if not len(kept):
            continue
        parts.append(
            (
                messages.values,
                messages.lengths[messages.lengths > 0],
                np.full(len(kept), len(names), np.int32),
                (np.diff(authors[kept], prepend=-1) == 0) & (authors[kept] >= 0),
                np.array(source.occurrences, np.int32)[kept],
            )
        )
        names.append(source.name)
        emoji_sets.append(source.emoji_set)
    if not parts:
        raise InputError("too little text: no message is left to train on.")
    columns = (np.concatenate(column) for column in zip(*parts, strict=True))
    return SplitText(names, list(splitter.forms), np.array(emoji_sets), *columns)


class _Splitter:
    """Gives the units that `text.split` gives, and remembers each run between spaces."""

    def __init__(self) -> None:
        self.forms: dict[Form, int] = defaultdict(count().__next__)
        self._known: dict[str, tuple[int, ...]] = {}
        # For each form of an emoji or a gap, a number for its text: repeats count once.
        self._merging: dict[int, int] = {}
        self._merged_texts: dict[str, int] = defaultdict(count().__next__)

    def split(self, texts: Iterable[str]) -> Ragged:
        runs: dict[str, int] = defaultdict(count().__next__)
        numbers, lengths = array("i"), array("i")
        for text in texts:
            found = _ADDRESSEES.sub("", text).split() or [""]
            numbers.extend(map(runs.__getitem__, found))
            lengths.append(len(found))
        table = Ragged.of([self._known.get(run) or self._split_run(run) for run in runs])
        messages = Ragged(np.array(numbers, np.int32), np.array(lengths, np.int32))
        return self._without_repeats(messages.expand(table))

    def _split_run(self, run: str) -> tuple[int, ...]:
        plain, numbers = normalize(run), []
        for unit in split(run):
            typed = _A_GAP if unit.kind is Kind.GAP else plain[unit.start : unit.end]
            numbers.append(self.forms[Form(unit.kind.value, unit.text, typed)])
            if unit.kind in (Kind.EMOJI, Kind.GAP):
                self._merging[numbers[-1]] = self._merged_texts[unit.text]
        self._known[run] = tuple(numbers)
        return self._known[run]

    def _without_repeats(self, messages: Ragged) -> Ragged:
        table = np.full(len(self.forms), -1, np.int32)
        table[list(self._merging)] = list(self._merging.values())
        texts = table[messages.values]
        owners = np.repeat(np.arange(len(messages.lengths), dtype=np.int32), messages.lengths)
        repeats = 1 + np.flatnonzero(
            (texts[1:] >= 0) & (texts[1:] == texts[:-1]) & (owners[1:] == owners[:-1])
        )
        lost = np.bincount(owners[repeats], minlength=len(messages.lengths)).astype(np.int32)
        return Ragged(np.delete(messages.values, repeats), messages.lengths - lost)
