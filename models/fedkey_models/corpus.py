"""Public text for pretraining, and the part of it that is set aside for scoring."""

import hashlib
import html
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fedkey_models.errors import InputError
from fedkey_models.jsonl import read_lines, read_rows
from fedkey_models.text import Kind, split

SET_ASIDE_BELOW = 26  # of 256: a tenth


@dataclass(frozen=True)
class Source:
    name: str
    emoji_set: bool  # most of its rows hold an emoji, so it was collected for them
    training: list[str]
    set_aside: list[str]


def read_source(path: Path) -> Source:
    """Set aside the rows of a `test` split or, in an emoji set, those with a low hash too.

    Where a file has a test split, that alone is scored, as its publishers do.
    """
    rows = list(_rows(path))
    sample = rows[:: max(1, len(rows) // 2000)]
    holding = sum(any(u.kind is Kind.EMOJI for u in split(text)) for text, _, _ in sample)
    emoji_set = 2 * holding > len(sample)
    return Source(
        path.name.split(".")[0],
        emoji_set,
        [text for text, test, low in rows if not (test or (emoji_set and low))],
        [text for text, test, _ in rows if test]
        or [text for text, _, low in rows if emoji_set and low],
    )


def _rows(path: Path) -> Iterator[tuple[str, bool, bool]]:
    """Each row's text, whether it is in a test split, and whether its hash is low."""
    if ".jsonl" in path.suffixes:
        rows = read_rows(path)
    else:
        rows = ((place, {"text": line.strip()}) for place, line in read_lines(path))
    for place, row in rows:
        text, label = row.get("text"), row.get("label")
        if not isinstance(text, str):
            raise InputError(f'{place}: "text" must be a string.')
        low = hashlib.sha256(text.encode(errors="replace")).digest()[0] < SET_ASIDE_BELOW
        if isinstance(label, str) and [unit.kind for unit in split(label)] == [Kind.EMOJI]:
            text = f"{text} {label}"
        yield html.unescape(text), row.get("split") == "test", low


def find_files(paths: list[Path]) -> list[Path]:
    """The files named, and the JSON Lines files under the folders named."""
    files = []
    for path in paths:
        found = sorted(path.rglob("*.jsonl*")) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no .jsonl or .jsonl.xz file in this folder.")
        files += found
    return files
