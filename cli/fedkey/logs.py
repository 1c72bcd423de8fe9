"""The commands that show how a log is read, and how fast."""

import json
import sys
from json.encoder import encode_basestring as quoted
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fedkey.options import Json, reads_logs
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


def bench_logs(
    messages: Annotated[int, Option(min=10, help="In each log.")] = 2_500_000,
    formats: Annotated[
        list[str] | None, Option("--format", help="Such as csv or telegram.", show_default="all")
    ] = None,
    as_json: Json = False,
) -> None:
    """Time `fedkey logs` on a made-up log of each format, and on a tenth of it."""
    from fedkey_sim.logs.speed import measure

    speeds = measure(formats or [], messages)
    if as_json:
        print(json.dumps({name: speed.model_dump() for name, speed in speeds.items()}, indent=1))
        return
    print(f"{f'{messages:,} messages':<22}File MB  Seconds  CPU s  For a tenth  Peak MB")
    for name, speed in speeds.items():
        run = speed.whole
        times = f"{run.seconds:9.1f}{run.cpu_seconds:7.1f}{speed.tenth.cpu_seconds:13.1f}"
        print(f"{name:<22}{run.file_mb:7.0f}{times}{run.peak_mb:9.0f}")
