"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fedkey_device.personal.mask_rule import MaskRule
from fedkey_sim.reading import AS_IT_IS, DateOrder, Reading

Model = Annotated[
    Path | None,
    Option(metavar="DIR", help="The folder of a model bundle.", show_default="the base bundle"),
]
Logs = Annotated[
    list[Path] | None,
    Argument(
        metavar="[LOG]...",
        help="Chat exports, tables or text: files, folders or archives.",
        show_default="the default log",
    ),
]
Out = Annotated[
    Path, Option(metavar="DIR", help="The output folder. An unfinished run in it is resumed.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Start afresh, even if the folder holds a run or other files.")
]
MaskOption = Annotated[MaskRule, Option(help="The kind of personal mask.")]
Workers = Annotated[
    int | None,
    Option(min=1, help="The number of worker processes.", show_default="one for each core"),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Data = Annotated[Path, Option(metavar="DIR", help="The aggregator's data folder.")]

Command = Callable[..., None]


def _log_option(kind: Any, text: str, *names: str, **settings: Any) -> Any:
    option = Option(*names, help=text, rich_help_panel="Reading a log", **settings)
    return Annotated[kind | None, option]


_READING = {
    "user": _log_option(str, "Keep only this person's messages.", metavar="NAME"),
    "date_order": _log_option(
        DateOrder,
        "The order of day, month and year, if a file's dates leave it open.",
        case_sensitive=False,
    ),
    "user_column": _log_option(str, "The column that says who typed.", metavar="NAME"),
    "time_column": _log_option(str, "The column that says when.", metavar="NAME"),
    "text_column": _log_option(str, "The column that holds the messages.", metavar="NAME"),
    "encoding": _log_option(
        str, "The files' text encoding, such as cp1252 or utf-16.", metavar="NAME"
    ),
    "message_a_line": _log_option(
        bool, "Read plain text, even if it looks like an export.", "--message-a-line"
    ),
}
_DEALING = {
    "devices": _log_option(int, "Deal the messages to N synthetic users.", metavar="N"),
    "skew": _log_option(
        float,
        "Draw the synthetic users' shares of the messages from a Dirichlet distribution: "
        "0.1 is very uneven, 100 nearly even.",
        metavar="ALPHA",
        show_default="even shares",
    ),
}


def reads_logs(*, deals: bool = False) -> Callable[[Command], Command]:
    """Give a command the options for reading a log. They arrive in its parameter `reading`.

    Pass `deals=True` for a command that reads many people's messages. That command also gets
    `--devices` and `--skew`, which deal the messages to synthetic users.
    """
    options = _READING | (_DEALING if deals else {})
    added = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=getattr(AS_IT_IS, name), annotation=kind
        )
        for name, kind in options.items()
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            reading = Reading(**{name: given.pop(name) for name in options})
            command(**given, reading=reading)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
        vars(run)["__signature__"] = inspect.Signature([*own, *added])
        run.__annotations__ = {p.name: p.annotation for p in [*own, *added]}
        return run

    return decorate
