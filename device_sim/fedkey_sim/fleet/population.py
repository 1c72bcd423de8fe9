"""A log's users. Their text is kept on disk, so an idle device costs only its name in memory."""

import gc
import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from fedkey_device.store import RoundText, newest_training, round_text
from fedkey_sim.benchmark import Split, split_users, within_limit
from fedkey_sim.logs import Entry, entries_by_user
from fedkey_sim.workers.disk_store import DiskStore, LazyMapping

AT_ONCE = 50_000  # the most messages that are in memory while a log is read
# A log is first dealt into this many buckets of whole users, and then sorted bucket by bucket.
BUCKETS = 1024
LONG_HISTORY = 100  # messages; a plan seldom needs to read as many of one user
Row = tuple[str, datetime | None, str]


class DeviceTexts(LazyMapping[RoundText]):
    """The text that each device brings to a round. Its secrets are hidden when it is first used."""

    def __init__(self, typed: Mapping[str, list[str]], file: IO[bytes]) -> None:
        super().__init__(typed, self._text)
        self._typed, self._ready = typed, DiskStore[RoundText](file)

    def skim(self, user: str) -> Iterable[str]:
        """Return a user's training messages in any order, for a caller who may read only a few."""
        if user in self._ready:
            return self[user].training
        if len(messages := self._typed[user]) > LONG_HISTORY:
            return newest_training(messages)
        return self._prepare(user, messages).training

    def _text(self, user: str) -> RoundText:
        if user in self._ready:
            return self._ready[user][0]
        return self._prepare(user, self._typed[user])

    def _prepare(self, user: str, messages: list[str]) -> RoundText:
        self._ready.extend(user, [text := round_text(messages)])
        return text


@dataclass(frozen=True)
class Population:
    """A log's messages by user. Each mapping reads a user's messages from disk on demand."""

    users: Mapping[str, list[str]]  # in time order
    parts: Split
    buckets: Mapping[str, list[Row]]
    file: IO[bytes]

    @cached_property
    def texts(self) -> DeviceTexts:
        """The text that each training user's device brings to a round."""
        return DeviceTexts(self.parts.training, self.file)

    def entries(self) -> dict[str, list[Entry]]:
        """Read the whole log into memory, with its times."""
        return entries_by_user(Entry(*row) for rows in self.buckets.values() for row in rows)

    def fingerprint(self, with_times: bool) -> str:
        """Return a hash of the log, by which a resumed run recognises it."""
        hasher = hashlib.sha256()
        for item in (self.entries() if with_times else self.users).items():
            hasher.update(json.dumps(item, default=datetime.isoformat).encode())
        return hasher.hexdigest()


@contextmanager
def open_population(log: Iterable[Entry]) -> Iterator[Population]:
    """Sort a log by user into an encrypted temporary file, which lasts as long as the block."""
    with TemporaryFile() as file:
        with _seldom_collecting():
            people = _read(iter(log), file)
        yield people


def _read(log: Iterator[Entry], file: IO[bytes]) -> Population:
    buckets, typed = DiskStore[Row](file), DiskStore[str](file)
    _deal_into(buckets, log)
    for rows in buckets.values():
        for user, own in entries_by_user(map(Entry._make, rows)).items():
            typed.extend(user, [entry.text for entry in own])
    users = LazyMapping(sorted(typed), typed.__getitem__)
    return Population(users, split_users(users), buckets, file)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Keep the garbage collector from searching each batch of messages for cycles many times."""
    usual = gc.get_threshold()
    gc.set_threshold(10 * AT_ONCE)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _deal_into(buckets: DiskStore[Row], log: Iterator[Entry]) -> None:
    while some := list(islice(log, AT_ONCE)):
        found = defaultdict[int, list[Row]](list)
        for user, time, text in some:
            found[zlib.crc32(user.encode()) % BUCKETS].append((user, time, within_limit(text)))
        for bucket, rows in found.items():
            buckets.extend(str(bucket), rows)
