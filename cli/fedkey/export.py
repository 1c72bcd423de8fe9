"""The command that writes the files for phones."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from fedkey.options import Json, Logs, Model, reads_logs
from fedkey_sim.reading import Reading


@reads_logs()
def export(
    reading: Reading,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the files to.")],
    logs: Logs = None,
    model: Model = None,
    bits: Annotated[Literal["8", "4"], Option(help="The number of bits for each weight.")] = "8",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier export, or write beside other files.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write each model for ONNX Runtime and ExecuTorch, and score each file on a log."""
    from fedkey.terminal.printing import print_export
    from fedkey_export.phones import phone_files
    from fedkey_models.bundle import Bundle
    from fedkey_models.format.layout import Task
    from fedkey_sim.benchmark import split_users
    from fedkey_sim.logs import by_user, read_logs

    def text() -> dict[Task, list[str]]:
        scored = split_users(by_user(read_logs(logs or [], reading))).scored
        return {
            task: [message for user in scored for message in user.messages(task)]
            for task in Task.known()
        }

    result = phone_files.export(Bundle.load(model), out, int(bits), overwrite, text)
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        print_export(result)
        print(f"Files: {out}")
    if not result.executorch:
        print(
            "No .pte was written: install fedkey with its [export] extra, or run `make export`.",
            file=sys.stderr,
        )
