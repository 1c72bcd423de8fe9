"""Whether a data folder and a database belong together.

The database says which model files matter, and the others are deleted. With an empty database, or
an older copy, that would delete the releases. So the folder keeps a bookmark of how far its
database has come. The bookmark is written after each commit: a kill can leave it behind the
database, but never ahead of it.
"""

from pathlib import Path
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fedkey_common.errors import InputError
from fedkey_server.storage.file_store import FILES, MASTERS, write_durably
from fedkey_server.storage.tables import Progress, ReleaseRecord

BOOKMARK = "bookmark.txt"


class Position(NamedTuple):
    commits: int  # releases and rounds
    masters: list[str]  # these tell apart two histories of the same length


BEGINNING = Position(0, [])


def is_used(data: Path) -> bool:
    """Return whether the folder holds an aggregator's work, and not just an unfinished start."""
    if bookmark := _bookmark(data):
        return bookmark != BEGINNING
    return any(path for name in (FILES, MASTERS) for path in (data / name).glob("[0-9a-f]*"))


def no_database(data: Path) -> InputError:
    return InputError(
        f"{data}: holds an aggregator's releases, but the database is missing or empty. Put "
        "aggregator.sqlite back, correct the setting `database`, or restore a backup with "
        "--overwrite. Nothing was deleted."
    )


def check(data: Path, db: Session) -> None:
    """Raise InputError unless the database is the folder's own. Hold the models lock."""
    position, bookmark = _position(db), _bookmark(data)
    if position == bookmark:
        return
    if position == BEGINNING:
        if is_used(data):
            raise no_database(data)
        return
    has_masters = all((data / MASTERS / name).is_file() for name in position.masters)
    is_older = bookmark is not None and bookmark.commits >= position.commits
    if is_older or not has_masters:
        found = "is older than this folder" if is_older else "names models that this folder lacks"
        raise InputError(
            f"{data}: the database {found}. Put back the two that belong together, or restore a "
            "backup with --overwrite. Nothing was deleted. To give up what the database does not "
            f"know, run `fedkey admin rollback {_latest_release(db)} --trust-database`."
        )


def record(data: Path, db: Session) -> None:
    """Move the bookmark to where the database stands. Hold the models lock."""
    if (position := _position(db)) != _bookmark(data):
        _write(data, position)


def expect_new_database(data: Path) -> None:
    """Call this before a first start or a restore, so that either can be repeated after a kill."""
    if is_used(data):
        (data / BOOKMARK).unlink(missing_ok=True)
    else:
        _write(data, BEGINNING)


def _position(db: Session) -> Position:
    rows = db.execute(select(Progress.round, Progress.master).order_by(Progress.task)).all()
    return Position(_latest_release(db) + sum(r.round for r in rows), [r.master for r in rows])


def _latest_release(db: Session) -> int:
    return db.scalar(select(func.max(ReleaseRecord.number))) or 0


def _bookmark(data: Path) -> Position | None:
    """Return None if the bookmark is damaged, or if the folder has none yet."""
    try:
        commits, *masters = (data / BOOKMARK).read_text("ascii").split()
        return Position(int(commits), masters)
    except (FileNotFoundError, ValueError):
        return None


def _write(data: Path, position: Position) -> None:
    lines = (position.commits, *position.masters)
    write_durably(data / BOOKMARK, "".join(f"{line}\n" for line in lines).encode())
