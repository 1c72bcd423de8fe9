"""Publishing the bundles that devices download, and deleting the files that are no longer kept."""

import secrets
from collections.abc import Iterable
from functools import cache

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle, Manifest
from fedkey_models.format.flat import parse_stored
from fedkey_server.storage import pairing
from fedkey_server.storage.file_store import HASH, DamagedFileError
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import Progress, ReleaseRecord
from fedkey_server.training.candidates import start_from


def publish(
    db: Session, storage: Storage, bundle: Bundle, origin: str, base: str | None, now: float
) -> ReleaseRecord:
    """Store the bundle as the next release.

    `base` is the manifest of the release that it descends from, or None if it starts a new line.
    """
    for data in bundle.files.values():
        storage.files.put(data)
    name = storage.files.put(bundle.manifest.encode())
    number = (db.scalar(select(func.max(ReleaseRecord.number))) or 0) + 1
    release = ReleaseRecord(
        number=number, time=now, origin=origin, manifest=name, base=base or name
    )
    db.add(release)
    return release


def begin_again(
    db: Session, storage: Storage, bundle: Bundle, origin: str, base: str | None, now: float
) -> ReleaseRecord:
    """Publish the bundle, and restart training from it so that no candidate undoes the change."""
    for task in bundle.tasks:
        progress = db.get(Progress, task) or Progress(task=task, master="", training="")
        start_from(bundle, progress, storage)
        db.add(progress)
    restart_rounds(db)  # also those of any task that the bundle has no model for
    return publish(db, storage, bundle, origin, base, now)


def restart_rounds(db: Session) -> None:
    """Have the running aggregator drop its open rounds, and read the latest release again."""
    for progress in db.scalars(select(Progress)).all():
        progress.stamp = secrets.token_hex()


def add_first_weights(storage: Storage, now: float) -> None:
    """Publish the latest release again with its base's weights, if it was made without them.

    Releases of fedkey 0.1 were. A device needs those weights for its shortlist, and has no copy.
    """
    with storage.models_lock:
        with storage.read() as db:
            row = latest(db)
        release = load(storage, row.manifest)
        if (completed := release.descending_from(load(storage, row.base))) is not release:
            with storage.write() as db:
                publish(db, storage, completed, "first weights added", row.base, now)
            storage.record_position()


def latest(db: Session) -> ReleaseRecord:
    (row,) = newest(db, 1)
    return row


def newest(db: Session, count: int | None) -> list[ReleaseRecord]:
    return list(
        db.scalars(select(ReleaseRecord).order_by(ReleaseRecord.number.desc()).limit(count))
    )


def load(storage: Storage, name: str) -> Bundle:
    """Return the bundle whose manifest has the hash `name`."""
    manifest = _manifest(storage, name)
    return Bundle(
        manifest, {file: storage.files.get(sha256) for file, sha256 in manifest.files.items()}
    )


def whole(storage: Storage, rows: Iterable[ReleaseRecord]) -> set[int]:
    """Return the numbers of the releases whose files are all there, and undamaged."""
    is_whole = cache(storage.files.is_whole)  # releases share most of their files
    return {row.number for row in rows if all(map(is_whole, _files_of(storage, row.manifest)))}


def needed_files(db: Session, storage: Storage) -> tuple[set[str], set[str]]:
    """Return the names that rounds cannot do without, in `storage.files` and `storage.masters`."""
    progress, release = db.scalars(select(Progress)).all(), latest(db)
    manifests = {release.manifest, release.base}
    files = {file for name in manifests for file in _manifest(storage, name).files.values()}
    files |= {name for row in progress for name in (row.training, row.candidate) if name}
    return files | manifests, {row.master for row in progress}


def check_needed_files(db: Session, storage: Storage) -> None:
    """Raise InputError if a file that rounds cannot do without is missing or damaged."""
    try:
        needed = needed_files(db, storage)
        for store, names in zip((storage.files, storage.masters), needed, strict=True):
            for name in names:
                store.get(name)
    except DamagedFileError as error:
        raise InputError(
            f"{error} Rounds need this file. Restore a backup, or go on from a whole release "
            "with `fedkey admin rollback`, or with `export` and `import`."
        ) from None


def kept(db: Session, keep: int) -> list[ReleaseRecord]:
    """Return the `keep` newest releases, and the last one on another base.

    That one is kept however old it is, so that an upgrade or an import can always be undone.
    """
    rows = newest(db, keep)
    others = select(ReleaseRecord).where(ReleaseRecord.base != rows[0].base)
    last = db.scalar(others.order_by(ReleaseRecord.number.desc()).limit(1))
    return [*rows, last] if last and last.number < rows[-1].number else rows


def kept_files(db: Session, storage: Storage, keep: int) -> set[str]:
    """Return the names of the kept releases' files. Some may be missing or damaged."""
    manifests = {name for row in kept(db, keep) for name in (row.manifest, row.base)}
    return {file for name in manifests for file in _files_of(storage, name)}


def tidy(storage: Storage, keep: int) -> None:
    """Delete the files that are no longer kept. Raise InputError if the database is another's."""
    with storage.models_lock, storage.read() as db:
        pairing.check(storage.data, db)
        files, masters = needed_files(db, storage)
        storage.files.keep_only(files | kept_files(db, storage, keep))
        storage.masters.keep_only(masters)
        pairing.record(storage.data, db)


def _files_of(storage: Storage, manifest: str) -> set[str]:
    """Return the hashes of a manifest and of its files.

    The manifest is searched and not parsed, so that damage to it does not get its files deleted.
    """
    try:
        text = (storage.files.folder / manifest).read_text("latin-1")
    except OSError:
        return {manifest}
    return {manifest, *HASH.findall(text)}


def _manifest(storage: Storage, name: str) -> Manifest:
    return parse_stored(storage.files.get(name), str(storage.files.folder / name))
