"""Recognises a file's format from its first lines.

`recognise` tries the formats in a fixed order, with the most distinctive first and plain text
last. It returns a reader, and a `Standing` that decides whether a file is read when it was only
found in a folder or an archive. A file that the user named is always given to its reader.
"""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import NamedTuple

from fedkey_common.errors import InputError
from fedkey_sim.logs import text_exports
from fedkey_sim.logs.apps import discord, discord_package, meta, slack, sms, telegram, whatsapp
from fedkey_sim.logs.archives import is_ignored
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.entry import Entry, Found
from fedkey_sim.logs.sources import LogSource
from fedkey_sim.logs.tables import delimited, json_logs
from fedkey_sim.logs.tables.columns import find_columns, no_text_column
from fedkey_sim.reading import AS_IT_IS, Reading

HEAD_SIZE, HEAD_LINES = 1 << 16, 50
JSON_APPS = (telegram.APP, meta.APP, meta.ENCRYPTED, discord.APP, slack.APP, slack.USERS)
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{"]|[\[{]\s*$)')
_MESSAGE_KEY = re.compile(r'"(?:chats|messages?|text|contents?|body|ts)"\s*:', re.I)
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|!--|html|smses)", re.I)
_ATTACHMENTS = re.compile(r"\battachments\b", re.I)
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a]")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_ABOUT_A_FOLDER = {"readme", "license", "licence", "copying", "notice", "source"}

Reader = Callable[[LogSource, Context], Iterator[Found]]


class Standing(Enum):
    """How sure it is that a file is a log. This decides whether a file in a folder is read."""

    EXPORT = "an app's export"
    LOG = "a table or JSON file that names its users"
    LOOSE = "read unless it lies in an export, where it is somebody's attachment"
    UNREADABLE = "an export in a format that fedkey does not read"
    NONE = "not a log"


class LogFormat(NamedTuple):
    """A recognised format, and the function that reads a file of it."""

    name: str
    standing: Standing
    read: Reader
    way_out: str = ""  # what to do instead, if this is an export that fedkey cannot read


def recognise(source: LogSource, reading: Reading) -> LogFormat:
    """Return the file's format. An unusable file gets a reader that raises an error to say why."""
    if is_ignored(source):
        return _refusal(Standing.NONE, f"{source.name}: media.")
    head = source.head(HEAD_SIZE)
    lines = head.split("\n")[:HEAD_LINES]
    if len(head) == HEAD_SIZE and 1 < len(lines) < HEAD_LINES:
        lines.pop()  # the last line may be incomplete
    expected = source.suffix in (*delimited.SUFFIXES, *_JSON_SUFFIXES, ".txt")
    if len(_CONTROL.findall(head)) > 2 + len(head) / 50 or head.startswith(("%PDF-", "PK\5\6")):
        return _binary(source, expected)
    if reading.message_a_line:
        return _plain(source)
    if _MARKUP.match(head):
        return _markup(source, head)
    sample = text_exports.sample(head.split("\n"))
    free_text = not (
        _JSON.match(head) or source.suffix in delimited.SUFFIXES or reading.text_column
    )
    if free_text and (export := text_exports.known_by_opening(sample, source.suffix)):
        return _unreadable(source, export)
    if source.suffix not in delimited.SUFFIXES and whatsapp.begins_chat(lines):
        return LogFormat("WhatsApp", Standing.EXPORT, whatsapp.read)
    if _JSON.match(head) and source.suffix not in delimited.SUFFIXES:
        return _json(source, head, reading)
    found = (
        delimited.find_table(lines, source.suffix, AS_IT_IS) if _ATTACHMENTS.search(head) else None
    )
    if found and discord_package.has_columns(found.names):
        return _discord_package(found.read)
    if found := delimited.find_table(lines, source.suffix, reading):
        name = "TSV" if found.separator == "\t" else "CSV"
        return LogFormat(name, _standing(found.names, reading) or Standing.LOOSE, found.read)
    if whatsapp.holds_chat(lines):
        return LogFormat("WhatsApp", Standing.EXPORT, whatsapp.read)
    if head.strip() and source.suffix in _JSON_SUFFIXES:
        return _refusal(
            Standing.LOOSE, f"{source.name}, line 1: not JSON: it must open with [ or {{."
        )
    if head.strip() and (source.suffix in delimited.SUFFIXES or delimited.looks_like_table(lines)):
        return _refusal(Standing.NONE, no_text_column(source, reading))
    if export := text_exports.known_by_repeats(sample):
        return _unreadable(source, export)
    return _plain(source)


def _plain(source: LogSource) -> LogFormat:
    typed = (
        source.suffix in (".txt", ".text", ".log", "")
        and source.stem.lower() not in _ABOUT_A_FOLDER
    )
    return LogFormat("plain text", Standing.LOOSE if typed else Standing.NONE, _read_plain)


def _unreadable(source: LogSource, export: text_exports.Unreadable) -> LogFormat:
    error = (
        f"{source.name}: looks like {export.what}, which fedkey does not read. {export.way_out}\n"
        "If each line really is a message as it was typed, pass --message-a-line."
    )
    if source.suffix in (".vcf", ".ics"):  # chats' exports are full of shared contacts and events
        return _refusal(Standing.NONE, error)
    return LogFormat(export.what, Standing.UNREADABLE, _refuse(error), export.way_out)


def _discord_package(read_rows: Reader) -> LogFormat:
    return LogFormat(
        discord_package.NAME, Standing.EXPORT, partial(discord_package.read, read_rows)
    )


def _binary(source: LogSource, expected: bool) -> LogFormat:
    if expected:
        return _refusal(Standing.LOOSE, source.undecodable(1))
    return _refusal(
        Standing.NONE,
        f"{source.name}: not text, nor a zip, gz or xz archive that holds some. "
        'Save a workbook as "CSV UTF-8". For "Unicode text", pass --encoding utf-16.',
    )


def _markup(source: LogSource, head: str) -> LogFormat:
    if "<smses" in head or "<!ENTITY" in head:
        return LogFormat("SMS Backup & Restore", Standing.EXPORT, sms.read)
    return _refusal(
        Standing.NONE,
        f"{source.name}: HTML, or XML that is not an SMS backup. "
        "Ask the app for its export in JSON.",
    )


def _json(source: LogSource, head: str, reading: Reading) -> LogFormat:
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
            return LogFormat(app.name, Standing.EXPORT, partial(app.read, items))
    if rows and discord_package.has_columns(rows[0]):
        return _discord_package(partial(json_logs.read_json_rows, items))
    if not first:
        return _refusal(
            Standing.NONE, f'{source.name}: holds no list of messages, alone or as "messages".'
        )
    standings = (_standing(tuple(row), reading) for row in rows)
    standing = next(filter(None, standings), Standing.NONE if rows else Standing.LOOSE)
    name = "JSON Lines" if lines else "JSON"
    return LogFormat(name, standing, partial(json_logs.read_json_rows, items))


def _standing(names: tuple[str, ...], reading: Reading) -> Standing | None:
    if not (columns := find_columns(names, reading)):
        return None
    return Standing.LOOSE if columns.user is None else Standing.LOG


def _refusal(standing: Standing, error: InputError | str) -> LogFormat:
    return LogFormat("", standing, _refuse(error))


def _refuse(error: InputError | str) -> Reader:
    def refuse(source: LogSource, context: Context) -> Iterator[Found]:
        raise InputError(str(error))

    return refuse


def _read_plain(source: LogSource, context: Context) -> Iterator[Found]:
    user = context.owner(source)
    return (Entry(user, None, text) for _, line in source.lines() if (text := line.strip()))
