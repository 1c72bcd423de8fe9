"""Model files, each under its own hash. The database says which of them matter."""

from collections.abc import Collection
from pathlib import Path

from fedkey_models.bundle import digest
from fedkey_models.errors import InputError
from fedkey_models.files import write_atomically


class FileStore:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder

    def put(self, data: bytes) -> str:
        name = digest(data)
        write_atomically(self._folder / name, data)
        return name

    def get(self, name: str) -> bytes:
        data = (self._folder / name).read_bytes()
        if digest(data) != name:
            raise InputError(f"{self._folder / name}: damaged. Restore it from a backup.")
        return data

    def keep_only(self, names: Collection[str]) -> None:
        for path in self._folder.iterdir():
            if path.name not in names:
                path.unlink()
