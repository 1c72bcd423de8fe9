"""Tells a file's format by its content."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import NamedTuple

from fedkey_models.errors import InputError
from fedkey_sim.logs import json_logs, table
from fedkey_sim.logs.apps import discord, meta, slack, sms, telegram, whatsapp
from fedkey_sim.logs.archives import is_ignored
from fedkey_sim.logs.columns import find_columns, no_text_column
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.entry import Entry, Found
from fedkey_sim.logs.sources import Source
from fedkey_sim.reading import Reading

HEAD_SIZE, HEAD_LINES = 1 << 16, 50
JSON_APPS = (telegram.APP, meta.APP, meta.ENCRYPTED, discord.APP, slack.APP, slack.USERS)
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{"]|[\[{]\s*$)')
_MESSAGE_KEY = re.compile(r'"(?:chats|messages?|text|content|body|ts)"\s*:', re.I)
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|!--|html|smses)", re.I)
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a]")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_ABOUT_A_FOLDER = {"readme", "license", "licence", "copying", "notice", "source"}

Reader = Callable[[Source, Context], Iterator[Found]]


class Standing(Enum):
    """What it takes for a file in a folder or an archive to be read."""

    EXPORT = "an app's export"
    LOG = "names its users"
    LOOSE = "read unless it lies in an export, where it is somebody's attachment"
    NONE = "not a log"


class Format(NamedTuple):
    name: str
    standing: Standing
    read: Reader


def recognise(source: Source, reading: Reading) -> Format:
    """Never fails on content: a file that cannot be used gets a reader that says why."""
    if is_ignored(source):
        return _refusal(Standing.NONE, f"{source.name}: media.")
    head = source.head(HEAD_SIZE)
    lines = head.split("\n")[:HEAD_LINES]
    if len(head) == HEAD_SIZE and 1 < len(lines) < HEAD_LINES:
        lines.pop()  # cut short
    expected = source.suffix in (*table.SUFFIXES, *_JSON_SUFFIXES, ".txt")
    if len(_CONTROL.findall(head)) > 2 + len(head) / 50 or head.startswith(("%PDF-", "PK\5\6")):
        return _binary(source, expected)
    if _MARKUP.match(head):
        return _markup(source, head)
    if source.suffix not in table.SUFFIXES and whatsapp.begins_chat(lines):
        return Format("WhatsApp", Standing.EXPORT, whatsapp.read)
    if _JSON.match(head) and source.suffix not in table.SUFFIXES:
        return _json(source, head, reading)
    if found := table.find_table(lines, source.suffix, reading):
        name = "TSV" if found.separator == "\t" else "CSV"
        return Format(name, _standing(found.names, reading) or Standing.LOOSE, found.read)
    if whatsapp.holds_chat(lines):
        return Format("WhatsApp", Standing.EXPORT, whatsapp.read)
    if head.strip() and source.suffix in _JSON_SUFFIXES:
        return _refusal(
            Standing.LOOSE, f"{source.name}, line 1: not JSON: it must open with [ or {{."
        )
    if head.strip() and (source.suffix in table.SUFFIXES or table.looks_like_table(lines)):
        return _refusal(Standing.NONE, no_text_column(source, reading))
    typed = (
        source.suffix in (".txt", ".text", ".log", "")
        and source.stem.lower() not in _ABOUT_A_FOLDER
    )
    return Format("plain text", Standing.LOOSE if typed else Standing.NONE, _read_plain)


def _binary(source: Source, expected: bool) -> Format:
    if expected:
        return _refusal(Standing.LOOSE, source.undecodable(1))
    return _refusal(
        Standing.NONE,
        f"{source.name}: not text, nor a zip, gz or xz archive that holds some. "
        'Save a workbook as "CSV UTF-8". For "Unicode text", pass --encoding utf-16.',
    )


def _markup(source: Source, head: str) -> Format:
    if "<smses" in head or "<!ENTITY" in head:
        return Format("SMS Backup & Restore", Standing.EXPORT, sms.read)
    return _refusal(
        Standing.NONE,
        f"{source.name}: HTML, or XML that is not an SMS backup. "
        "Ask the app for its export in JSON.",
    )


def _json(source: Source, head: str, reading: Reading) -> Format:
    try:
        lines = json_logs.is_json_lines(source, reading)
        items = json_logs.in_lines if lines else json_logs.in_document
        first = [item for _, (_, item, _) in zip(range(HEAD_LINES), items(source), strict=False)]
    except InputError as error:
        # Passing over a damaged part of an export would lose its messages.
        return _refusal(Standing.LOG if _MESSAGE_KEY.search(head) else Standing.LOOSE, error)
    rows = [item for item in first if isinstance(item, dict)]
    for app in JSON_APPS:
        if rows and app.wrote(rows[0]):
            return Format(app.name, Standing.EXPORT, partial(app.read, items))
    if not first:
        return _refusal(
            Standing.NONE, f'{source.name}: holds no list of messages, alone or as "messages".'
        )
    standings = (_standing(tuple(row), reading) for row in rows)
    standing = next(filter(None, standings), Standing.NONE if rows else Standing.LOOSE)
    name = "JSON Lines" if lines else "JSON"
    return Format(name, standing, partial(json_logs.read_json_rows, items))


def _standing(names: tuple[str, ...], reading: Reading) -> Standing | None:
    if not (columns := find_columns(names, reading)):
        return None
    return Standing.LOOSE if columns.user is None else Standing.LOG


def _refusal(standing: Standing, error: InputError | str) -> Format:
    def refuse(source: Source, context: Context) -> Iterator[Found]:
        raise InputError(str(error))

    return Format("", standing, refuse)


def _read_plain(source: Source, context: Context) -> Iterator[Found]:
    user = context.owner(source)
    return (Entry(user, None, text) for _, line in source.lines() if (text := line.strip()))
