"""Model files, each named by its own hash. The database says which of them are still needed."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_models.bundle import digest

FILES, MASTERS = "files", "masters"
HASH = re.compile("[0-9a-f]{64}")


class DamagedFileError(InputError):
    """A model file is missing, cannot be read, or has another hash than its name."""


def write_durably(path: Path, data: bytes) -> None:
    """Write a private file, and sync its folder too, so that a transaction can safely name it."""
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
        if not self.is_whole(name):
            write_durably(self.folder / name, data)
        return name

    def get(self, name: str) -> bytes:
        try:
            data = (self.folder / name).read_bytes()
        except OSError as error:
            raise DamagedFileError(f"{self.folder / name}: {error.strerror}.") from None
        if digest(data) != name:
            raise DamagedFileError(f"{self.folder / name}: damaged.")
        return data

    def is_whole(self, name: str) -> bool:
        try:
            self.get(name)
        except DamagedFileError:
            return False
        return True

    def keep_only(self, names: Collection[str]) -> None:
        """Delete the other model files, and any half-written ones."""
        for path in self.folder.iterdir():
            if path.name not in names and HASH.fullmatch(path.name.removesuffix(".partial")):
                path.unlink()
