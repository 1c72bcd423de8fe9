"""The bundles that devices may download. Releases differ only in their weights."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from fedkey_models.bundle import Bundle, Manifest
from fedkey_server.file_store import FileStore
from fedkey_server.tables import Release


def publish(db: Session, store: FileStore, bundle: Bundle, now: float) -> None:
    for data in bundle.files.values():
        store.put(data)
    db.add(Release(time=now, manifest=bundle.manifest.encode().decode()))


def manifests(db: Session) -> list[Manifest]:
    """Oldest first."""
    rows = db.scalars(select(Release).order_by(Release.number))
    return [Manifest.parse(row.manifest.encode(), f"release {row.number}") for row in rows]


def load(store: FileStore, manifest: Manifest) -> Bundle:
    return Bundle(manifest, {name: store.get(hashed) for name, hashed in manifest.files.items()})
