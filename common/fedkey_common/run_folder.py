"""The output folder of a long run, such as a simulation or a study.

While a run is in progress, the folder holds `COMMAND.unfinished`, with the run's checkpoints and
its identity: the options and inputs that its result depends on. A later command with the same
identity resumes the run. A folder with a finished run, a different run or somebody else's files is
refused, unless the user passes --overwrite.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from filelock import FileLock, Timeout

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically


@dataclass(frozen=True)
class RunFolder:
    """The folder that `fedkey COMMAND --out PATH` writes into."""

    path: Path
    command: str
    results: tuple[str, ...]  # the names that a finished run leaves
    folders: tuple[str, ...] = ()  # the results that are folders

    @contextmanager
    def claim(self, identity: dict[str, Any], overwrite: bool) -> Iterator[Path]:
        """Lock the run and yield its checkpoint folder, which is deleted once the block succeeds.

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
                if not any(path.is_file() and path.stat().st_size for path in state.rglob("*")):
                    shutil.rmtree(work)
                raise
            record.unlink()
            shutil.rmtree(work)

    def check(self, overwrite: bool, options: dict[str, Any] | None = None) -> Path:
        """Refuse a folder that is occupied or cannot be written. Return the unfinished run's path.

        `options` are the part of the run's identity that is known so far.
        """
        work = self.path / f"{self.command}.unfinished"
        check_writable(self.path, (name for name in self.results if name not in self.folders))
        check_writable(work)
        if options and not overwrite and (record := work / "run.json").exists():
            self._refuse_if_different(json.loads(record.read_bytes()), options)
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


def check_writable(folder: Path, files: Iterable[str] = ()) -> None:
    """Refuse an --out in which these files could not be saved. This leaves nothing behind."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        kind = "a file" if nearest.exists() else "a broken link"
        raise InputError(f"{nearest}: {kind}, not a folder. Choose another --out.")
    try:
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"{nearest}: cannot be written: {error.strerror}. Choose another --out."
        ) from None
    for path in (folder / name for name in files):
        if path.is_dir():
            raise InputError(f"{path}: a folder, where a file must go. Choose another --out.")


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
