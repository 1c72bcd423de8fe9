"""The store of what one person has typed, in SQLite. It stays on the device.

Secrets and forgotten words are replaced by a placeholder before a message is written. The store
keeps a window of recent text, limited by size and by age, and the personal model that was trained
on that text. Every tenth message is held back from training, so that models can be scored fairly.
The store also keeps what the person taught the keyboard: added words, shortcuts, the words that
they insisted on, and the offset of their touches.
"""

import logging
import secrets
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_device.store.database import Database, Locked
from fedkey_device.store.forgetting import folded, forms
from fedkey_device.store.formats import FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4, VERSION
from fedkey_device.store.messages import (
    HOLD_BACK_EVERY,
    MAX_MESSAGE,
    RoundText,
    TrainingText,
    is_held_back,
    scrubbed,
    without,
)
from fedkey_device.store.state import INSISTED_BYTES, MAX_INSISTED, read_state, salted_hash
from fedkey_device.store.window import (
    MASK_DAYS,
    MAX_CHARACTERS,
    MAX_DAYS,
    Window,
    newest_training,
    round_text,
)
from fedkey_models.text import Kind, split
from fedkey_models.text.redaction import refiltered

__all__ = [
    "HOLD_BACK_EVERY",
    "INSISTED_BYTES",
    "MASK_DAYS",
    "MAX_CHARACTERS",
    "MAX_DAYS",
    "MAX_INSISTED",
    "MAX_MESSAGE",
    "NAME",
    "VERSION",
    "RoundText",
    "Store",
    "TrainingText",
    "is_held_back",
    "newest_training",
    "round_text",
    "scrubbed",
    "wipe",
]

log = logging.getLogger(__name__)

NAME = "store.sqlite"
LOCK_SECONDS = 10.0
_KEYS = "FROM learnt WHERE name LIKE 'memory %'"  # the rows that hold the personal memory's keys


