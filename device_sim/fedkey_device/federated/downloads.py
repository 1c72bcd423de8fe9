"""Releases on a device: downloading one, and keeping the last good one."""

import shutil
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp

from fedkey_device.federated.client import Client
from fedkey_models.bundle import GRAPHS, Bundle, Manifest, digest
from fedkey_protocol.messages import Release

MODEL = "model"


def latest_bundle(client: Client, release: Release, held: Bundle) -> Bundle:
    """The release's weights, steps and vocabulary, but never its graphs."""
    if release.manifest == digest(held.manifest.encode()):
        return held
    manifest = Manifest.parse(client.file(release.manifest), f"release {release.number}")
    manifest = manifest.with_files({name: held.manifest.files[name] for name in GRAPHS})
    files = {
        name: held.files[name] if held.manifest.files[name] == it else download(client, it)
        for name, it in manifest.files.items()
    }
    return Bundle(manifest, files)


def download(client: Client, sha256: str) -> bytes:
    return _shared(client.file(sha256))


@lru_cache(maxsize=8)
def _shared(data: bytes) -> bytes:
    """Devices that live in one process, as a simulation's do, hold one copy between them."""
    return data


def keep(bundle: Bundle, folder: Path) -> None:
    """As `folder/model`: a link to a whole bundle, which one rename turns to the next."""
    fresh = Path(mkdtemp(prefix=f".{MODEL}-", dir=folder))
    link, staged = folder / MODEL, fresh / ".link"
    try:
        bundle.save(fresh)
        staged.symlink_to(fresh.name, target_is_directory=True)
        if link.is_dir() and not link.is_symlink():
            link.rename(mkdtemp(prefix=f"{MODEL}.replaced-", dir=folder))  # not ours to delete
        staged.replace(link)
    finally:
        for other in folder.glob(f".{MODEL}-*"):
            if other.resolve() != link.resolve():
                shutil.rmtree(other)
