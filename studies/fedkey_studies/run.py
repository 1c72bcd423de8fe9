"""Runs a study in its output folder, and saves each finished part so that a run can resume."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from fedkey_common.files import write_atomically
from fedkey_common.run_folder import RunFolder
from fedkey_models.format.layout import Floats
from fedkey_studies.checkpoint import Checkpoint
from fedkey_studies.output.plots import picture
from fedkey_studies.output.result import Result

log = logging.getLogger(__name__)

T = TypeVar("T")
TABLE, PLOT, DATA = "table.md", "plot.png", "result.json"


@dataclass(frozen=True)
class StudyRun:
    """The parts of a study that have been computed so far. Each is saved under its name."""

    work: Path  # kept until the study has finished

    def part(self, name: str, kind: type[T], compute: Callable[[], T]) -> T:
        """Return the result of `compute`, or its saved result if an earlier attempt finished it."""
        path, adapter = self.folder(name) / "part.json", TypeAdapter(kind)
        if not path.exists():
            log.info(name)
            write_atomically(path, adapter.dump_json(compute()))
        return adapter.validate_json(path.read_bytes())

    def curve(
        self, name: str, kind: type[T], after: Callable[[int], T], rounds: Iterable[int]
    ) -> dict[int, T]:
        """Compute a part for each of these rounds. `after(n)` trains up to round n and measures."""
        return {n: self.part(f"{name}, to round {n}", kind, partial(after, n)) for n in rounds}

    def array(self, name: str, compute: Callable[[], Floats]) -> Floats:
        """Do what `part` does for an array, which would be too large as JSON."""
        checkpoint = Checkpoint(self.folder(name), "part.safetensors")
        if not (saved := checkpoint.load()):
            log.info(name)
            checkpoint.save(saved := {"array": compute()})
        return saved["array"]

    def folder(self, name: str) -> Path:
        """Return a folder in which the named part can keep its own checkpoints."""
        folder = self.work / hashlib.sha256(name.encode()).hexdigest()[:16]
        folder.mkdir(exist_ok=True)
        return folder


def study_folder(out: Path) -> RunFolder:
    return RunFolder(out, "study", (TABLE, PLOT, DATA))


def run_study(
    study: Callable[[StudyRun], Result],
    out: Path,
    identity: dict[str, Any],
    overwrite: bool = False,
) -> Result:
    """Run a study, and write its tables, plot and data into `out`.

    `identity` is everything that the result depends on. An unfinished run is resumed only if its
    identity is the same, and only by the version of fedkey that saved its parts.
    """
    with study_folder(out).claim(identity | {"version": version("fedkey")}, overwrite) as work:
        result = study(StudyRun(work))
        write_atomically(out / PLOT, picture(result.plots))
        write_atomically(out / TABLE, result.markdown().encode())
        write_atomically(out / DATA, result.model_dump_json(indent=1).encode())
    return result
