"""Public text for pretraining, and the part of it that is set aside for scoring."""

import hashlib
import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from fedkey_common.errors import InputError
from fedkey_common.jsonl import parse_row, read_lines
from fedkey_models.text import Kind, split

SET_ASIDE_BELOW = 26  # of 256: a tenth
MAX_OCCURRENCES = 10_000
_ARRAY, _OBJECT = re.compile(r"\s*\[\s*(?:\{|$)"), re.compile(r'\s*\{\s*"')


@dataclass(frozen=True)
class Source:
    name: str
    emoji_set: bool  # most of its rows hold an emoji, so it was collected for them
    training: list[str]
    set_aside: list[str]
    # For each training message: a number for its person and chat, or -1 if the row names no person.
    authors: list[int]
    occurrences: list[int]  # how often each message occurred before duplicates were removed


class _Row(NamedTuple):
    text: str
    in_test_split: bool
    has_low_hash: bool
    author: int
    occurrences: int


def source_name(path: Path) -> str:
    return path.name.split(".")[0]


def read_source(path: Path) -> Source:
    """Set aside the rows of a `test` split or, in an emoji set, those with a low hash too.

    Where a file has a test split, that alone is scored, as its publishers do.
    """
    rows = list(_rows(path))
    sample = rows[:: max(1, len(rows) // 2000)]
    holding = sum(any(unit.kind is Kind.EMOJI for unit in split(row.text)) for row in sample)
    emoji_set = 2 * holding > len(sample)
    training = [row for row in rows if not (row.in_test_split or (emoji_set and row.has_low_hash))]
    return Source(
        source_name(path),
        emoji_set,
        [row.text for row in training],
        [row.text for row in rows if row.in_test_split]
        or [row.text for row in rows if emoji_set and row.has_low_hash],
        [row.author for row in training],
        [row.occurrences for row in training],
    )


def _rows(path: Path) -> Iterator[_Row]:
    authors: dict[tuple[str, str], int] = {}
    for number, row in _objects(path):
        text, label, user, n = row.get("text"), row.get("label"), row.get("user"), row.get("n")
        if not isinstance(text, str):
            raise InputError(f'{path}, line {number}: "text" is missing, or is not a string.')
        low = hashlib.sha256(text.encode(errors="replace")).digest()[0] < SET_ASIDE_BELOW
        if isinstance(label, str) and [unit.kind for unit in split(label)] == [Kind.EMOJI]:
            # A presentation selector that the removed emoji left behind would give the label away.
            text = text.replace("\ufe0f", "") + f" {label}"
        author = -1
        if user not in (None, ""):
            author = authors.setdefault((str(row.get("chat")), str(user)), len(authors))
        yield _Row(
            html.unescape(text),
            str(row.get("split")).strip().lower() == "test",
            low,
            author,
            min(n, MAX_OCCURRENCES) if type(n) is int and n > 0 else 1,
        )


def _objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each line as a row with lower-case keys. Refuse tables, so that no markup is learnt."""
    suffixes = {suffix.lower() for suffix in path.suffixes}
    is_json = None
    for number, line in read_lines(path):
        if is_json is None:
            if suffixes & {".csv", ".tsv"} or _ARRAY.match(line):
                raise InputError(
                    f"{path}: a table or a JSON array. Convert it: fedkey logs {path} > text.jsonl"
                )
            is_json = bool(suffixes & {".jsonl", ".ndjson", ".json"} or _OBJECT.match(line))
        row = parse_row(line, path, number) if is_json else {"text": line.strip()}
        yield number, {key.strip().lower(): value for key, value in row.items()}
    if is_json is None:
        raise InputError(f"{path}: holds no text.")


def find_files(paths: list[Path]) -> list[Path]:
    """Return the paths, replacing each folder by its JSON Lines files, or else its text files."""
    files = []
    for path in paths:
        found = _under(path, ".jsonl") or _under(path, ".txt") if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no .jsonl or .txt file in this folder.")
        files += found
    return files


def _under(folder: Path, suffix: str) -> list[Path]:
    endings = (suffix, f"{suffix}.xz", f"{suffix}.gz")
    visible = (path for path in folder.rglob("[!.]*") if path.is_file())
    return sorted(path for path in visible if path.name.lower().endswith(endings))
