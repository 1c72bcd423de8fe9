"""A log's users. Their text is kept on disk, so an idle device costs only its name in memory."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from tempfile import TemporaryFile

from fedkey_device.store import RoundText, round_text
from fedkey_sim.benchmark import Split, split_users, within_limit
from fedkey_sim.logs import Entry, entries_by_user
from fedkey_sim.workers.disk_store import DiskStore, LazyMapping

AT_ONCE = 50_000  # the most messages that are in memory while a log is read
Row = tuple[datetime | None, str]


@dataclass(frozen=True)
class Population:
    """A log's messages by user. Each mapping reads a user's messages from disk on demand."""

    entries: Mapping[str, list[Entry]]  # in time order
    users: Mapping[str, list[str]]  # the same, without the times
    parts: Split
    texts: Mapping[str, RoundText]  # of the training users only


@contextmanager
def open_population(log: Iterable[Entry]) -> Iterator[Population]:
    """Sort a log by user into an encrypted temporary file, which lasts as long as the block."""
    with TemporaryFile() as file:
        rows, users, texts = DiskStore[Row](file), DiskStore[str](file), DiskStore[RoundText](file)
        _sort_by_user(iter(log), rows)
        entries = LazyMapping(
            sorted(rows), lambda u: entries_by_user(Entry(u, *row) for row in rows[u])[u]
        )
        for user, own in entries.items():
            users.extend(user, [entry.text for entry in own])
        parts = split_users(users)
        for user, messages in parts.training.items():
            texts.extend(user, [round_text(messages)])
        yield Population(entries, users, parts, LazyMapping(texts, lambda user: texts[user][0]))


def _sort_by_user(log: Iterator[Entry], rows: DiskStore[Row]) -> None:
    while some := list(islice(log, AT_ONCE)):
        found = defaultdict[str, list[Row]](list)
        for user, time, text in some:
            found[user].append((time, within_limit(text)))
        for user, own in found.items():
            rows.extend(user, own)


def fingerprint(entries: Mapping[str, list[Entry]]) -> str:
    """Return a hash of the whole log, by which a resumed run recognises it."""
    hasher = hashlib.sha256()
    for own in entries.values():
        hasher.update(json.dumps(own, default=datetime.isoformat).encode())
    return hasher.hexdigest()
