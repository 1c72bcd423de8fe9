"""JSON Lines and JSON documents: rows with named columns, or an app's messages."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from fedkey_common.errors import InputError
from fedkey_common.jsonl import MAX_LINE, parse_row
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.sources import LogSource
from fedkey_sim.logs.tables.columns import NamedRow, find_columns, read_rows
from fedkey_sim.logs.tables.json_stream import LISTS, Item, JsonStream
from fedkey_sim.reading import Reading

Items = Callable[[LogSource], Iterator[Item]]
Message = dict[str, Any]


@dataclass(frozen=True)
class App:
    """A chat app's JSON format. `wrote` recognises one of its messages, and `convert` reads it."""

    name: str
    wrote: Callable[[Message], bool]
    convert: Callable[[Message, Message, Context], Found | None]  # gets a message and its chat

    def read(self, items: Items, source: LogSource, context: Context) -> Iterator[Found]:
        for number, (line, message, chat) in enumerate(items(source), 1):
            try:
                found = self.convert(message, chat, context)
                if isinstance(found, Entry) and not type(found.user) is type(found.text) is str:
                    raise TypeError
            except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else "a value is wrong"
                raise InputError(
                    f"{source.name}, line {line}: message {number} is not as {self.name} "
                    f"writes one: {cause}."
                ) from None
            if found:
                yield found


def in_lines(source: LogSource) -> Iterator[Item]:
    for number, line in source.lines():
        if line.strip() and (row := parse_row(line, source.name, number)):
            yield number, row, {}


def in_document(source: LogSource) -> Iterator[Item]:
    with source.text() as file:
        yield from JsonStream(file, source.name).items()


def is_json_lines(source: LogSource, reading: Reading) -> bool:
    """Return whether the first line is a row, rather than a document or the start of one."""
    first = source.head(MAX_LINE).lstrip().partition("\n")[0].rstrip()
    try:
        row = json.loads(first)
    except (ValueError, RecursionError):
        return first[:1] == "{" and first[-1:] == "}" and '"messages"' not in first
    if not isinstance(row, dict):
        return False
    listed = any(key.lower() in LISTS and isinstance(value, list) for key, value in row.items())
    if isinstance(row.get("messages"), list) or isinstance(row.get("chats"), dict):
        return False
    return not listed or bool(find_columns(tuple(row), reading))


def read_json_rows(items: Items, source: LogSource, context: Context) -> Iterator[Found]:
    return read_rows(source, partial(_rows, items, source), context)


def _rows(items: Items, source: LogSource) -> Iterator[NamedRow | Skip]:
    for line, item, _ in items(source):
        if isinstance(item, dict):
            yield NamedRow(line, tuple(item), tuple(item.values()))
        elif isinstance(item, str):
            yield NamedRow(line, ("text",), (item,))
        elif item is None:
            yield Skip.NO_TEXT
        else:
            raise InputError(
                f"{source.name}, line {line}: a message must be an object or a string."
            )
