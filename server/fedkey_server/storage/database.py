"""Opening the database, SQLite or PostgreSQL, at the newest schema.

Transactions that may write run one at a time on both, so every read-then-write is atomic.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from fedkey_common.errors import InputError

NAME = "aggregator.sqlite"
LOCK_SECONDS = 30
SCRUB_SECONDS = 3  # how long a scrub waits for readers, while writers wait for it
_ADVISORY_LOCK = int.from_bytes(b"fedkey")


def open_database(data: Path, url: str | None, may_create: bool) -> Engine | None:
    """Return the migrated database, or None if there is none and none may be created."""
    # Beside an empty file, SQLite would delete the write-ahead log of the one that was moved away.
    if not (may_create or url or ((data / NAME).exists() and (data / NAME).stat().st_size)):
        return None
    engine = _postgresql(url) if url else _sqlite(data / NAME)
    place = engine.url.set(query={}).render_as_string() if url else data / NAME
    try:
        with engine.begin() as connection:
            if may_create or schema_of(connection):
                _migrate(connection, "head")
                return engine
    except DBAPIError as error:
        raise InputError(f"{place}: {cause(error)}.") from None
    except CommandError:
        raise InputError(f"{place}: written by a newer fedkey. Upgrade fedkey.") from None
    engine.dispose()
    return None


def tables_at(schema: str) -> dict[str, list[str]] | None:
    """Return each table's columns in this version of the schema, or None if it is unknown."""
    engine = create_engine("sqlite://")
    try:
        with engine.begin() as connection:
            _migrate(connection, schema)
            found = inspect(connection).get_multi_columns()
    except CommandError:
        return None
    finally:
        engine.dispose()
    return {name: [column["name"] for column in columns] for (_, name), columns in found.items()}


def _migrate(connection: Connection, schema: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "fedkey_server.storage:migrations")
    command.upgrade(config, schema)


def schema_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def scrub(path: Path) -> bool:
    """Remove all traces of deleted rows from an SQLite database. Return whether that worked.

    `secure_delete` alone misses the write-ahead log, and copies left where a row used to be.
    """

    def empty_the_log() -> bool:
        busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not busy

    try:
        with closing(sqlite3.connect(path, SCRUB_SECONDS)) as connection:
            if not empty_the_log():
                return False
            connection.execute("VACUUM")
            return empty_the_log()
    except sqlite3.OperationalError:
        return False


def cause(error: DBAPIError) -> str:
    """Return the driver's message, without the statement or any details that may quote a row."""
    return str(error.orig).partition("\n")[0]


def for_reading(engine: Engine) -> Engine:
    """Return an engine for the same database whose transactions do not wait for writers."""
    return engine.execution_options(reading=True)


def _writes(connection: Connection) -> bool:
    return not connection.get_execution_options().get("reading")


def _sqlite(path: Path) -> Engine:
    path.touch(mode=0o600)
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": LOCK_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = None  # transactions begin below, schema changes included
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
        )

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if _writes(connection):
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    return engine


def _postgresql(text: str) -> Engine:
    try:
        url = make_url(text)
        if url.get_backend_name() not in ("postgresql", "postgres"):
            raise ValueError
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_pre_ping=True,  # so that a restart of the database costs no request
            connect_args={"connect_timeout": 10},
        )
    except (ArgumentError, ValueError):
        raise InputError("database: must be like postgresql://user:password@host/name.") from None
    except ImportError:
        raise InputError("PostgreSQL needs fedkey's [postgresql] extra. Install that.") from None

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if _writes(connection):
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")

    return engine
