"""The output folder of a long run, such as a simulation or a study.

While a run is in progress, the folder holds `COMMAND.unfinished`, with the run's checkpoints and
its identity: the options and inputs that its result depends on. A later command with the same
identity resumes the run. A folder with a finished run, a different run or somebody else's files is
refused, unless the user passes --overwrite. A run that stopped before it had done any work (a false
start) gives way to a different one, so that a corrected command needs no --overwrite.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from filelock import FileLock, Timeout

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically

RECORD, STATE = "run.json", "state"  # an unfinished run's identity, and its checkpoints
MOST_NAMED, LONGEST_SHOWN = 6, 30  # the differences in a refusal, and the characters of a value


@dataclass(frozen=True)
class RunFolder:
    """The folder that `fedkey COMMAND --out PATH` writes into."""

    path: Path
    command: str
    results: tuple[str, ...]  # the names that a finished run leaves
    folders: tuple[str, ...] = ()  # the results that are folders
    is_false_start: Callable[[Path], bool] = lambda state: False  # is given the checkpoint folder

    @contextmanager
    def claim(self, identity: dict[str, Any], overwrite: bool) -> Iterator[Path]:
        """Lock the run and yield its checkpoint folder, which is deleted once the block succeeds.

        `overwrite` starts afresh. It replaces the results, and touches no other file.
        """
        work = self.check(overwrite)
        work.mkdir(parents=True, exist_ok=True)
        with exclusively(work):
            record, state = work / RECORD, work / STATE
            if not overwrite and self._must_resume(work):
                refuse_if_different(self.path, json.loads(record.read_bytes()), identity)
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
        if options and not overwrite and self._must_resume(work):
            refuse_if_different(self.path, json.loads((work / RECORD).read_bytes()), options)
        if overwrite or work.exists():
            return work
        if self._holds_results():
            raise InputError(
                f"{self.path}: holds a finished run. Choose another --out, or pass --overwrite."
            )
        if self.path.exists() and any(self.path.iterdir()):
            raise InputError(
                f"{self.path}: holds files that `fedkey {self.command}` did not write. "
                "Choose another --out, or pass --overwrite to write beside them."
            )
        return work

    def _holds_results(self) -> bool:
        return all((self.path / name).exists() for name in self.results)

    def _must_resume(self, work: Path) -> bool:
        """Return whether starting afresh could lose an unfinished run's work, or older results."""
        if not (work / RECORD).exists():
            return False
        return self._holds_results() or not self.is_false_start(work / STATE)


def refuse_if_different(out: Path, begun: dict[str, Any], identity: dict[str, Any]) -> None:
    """Refuse to resume the run in `out` with another identity, and say what that run began with."""
    changed = [
        name.replace("_", "-") + _as_begun(begun, name)
        for name, value in identity.items()
        if begun.get(name) != value
    ]
    if changed:
        named = ", ".join(changed[:MOST_NAMED]) + " and more" * (len(changed) > MOST_NAMED)
        raise InputError(
            f"{out}: holds an unfinished run that differs in: {named}. "
            "Repeat its command to resume it, or pass --overwrite to start afresh."
        )


def _as_begun(begun: dict[str, Any], name: str) -> str:
    """Return the value for a message, unless it is long, as a hash or a file's text is."""
    shown = "the default" if begun.get(name) in (None, []) else json.dumps(begun[name])
    return f" (it had {shown})" if name in begun and len(shown) <= LONGEST_SHOWN else ""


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
