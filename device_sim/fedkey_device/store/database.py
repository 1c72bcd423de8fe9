"""The store's SQLite file, which may be locked, damaged or on a full disk.

SQLite's own messages can quote a row, so none of them is passed on.
"""

import logging
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fedkey_common.errors import InputError

log = logging.getLogger(__name__)

_WRITE_FAULTS = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
)


class Locked(InputError):  # noqa: N818
    """Another process has held the file for too long."""


class Unwritable(InputError):  # noqa: N818
    """The disk is full, or refuses writes."""


class Database:
    """A SQLite file, or memory if there is no path. It waits `patience` seconds for a lock."""

    def __init__(self, path: Path | None, patience: float) -> None:
        self._path, self._patience = path, patience
        self.place = str(path or ":memory:")
        self._connect()

    def close(self) -> None:
        self._db.close()

    def damaged(self) -> InputError:
        return InputError(
            f"{self.place}: the file is damaged, and has been left as it is. "
            "Put a copy back, or start afresh with `fedkey personal wipe`."
        )

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[sqlite3.Connection]:
        """Open a transaction that commits when the block ends, or join one that is open."""
        if self._db.in_transaction:
            yield self._db
            return
        with self._explained(), self._db:
            self._begin("EXCLUSIVE" if writes else "DEFERRED")
            yield self._db

    def change_even_if_full(self, change: Callable[[bool], None]) -> None:
        """Make a change even on a full disk. `change` is told whether the file may grow.

        With no room for a journal, a kill during the commit could damage the file.
        """
        try:
            with self.transaction():
                change(True)
        except Unwritable:
            with self._explained():
                self._db.execute("PRAGMA journal_mode = MEMORY")
                try:
                    with self.transaction():
                        change(False)
                finally:
                    self._db.execute("PRAGMA journal_mode = DELETE")

    def replace_with(self, other: "Database") -> None:
        """Overwrite all that the file holds, even if it is damaged or the disk is full."""
        try:
            with self.transaction():
                pass  # `backup` would wait for a lock without end
            with self._explained():
                other._db.backup(self._db)
        except Locked:
            raise
        except InputError:
            if not self._path:
                raise
            self._overwrite(self._path, other._db.serialize())

    def _overwrite(self, path: Path, image: bytes) -> None:
        with suppress(sqlite3.Error, UnicodeDecodeError):  # a damaged file cannot be locked
            self._db.execute("BEGIN EXCLUSIVE")
        with path.open("r+b") as file:
            file.write(image.ljust(path.stat().st_size, b"\0"))
            file.flush()
            os.fsync(file.fileno())
            file.truncate(len(image))
            Path(f"{path}-journal").unlink(missing_ok=True)
        self._db.close()
        self._connect()

    def _connect(self) -> None:
        with self._explained():
            self._db = sqlite3.connect(
                self.place, timeout=0.5, isolation_level=None, check_same_thread=False
            )
            self._db.text_factory = bytes  # so that one bad byte spoils one row only
            self._db.execute("PRAGMA secure_delete = ON")  # deleted text is overwritten

    def _begin(self, kind: str) -> None:
        """Wait for the lock here and not in SQLite, where Ctrl-C would go unheard."""
        start, said = time.monotonic(), False
        while True:
            try:
                self._db.execute(f"BEGIN {kind}")
                self._db.execute("PRAGMA schema_version")  # a read takes the shared lock
                return
            except sqlite3.OperationalError as error:
                self._db.rollback()
                waited = time.monotonic() - start
                if _code(error) != sqlite3.SQLITE_BUSY or waited >= self._patience:
                    raise
            if waited > 2 and not said:
                log.info(f"{self.place}: waiting for another program to release the file")
                said = True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if _code(error) == sqlite3.SQLITE_BUSY:
                raise Locked(f"{self.place}: locked by another program. Try again.") from None
            if _code(error) in _WRITE_FAULTS:
                raise Unwritable(
                    f"{self.place}: cannot be written. Is the disk full, or read-only?"
                ) from None
            raise self.damaged() from None


def _code(error: Exception) -> int:
    """Return SQLite's primary result code, or 0."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
