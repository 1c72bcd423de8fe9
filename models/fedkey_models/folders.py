"""The output folder of a long run: resumed if unfinished, and never somebody else's."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fedkey_models.errors import InputError
from fedkey_models.files import write_atomically


@dataclass(frozen=True)
class RunFolder:
    path: Path
    command: str
    results: tuple[str, ...]  # the names that a finished run leaves

    @contextmanager
    def claim(self, identity: dict[str, Any], overwrite: bool) -> Iterator[Path]:
        """A folder for checkpoints, which is kept until the block ends without an error.

        `overwrite` starts afresh. It replaces the results, and touches no other file.
        """
        work = self.check(overwrite)
        work.mkdir(parents=True, exist_ok=True)
        with exclusively(work):
            record, state = work / "run.json", work / "state"
            if record.exists() and not overwrite:
                self._refuse_if_different(json.loads(record.read_bytes()), identity)
            else:
                shutil.rmtree(state, ignore_errors=True)
                write_atomically(record, json.dumps(identity).encode())
            state.mkdir(exist_ok=True)
            try:
                yield state
            except InputError:
                # Nothing is saved, so nothing should stand in the way of the corrected command.
                if not any(it.is_file() and it.stat().st_size for it in state.rglob("*")):
                    shutil.rmtree(work)
                raise
            record.unlink()
            shutil.rmtree(work)

    def check(self, overwrite: bool) -> Path:
        """Refuse a folder that is in use. Returns where an unfinished run is kept."""
        work = self.path / f"{self.command}.unfinished"
        if self.path.is_file():
            raise InputError(f"{self.path}: a file, not a folder. Choose another --out.")
        if overwrite or work.exists():
            return work
        if all((self.path / name).exists() for name in self.results):
            raise InputError(
                f"{self.path}: holds a finished run. Choose another --out, or pass --overwrite."
            )
        if self.path.exists() and any(self.path.iterdir()):
            raise InputError(
                f"{self.path}: holds files that `fedkey {self.command}` did not write. "
                "Choose another --out, or pass --overwrite to write beside them."
            )
        return work

    def _refuse_if_different(self, begun: dict[str, Any], identity: dict[str, Any]) -> None:
        if changed := [name for name, value in identity.items() if begun.get(name) != value]:
            raise InputError(
                f"{self.path}: holds an unfinished run that differs in: {', '.join(changed)}. "
                "Repeat its command to resume it, or pass --overwrite to start afresh."
            )


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Keep other fedkey processes out of a folder."""
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another fedkey process is using it.") from None
    try:
        yield
    finally:
        lock.release()
