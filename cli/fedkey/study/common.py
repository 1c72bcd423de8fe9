"""What every study's command shares: its options, and how its result is printed."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fedkey.options import Command
from fedkey.terminal.resumable import resumable
from fedkey.terminal.table import print_table
from fedkey_common.errors import InputError
from fedkey_sim.reading import AS_IT_IS, Reading

if TYPE_CHECKING:
    from fedkey_studies.output.result import Result
    from fedkey_studies.run import StudyRun

DataSet = Annotated[Path, Option(metavar="DIR", help="The data set's folder.")]
StudyOut = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="The output folder. An unfinished run in it is resumed.",
        show_default="runs/study-NAME",
    ),
]


@contextmanager
def studies_extra() -> Iterator[None]:
    """Wrap a command's imports, so that a missing package gives advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"this study needs {error.name}. Install fedkey's [studies] extra: `make studies`."
        ) from None


def _folder(name: str, out: Path | None) -> Path:
    return out or Path("runs", f"study-{name}")


def checking_out(name: str, command: Command) -> Command:
    """Make a study's command refuse a blocked --out before it reads any data."""

    @wraps(command)
    def run(**given: Any) -> None:
        with studies_extra():
            from fedkey_studies.run import study_folder

        study_folder(_folder(name, given["out"])).check(given["overwrite"])
        command(**given)

    return run


def run_and_print(
    name: str,
    study: Callable[["StudyRun"], "Result"],
    identity: dict[str, Any],
    out: Path | None,
    overwrite: bool,
    as_json: bool,
    reading: Reading = AS_IT_IS,
) -> None:
    """Run or resume a study, and print its result.

    `identity` holds whatever the result depends on. Text and models in it are saved only as hashes.
    """
    with studies_extra():
        from fedkey_sim.report.wording import DEALT
        from fedkey_studies.run import PLOT, TABLE, run_study

    def with_caveat(run: "StudyRun") -> "Result":
        result = study(run)
        result.notes += [DEALT] if reading.devices else []
        return result

    out = _folder(name, out)
    kept = {
        key: part
        if isinstance(part, int | str)
        else hashlib.sha256(ascii(part).encode()).hexdigest()
        for key, part in ({"study": name} | identity).items()
    }
    with resumable():
        result = run_study(with_caveat, out, kept, overwrite)
    if as_json:
        return print(result.model_dump_json(indent=1))
    print(result.title)
    for table in result.tables:
        print(f"\n{table.title}")
        print_table(table.columns, table.spelt(), align_right=True)
    print(*result.notes, sep="\n")
    print(f"\nTable: {out / TABLE}\nPlot:  {out / PLOT}")
