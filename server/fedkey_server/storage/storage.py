"""Everything that an aggregator keeps. The server and the operator's commands share it."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

from filelock import FileLock
from sqlalchemy import Select, select, update
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.orm import Session

from fedkey_common.errors import InputError
from fedkey_server.storage import pairing
from fedkey_server.storage.database import cause, for_reading, open_database, scrub
from fedkey_server.storage.file_store import FILES, MASTERS, FileStore
from fedkey_server.storage.keyring import Keyring
from fedkey_server.storage.tables import Progress, Service

# A full disk, a database that is down, a damaged file.
FAILURES = OSError, SQLAlchemyError, sqlite3.Error, InputError


def describe(error: BaseException) -> str:
    return cause(error) if isinstance(error, DBAPIError) else str(error)


@lru_cache
def _for_sqlite(query: Select[*tuple[Any, ...]]) -> str:
    return str(query.compile(dialect=sqlite.dialect()))


class Storage:
    def __init__(self, data: Path, database: str | None = None, replacing: bool = False) -> None:
        """Open a data folder. A used folder gets a new database only when `replacing` is true."""
        if data.is_file():
            raise InputError(f"{data}: a file, not a folder. Choose another --data.")
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        engine = open_database(data, database, may_create=replacing or not pairing.is_used(data))
        if engine is None:
            raise pairing.no_database(data)
        self.data, self.engine = data, engine
        self.reader = for_reading(self.engine)
        # SQLite's readers wait for no writer and no network, so the event loop may read.
        self.reads_at_once = engine.name == "sqlite"
        self._kept = engine.raw_connection() if self.reads_at_once else None
        self._kept_lock = Lock()
        self.files = FileStore(data / FILES)  # any enrolled device may download these
        self.masters = FileStore(data / MASTERS)  # float weights and optimiser state
        # Held while files are added or deleted, so that none goes between its write and its commit.
        self.models_lock = FileLock(data / "models.lock")
        self._scrub_due = data / "scrub.due"

    def close(self) -> None:
        if self._kept:
            self._kept.close()
        self.engine.dispose()

    def look_up(self, query: Select[*tuple[Any, ...]], key: str) -> Sequence[Any] | None:
        """Return the row that a query finds for its parameter `key`, or None.

        This is for what every request asks. On SQLite it calls the driver on a connection that is
        kept, as SQLAlchemy's own work would cost more than the rest of a check-in.
        """
        if not self._kept:
            with self.reader.connect() as connection:
                return connection.execute(query, {"key": key}).first()
        with self._kept_lock:
            rows = self._kept.cursor().execute(_for_sqlite(query), (key,)).fetchall()
        return rows[0] if rows else None

    def read(self) -> Session:
        return Session(self.reader)

    @contextmanager
    def write(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as db, db.begin():
            yield db

    def service(self) -> Service | None:
        """Return the service's row, or None before the first start."""
        with self.read() as db:
            return db.scalar(select(Service))

    def check(self) -> None:
        """Raise InputError unless the database, the keys and the model files belong together."""
        with self.models_lock, self.read() as db:
            if self.service():
                self.check_keys()
            pairing.check(self.data, db)

    def check_keys(self) -> None:
        """Raise InputError if the keys are missing, damaged or another database's."""
        _ = self.keys

    def record_position(self) -> None:
        with self.models_lock, self.read() as db:
            pairing.record(self.data, db)

    def rehearse_save(self, sizes: list[int]) -> None:
        """Write files of these sizes and a transaction, as a round does, and keep nothing."""
        with ExitStack() as stack:
            for size in sizes:
                file = stack.enter_context(TemporaryFile(dir=self.masters.folder))
                file.write(os.urandom(size))  # a file system may compress zeros to nothing
                file.flush()
                os.fsync(file.fileno())
            with self.write() as db:
                for change in (1, -1):
                    db.execute(update(Progress).values(sums=Progress.sums + change))

    def scrub(self) -> bool:
        """Remove what is left of deleted accounts from SQLite's files. Return whether it is gone.

        If it is not, `scrub_is_due` tells the running aggregator to try again.
        """
        if self.engine.name != "sqlite":
            return True
        with FileLock(self.data / "scrub.lock"):
            if scrub(Path(str(self.engine.url.database))):
                self._scrub_due.unlink(missing_ok=True)
                return True
            with suppress(OSError):  # the next start scrubs in any case
                self._scrub_due.touch()
            return False

    @property
    def scrub_is_due(self) -> bool:
        return self._scrub_due.exists()

    @cached_property
    def keys(self) -> Keyring:
        keys, service = Keyring.load(self.data), self.service()
        if service and service.key != keys.key:
            raise InputError(f"{self.data}: its keys belong to another database. Restore a backup.")
        return keys

    def forget_keys(self) -> None:
        """Read the keys again at their next use, since a restore may have replaced them."""
        vars(self).pop("keys", None)
