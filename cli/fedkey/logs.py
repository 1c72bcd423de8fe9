"""`fedkey logs`, which shows how a log is read."""

import sys
from json.encoder import encode_basestring as quoted
from pathlib import Path
from typing import Annotated

from typer import Argument

from fedkey.options import reads_logs
from fedkey_sim.reading import Reading


@reads_logs(deals=True)
def logs(reading: Reading, files: Annotated[list[Path], Argument(metavar="FILE...")]) -> None:
    """Print typing logs as fedkey reads them, in JSON Lines, then a summary on standard error."""
    from fedkey_sim.logs import read_logs

    summary: list[str] = []
    with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as out:
        for user, time, text in read_logs(files, reading, summary.append):
            stamp = f'"{time.isoformat()}"' if time else "null"
            out.write(f'{{"user": {quoted(user)}, "time": {stamp}, "text": {quoted(text)}}}\n')
    print(*summary, sep="\n", file=sys.stderr)
