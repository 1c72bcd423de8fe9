"""Everything that an aggregator keeps. The server and the operator's commands share it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.orm import Session

from fedkey_models.errors import InputError
from fedkey_server.database import cause, for_reading, open_database
from fedkey_server.file_store import FileStore
from fedkey_server.keyring import Keyring
from fedkey_server.tables import Service

# A full disk, a database that is down, a damaged file.
FAILURES = OSError, SQLAlchemyError, InputError


def describe(error: BaseException) -> str:
    return cause(error) if isinstance(error, DBAPIError) else str(error)


class Storage:
    def __init__(self, data: Path, database: str | None = None) -> None:
        if data.is_file():
            raise InputError(f"{data}: a file, not a folder. Choose another --data.")
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.data, self.engine = data, open_database(data, database)
        self.reader = for_reading(self.engine)
        self.files = FileStore(data / "files")  # any enrolled device may download these
        self.masters = FileStore(data / "masters")  # float weights and optimiser state
        # Held while files are added or deleted, so that none goes between its write and its commit.
        self.models_lock = FileLock(data / "models.lock")

    def close(self) -> None:
        self.engine.dispose()

    def read(self) -> Session:
        return Session(self.reader)

    @contextmanager
    def write(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as db, db.begin():
            yield db

    def service(self) -> Service | None:
        """None until the first start."""
        with self.read() as db:
            return db.scalar(select(Service))

    @cached_property
    def keys(self) -> Keyring:
        keys, service = Keyring.load(self.data), self.service()
        if service and service.key != keys.key:
            raise InputError(f"{self.data}: its keys belong to another database. Restore a backup.")
        return keys

    def forget_keys(self) -> None:
        """A restore may have replaced them."""
        vars(self).pop("keys", None)
