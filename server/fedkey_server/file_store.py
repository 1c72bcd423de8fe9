"""Model files, each under its own hash. The database says which of them matter."""

import os
from collections.abc import Collection
from pathlib import Path

from fedkey_models.bundle import digest
from fedkey_models.errors import InputError
from fedkey_models.files import write_atomically


def write_durably(path: Path, data: bytes) -> None:
    """Private, and under its name on the disk before any transaction refers to it."""
    write_atomically(path, data, mode=0o600)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


class FileStore:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self.folder = folder

    def __contains__(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def put(self, data: bytes) -> str:
        name = digest(data)
        if name not in self or (self.folder / name).read_bytes() != data:
            write_durably(self.folder / name, data)
        return name

    def get(self, name: str) -> bytes:
        data = (self.folder / name).read_bytes()
        if digest(data) != name:
            raise InputError(f"{self.folder / name}: damaged. Restore a backup.")
        return data

    def keep_only(self, names: Collection[str]) -> None:
        for path in self.folder.iterdir():
            if path.name not in names:
                path.unlink()
