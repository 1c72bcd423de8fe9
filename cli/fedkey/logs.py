"""The command that shows how a log is read."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

from fedkey.options import reads_logs
from fedkey_sim.reading import Reading


@reads_logs(deals=True)
def logs(reading: Reading, files: Annotated[list[Path], Argument(metavar="FILE...")]) -> None:
    """Print typing logs as fedkey reads them, in JSON Lines."""
    from fedkey_sim.logs import read_logs

    for user, time, text in read_logs(files, reading):
        row = {"user": user, "time": time.isoformat() if time else None, "text": text}
        print(json.dumps(row, ensure_ascii=False))
