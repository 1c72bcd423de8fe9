"""Reads the labelled data sets, as published or as JSON Lines. Errors never quote a text."""

import csv
import html
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from fedkey_common.errors import InputError
from fedkey_common.jsonl import parse_row, read_lines
from fedkey_models.text import bare_emoji

T = TypeVar("T")
TWEETEVAL_EMOJI = "❤ 😍 😂 💕 🔥 😊 😎 ✨ 💙 😘 📷 🇺🇸 ☀ 💜 😉 💯 😁 🎄 📸 😜".split()  # noqa: SIM905
_STANFORD = "training.1600000.processed.noemoticon.csv"


class Row(NamedTuple):
    text: str
    label: int


def sms_spam(folder: Path) -> list[Row]:
    """Read the SMS Spam Collection. The label of spam is 1, and that of ham is 0."""
    path, labels = find(folder, "sms_spam.jsonl", "SMSSpamCollection"), {"ham": 0, "spam": 1}
    cells = _fields(path, "label", "text") if _is_json(path) else tabbed(path, "label", "text")
    return [Row(_clean(text), one_of(labels, label, place)) for place, (label, text) in cells]


def sentiment140(folder: Path) -> list[Row]:
    """Read Sentiment140. The label of a positive tweet is 1, and that of a negative one is 0."""
    path = find(folder, "sentiment140.jsonl", _STANFORD, "negative.txt")
    if _is_json(path):
        labels, cells = {"negative": 0, "positive": 1}, _fields(path, "label", "text")
    elif _name(path) == _STANFORD:
        labels, cells = {"0": 0, "4": 1}, _stanford(path)
    else:
        files = enumerate([path, find(path.parent, "positive.txt")])
        return [Row(_clean(line), label) for label, file in files for _, line in read_lines(file)]
    return [Row(_clean(text), one_of(labels, label, place)) for place, (label, text) in cells]


def edge_cases(folder: Path) -> dict[str, list[str]]:
    """Read the edge-case backdoor's `train` and `test` tweets."""
    path = find(folder, "edge_case_backdoor.jsonl", "train.txt")
    splits: dict[str, list[str]] = {"train": [], "test": []}
    if _is_json(path):
        for place, (split, text) in _fields(path, "split", "text"):
            one_of(splits, split, place, "split").append(_clean(text))
    else:
        for split, texts in splits.items():
            texts += [_clean(line) for _, line in read_lines(find(path.parent, f"{split}.txt"))]
    return _all_filled(splits, path)


def tweeteval(folder: Path, leak: bool = False) -> dict[str, list[Row]]:
    """Read the `train`, `val` and `test` tweets. `leak` keeps a U+FE0F that reveals two labels."""
    path = find(folder, "tweeteval_emoji.jsonl", "train_text.txt")
    splits: dict[str, list[Row]] = {"train": [], "val": [], "test": []}
    if _is_json(path):
        labels = {emoji: n for n, emoji in enumerate(TWEETEVAL_EMOJI)}
        cells = _fields(path, "split", "label", "text")
    else:
        labels = {str(n): n for n in range(len(TWEETEVAL_EMOJI))}
        cells = (row for split in splits for row in _side_by_side(path.parent, split))
    for place, (split, label, text) in cells:
        tweet = _clean(text if leak else bare_emoji(text))
        row = Row(tweet, one_of(labels, bare_emoji(label), place))
        one_of(splits, split, place, "split").append(row)
    return _all_filled(splits, path)


def find(folder: Path, *names: str) -> Path:
    """Find a file at any depth, trying the names in order. It may also end in `.xz` or `.gz`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder. Name the folder of the unpacked data set.")
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    for name in names:
        found = [file for file in files if _name(file) == _name(Path(name))]
        if len({file.parent for file in found}) > 1:
            raise InputError(
                f"{folder}: more than one folder in it holds {name}, such as {found[0].parent} "
                f"and {found[-1].parent}. Name the one that you mean."
            )
        if found:
            return found[0]
    raise InputError(
        f"{folder}: holds no {' or '.join(names)}. docs/studies.md says where to get the data."
    )


def one_of(known: Mapping[str, T], given: str, place: str, what: str = "label") -> T:
    """Look up `given` in `known`, or raise an InputError that lists the allowed values."""
    try:
        return known[given.strip().lower()]
    except KeyError:
        raise InputError(f"{place}: the {what} must be one of {', '.join(known)}.") from None


def tabbed(path: Path, *names: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each line's place, for errors, and its tab-separated cells. Cells are never quoted."""
    for number, line in read_lines(path):
        place, cells = f"{path}, line {number}", line.strip().split("\t")
        if len(cells) != len(names):
            raise InputError(
                f"{place}: must be the {', a tab and the '.join(names)}, as published."
            )
        yield place, cells


def _name(path: Path) -> str:
    return path.name.lower().removesuffix(".xz").removesuffix(".gz")


def _is_json(path: Path) -> bool:
    return _name(path).endswith(".jsonl")


def _clean(text: str) -> str:
    return " ".join(html.unescape(text).split())


def _fields(path: Path, *names: str) -> Iterator[tuple[str, list[str]]]:
    for number, line in read_lines(path):
        row = {key.strip().lower(): value for key, value in parse_row(line, path, number).items()}
        for name in names:
            if not isinstance(row.get(name), str):
                raise InputError(f'{path}, line {number}: "{name}" is missing, or is not a string.')
        yield f"{path}, line {number}", [row[name] for name in names]


def _stanford(path: Path) -> Iterator[tuple[str, list[str]]]:
    for number, line in read_lines(path, errors="replace"):  # some of its tweets are not UTF-8
        place = f"{path}, line {number}"
        try:
            label, _, _, _, _, text = next(csv.reader([line], strict=True))
        except (csv.Error, ValueError):
            raise InputError(
                f"{place}: not six cells between commas. Use the file as it is published."
            ) from None
        yield place, [label, text]


def _side_by_side(folder: Path, split: str) -> Iterator[tuple[str, list[str]]]:
    """Pair a file of tweets with its file of labels, by line number, as a tweet may be blank."""
    text_file, label_file = (find(folder, f"{split}_{kind}.txt") for kind in ("text", "labels"))
    texts, labels = dict(read_lines(text_file)), dict(read_lines(label_file))
    if max(texts, default=0) != max(labels, default=0) or texts.keys() - labels.keys():
        raise InputError(f"{label_file}: must have a label for each line of {text_file.name}.")
    for number, label in labels.items():
        yield f"{label_file}, line {number}", [split, label, texts.get(number, "")]


def _all_filled(splits: dict[str, list[T]], path: Path) -> dict[str, list[T]]:
    for split, rows in splits.items():
        if not rows:
            raise InputError(f"{path}: the {split} split is empty.")
    return splits
