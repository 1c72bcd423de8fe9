"""The bundles that devices may download, and the files that can go."""

import secrets

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fedkey_models.bundle import Bundle, Manifest
from fedkey_models.layout import Task
from fedkey_server.learning import start_from
from fedkey_server.storage import Storage
from fedkey_server.tables import Progress, Release


def publish(
    db: Session, storage: Storage, bundle: Bundle, origin: str, base: str | None, now: float
) -> Release:
    """Without a `base`, the bundle is its own."""
    for data in bundle.files.values():
        storage.files.put(data)
    name = storage.files.put(bundle.manifest.encode())
    number = (db.scalar(select(func.max(Release.number))) or 0) + 1
    release = Release(number=number, time=now, origin=origin, manifest=name, base=base or name)
    db.add(release)
    return release


def begin_again(
    db: Session, storage: Storage, bundle: Bundle, origin: str, base: str | None, now: float
) -> Release:
    """Publish the bundle and train on from it, or the next candidate would undo the change."""
    for task in Task:
        progress = db.get(Progress, task) or Progress(task=task, master="", training="")
        start_from(bundle, progress, storage)
        progress.stamp = secrets.token_hex()
        db.add(progress)
    return publish(db, storage, bundle, origin, base, now)


def newest(db: Session, count: int | None) -> list[Release]:
    return list(db.scalars(select(Release).order_by(Release.number.desc()).limit(count)))


def load(storage: Storage, name: str) -> Bundle:
    """By the hash of its manifest."""
    manifest = _manifest(storage, name)
    return Bundle(manifest, {file: storage.files.get(it) for file, it in manifest.files.items()})


def files_in_use(db: Session, storage: Storage, keep: int) -> tuple[set[str], set[str]]:
    """Of `storage.files` and of `storage.masters`."""
    progress = db.scalars(select(Progress)).all()
    named = {name for row in newest(db, keep) for name in (row.manifest, row.base)}
    manifests = {name for name in named if name in storage.files}  # `keep` may have been lower
    files = {file for name in manifests for file in _manifest(storage, name).files.values()}
    files |= {name for row in progress for name in (row.training, row.candidate) if name}
    return files | manifests, {row.master for row in progress}


def tidy(storage: Storage, keep: int) -> None:
    with storage.models_lock, storage.read() as db:
        files, masters = files_in_use(db, storage, keep)
        storage.files.keep_only(files)
        storage.masters.keep_only(masters)


def _manifest(storage: Storage, name: str) -> Manifest:
    return Manifest.parse(storage.files.get(name), str(storage.files.folder / name))
