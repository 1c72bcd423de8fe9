"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Model = Annotated[
    Path | None, Option(metavar="DIR", help="A bundle.", show_default="the base bundle")
]
Logs = Annotated[
    list[Path] | None,
    Argument(
        metavar="[LOG]...",
        help="Typing logs: JSON Lines with user, time and text.",
        show_default="the default log",
    ),
]
Out = Annotated[Path, Option(metavar="DIR", help="Where to write. An unfinished run is resumed.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Start afresh, even if the folder holds a run or other files.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Data = Annotated[Path, Option(metavar="DIR", help="The aggregator's data folder.")]
