"""Typing logs: who typed what, and when.

`read_logs` streams a log through four stages. `archives` lists the files under each path, inside
folders and archives too. `formats` recognises each file by its content and picks a reader from
`apps` or `tables`. The reader yields an `Entry` for each typed message, and a `Skip` with the
reason for everything else. Last, `summary` counts both, so that nothing is left out silently.
"""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path, PurePath

from fedkey_common.errors import InputError
from fedkey_sim.logs.apps import discord_package
from fedkey_sim.logs.archives import check_exists, refusing_damage, sources
from fedkey_sim.logs.chitchat import read_default_log
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.formats import Standing, recognise
from fedkey_sim.logs.people import by_user, deal, entries_by_user, name_some
from fedkey_sim.logs.sources import LogSource, codec_for
from fedkey_sim.reading import AS_IT_IS, Reading

__all__ = ["Entry", "by_user", "entries_by_user", "read_history", "read_logs", "with_times"]

log = logging.getLogger(__name__)

_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_LOGS = "files with no messages in a known format"
_ATTACHED = "text files that came with an export, read only if named"


def read_logs(
    paths: Sequence[Path], reading: Reading = AS_IT_IS, report: Callable[[str], None] = log.info
) -> Iterator[Entry]:
    """Return the entries of the files, or of the default log if no path is given.

    After the last entry, `report` is called with each line of a summary. A missing file is refused
    by this call, before any file is read.
    """
    for path in paths:
        check_exists(path)
    return _entries(paths, reading, report)


def _entries(
    paths: Sequence[Path], reading: Reading, report: Callable[[str], None]
) -> Iterator[Entry]:
    context = Context(reading)
    summary, where = context.summary, _list(paths)
    found = _tidy(_read_all(paths, context)) if paths else read_default_log()
    if reading.user is not None:
        found = _only(reading.user, found, where)
    entries = summary.count(found)
    yield from entries if reading.devices is None else deal(entries, reading.devices, reading.skew)
    if not summary.users:
        skipped = "".join(f"\nSkipped: {line}" for line in summary.left_out())
        skipped += "".join(f"\nNote: {note}" for note in summary.notes)
        raise InputError(f"{where}: holds no message that a person typed.{skipped}")
    if reading.devices:
        summary.note(f"the messages are dealt to {reading.devices:,} synthetic users.")
    if paths:
        for line in summary.lines():
            report(line)


def read_history(paths: Sequence[Path], reading: Reading = AS_IT_IS) -> list[Entry]:
    """Return one person's messages in time order. The person's name may differ between files."""
    if len(paths) > 1 and reading.user is None:
        parts = (read_history([path], reading) for path in dict.fromkeys(paths))
        return entries_by_user(entry._replace(user="") for part in parts for entry in part)[""]
    users = entries_by_user(read_logs(paths, reading))
    if len(users) != 1:
        names = name_some(Counter({user: len(own) for user, own in users.items()}))
        raise InputError(
            f"{_list(paths)}: holds the messages of {len(users):,} people: {names}. "
            "Pick one with --user NAME."
        )
    return next(iter(users.values()))


def with_times(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Yield the entries that have a time, for a replay in time order. Log how many have none."""
    counts = Counter[bool]()
    for entry in entries:
        counts[entry.time is not None] += 1
        if entry.time is not None:
            yield entry
    if not counts[True]:
        raise InputError(
            "a replay in time order needs times, and no message of the log has one. "
            "If a table holds them, name their column with --time-column."
        )
    if counts[False]:
        log.warning(
            f"Skipped:  messages without a time, which a replay in time order cannot place: "
            f"{counts[False]:,} of {counts.total():,}"
        )


def _list(paths: Sequence[Path]) -> str:
    return ", ".join(map(str, paths)) or "the default log"


def _read_all(paths: Sequence[Path], context: Context) -> Iterator[Found]:
    """Read every file that the user named, and the logs among the files in folders and archives."""
    reading, summary = context.reading, context.summary
    encoding, done = codec_for(reading.encoding), set()
    for path in paths:
        in_export = cache(partial(_holds_export, path, encoding, reading))
        packages = cache(partial(_discord_packages, path, encoding, reading))
        for source in sources(path, encoding):
            with refusing_damage(source):
                kind = recognise(source, reading)
                standing = None if source.named else kind.standing
                if standing is Standing.NONE:
                    summary.skipped_files[_NOT_LOGS].append(source.name)
                elif standing is Standing.UNREADABLE:
                    summary.skipped_files[f"files that look like {kind.name}"].append(source.name)
                    summary.note(f"fedkey does not read {kind.name}. {kind.way_out}")
                elif (standing is Standing.LOOSE and in_export()) or (
                    standing is Standing.LOG and _is_package_record(source, packages)
                ):
                    summary.skipped_files[_ATTACHED].append(source.name)
                elif (place := os.path.realpath(source.name)) in done:
                    summary.skipped_files["files given twice"].append(source.name)
                else:
                    done.add(place)
                    summary.formats[kind.name] += 1
                    yield from kind.read(source, context)


def _holds_export(path: Path, encoding: str, reading: Reading) -> bool:
    if path.is_fifo():  # a pipe cannot be read a second time
        return False
    return any(recognise(s, reading).standing is Standing.EXPORT for s in sources(path, encoding))


def _discord_packages(path: Path, encoding: str, reading: Reading) -> set[PurePath]:
    """Return the top folder of each Discord data package under the path."""
    if path.is_fifo():
        return set()
    return {
        folder.parent
        for source in sources(path, encoding)
        if (folder := discord_package.messages_folder(source))
        and recognise(source, reading).name == discord_package.NAME
    }


def _is_package_record(source: LogSource, packages: Callable[[], set[PurePath]]) -> bool:
    """Return whether the file is one of Discord's records of an account's activity.

    Those records have columns like a log's, but hold nobody's typing.
    """
    folders = discord_package.path_of(source).parent.parents  # no record is in the top folder
    is_channel = discord_package.messages_folder(source)  # a damaged channel must be reported
    return source.suffix == ".json" and not is_channel and not packages().isdisjoint(folders)


def _tidy(found: Iterable[Found]) -> Iterator[Found]:
    """Normalise users' names, and skip the entries that have no text or no user."""
    for item in found:
        if not isinstance(item, Entry):
            yield item
            continue
        user, text = _plain_name(item.user), _without_surrogates(item.text)
        if not text or text.isspace():
            yield Skip.NO_TEXT
        elif not user:
            yield Skip.NO_USER
        else:
            yield item if user is item.user and text is item.text else Entry(user, item.time, text)


def _plain_name(user: str) -> str:
    return (
        user if user.isascii() else unicodedata.normalize("NFC", _without_surrogates(user))
    ).strip()


def _without_surrogates(text: str) -> str:
    """Replace lone surrogates. JSON holds one where an export has cut an emoji in half."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _only(user: str, found: Iterable[Found], where: str) -> Iterator[Found]:
    user, others, seen = _plain_name(user), Counter[str](), False
    for item in found:
        if isinstance(item, Entry) and item.user != user:
            others[item.user] += 1
            yield Skip.OTHER_USER
        else:
            seen = seen or isinstance(item, Entry)
            yield item
    if others and not seen:
        alike = Counter({name: n for name, n in others.items() if user.lower() in name.lower()})
        raise InputError(f"{where}: nobody is named {user!r}. It has {name_some(alike or others)}.")