class Store(Window):
    """A store in `folder`, or in memory if there is no folder.

    Each change is one transaction, so a killed process loses at most that change. The store waits
    `patience` seconds for another process to release the file.
    """

    def __init__(
        self,
        folder: Path | None = None,
        clock: Callable[[], float] = time.time,
        patience: float = LOCK_SECONDS,
    ) -> None:
        if folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / NAME).touch(mode=0o600)
            (folder / NAME).chmod(0o600)
        super().__init__(Database(folder / NAME if folder else None, patience), clock)
        try:
            self._file.change_even_if_full(self._prepare)
            self.expire()
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def add_new(self, log: Sequence[str]) -> int:
        """Store the messages of a log that are not stored yet, and return how many there were."""
        with closing(Store()) as scratch:  # the log as it would be kept, within the window
            scratch.add(log)
            offered = [typed for _, typed in scratch._rows()]
        with self._file.transaction():
            forgotten = self.forgotten()
            held, new = Counter(typed.text for _, typed in self._rows()), []
            for message in (without(typed, forgotten) for typed in offered):
                held[message.text] -= 1
                if held[message.text] < 0:
                    new.append(message)
            self._insert(new)
        return len(new)

    def forget(self, *words: str) -> None:
        """Delete words from the stored text, with any learnt model, and never store them again."""
        units = [split(word) for word in words]
        if any([unit.kind for unit in found] != [Kind.WORD] for found in units):
            raise InputError("only single words can be forgotten. Give each word separately.")
        listed = {folded(unit.text) for (unit,) in units}

        def is_listed(word: str) -> bool:
            return not listed.isdisjoint(forms(word))

        def change(may_grow: bool) -> None:
            with self._file.transaction() as db:
                db.execute("DELETE FROM learnt")
                self._edit(lambda typed: without(typed, is_listed), may_grow)
                if (entries := self.entries()) != (kept := entries.forgetting(is_listed)):
                    self._keep("entries", kept.encode())
                hashes = [[salted_hash(self._state("salt", bytes), word)] for word in listed]
                db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", hashes)
                db.execute("UPDATE state SET generation = generation + 1")

        self._file.change_even_if_full(change)

    def wipe(self) -> None:
        """Delete everything but the settings `joins_rounds` and `offensive`."""
        _wipe(self._file)

    def learnt(self, name: str) -> bytes | None:
        """Return the model stored under this name, or None if it is missing or damaged."""
        with self._file.transaction(writes=False) as db:
            row = db.execute("SELECT data, checksum FROM learnt WHERE name = ?", [name]).fetchone()
        if row and not (isinstance(row[0], bytes) and row[1] in (None, zlib.crc32(row[0]))):
            self.warn_of_damaged_model()
            return None
        return row[0] if row else None

    def warn_of_damaged_model(self) -> None:
        self._warn("the personal model is damaged. `fedkey personal learn` trains it again.")

    def keep_learnt(
        self, name: str, data: bytes, source: TrainingText, afresh: bool = True
    ) -> None:
        """Store a model that was learnt from `source`. It expires with the oldest of that text.

        Nothing is stored if text has been erased since `source` was read. With `afresh` false, the
        model replaces a stored one and keeps that one's date.
        """
        with self._file.transaction() as db:
            row = [data, zlib.crc32(data), name]
            if source.generation == self.generation and afresh:
                columns = "learnt (data, checksum, name, time)"
                db.execute(f"REPLACE INTO {columns} VALUES (?, ?, ?, ?)", [*row, source.since])
            elif source.generation == self.generation:
                db.execute("UPDATE learnt SET data = ?, checksum = ? WHERE name = ?", row)

    def memory_keys(self) -> Iterator[bytes]:
        """Return the parts that `keep_memory_keys` stored, or none if any of them is damaged."""
        with self._file.transaction(writes=False) as db:
            rows = db.execute(f"SELECT data, checksum {_KEYS} ORDER BY name").fetchall()
        is_whole = all(isinstance(data, bytes) and zlib.crc32(data) == crc for data, crc in rows)
        return (data for data, _ in rows if is_whole)

    def keep_memory_keys(self, parts: Iterable[bytes], since: float, generation: int) -> None:
        """Store keys that expire with the text of date `since`, unless text has been erased."""
        rows = ((f"memory {n:04}", since, data, zlib.crc32(data)) for n, data in enumerate(parts))
        with self._file.transaction() as db:
            if generation == self.generation:
                db.execute(f"DELETE {_KEYS}")
                columns = "learnt (name, time, data, checksum)"
                db.executemany(f"INSERT INTO {columns} VALUES (?, ?, ?, ?)", rows)

    def _prepare(self, may_grow: bool) -> None:
        """Check the file before anything is written to it, and bring it to the present format."""
        with self._file.transaction() as db:
            db.execute("PRAGMA cache_size = -256")  # KiB
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"{self._file.place}: written by a newer fedkey. Upgrade fedkey.")
            if version < 0 or db.execute("PRAGMA quick_check(1)").fetchone() != (b"ok",):
                raise self._file.damaged()
            if version < 1:
                for statement in FORMAT_1:
                    db.execute(statement)
                db.execute("INSERT INTO state VALUES (?, 1, 0, 0, 0, 0)", [secrets.token_bytes(16)])
            if version < 2:
                for statement in FORMAT_2:
                    db.execute(statement)
                # Format 1 was written with filters that let more through.
                forgotten = self.forgotten()
                if self._edit(lambda typed: without(refiltered(typed), forgotten), may_grow):
                    db.execute("DELETE FROM learnt")
                    db.execute("UPDATE state SET generation = generation + 1")
            if version < 3:
                for statement in FORMAT_3:
                    db.execute(statement)
            if version < 4:
                for statement in FORMAT_4:
                    db.execute(statement)


def wipe(folder: Path) -> None:
    """Wipe the store in a folder, even if it is too damaged to open."""
    with closing(Database(folder / NAME, LOCK_SECONDS)) as file:
        _wipe(file)


def _wipe(file: Database) -> None:
    try:
        switches = [read_state(file, column, int) for column in ("joins_rounds", "offensive")]
    except Locked:
        raise
    except InputError:
        log.warning(f"{file.place}: the two switches could not be read, so both are now off.")
        switches = [False, False]
    with closing(Store()) as empty:
        with empty._file.transaction() as db:
            db.execute(
                "UPDATE state SET joins_rounds = ?, offensive = ?, generation = ?, calendar = NULL",
                [*switches, secrets.randbits(48)],
            )
        file.replace_with(empty._file)
