"""Opening the data folder's database, at the newest schema."""

from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.exc import DatabaseError

from fedkey_models.errors import InputError

NAME = "aggregator.sqlite"


def open_database(data: Path) -> Engine:
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    (data / NAME).touch(mode=0o600)
    engine = create_engine(URL.create("sqlite", database=str(data / NAME)), hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = None  # transactions begin below, schema changes included
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")

    # Taking the write lock at the start makes every read-then-write atomic.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    config = Config()
    config.set_main_option("script_location", "fedkey_server:migrations")
    try:
        with engine.begin() as config.attributes["connection"]:
            command.upgrade(config, "head")
    except DatabaseError as error:
        raise InputError(f"{data / NAME}: {error.orig}.") from None
    except CommandError:
        raise InputError(f"{data / NAME}: written by a newer fedkey. Upgrade fedkey.") from None
    return engine
