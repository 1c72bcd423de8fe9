"""The benchmark of the log readers."""

import json
from typing import Annotated

from typer import Option

from fedkey.options import Json
from fedkey.terminal.table import print_table


def bench_logs(
    messages: Annotated[int, Option(min=10, help="Messages in each log.")] = 2_500_000,
    formats: Annotated[
        list[str] | None,
        Option("--format", help="A format to time, such as csv or telegram.", show_default="all"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Time `fedkey logs` on a made-up log of each format, and on a tenth of it."""
    from fedkey_bench.logs import measure

    speeds = measure(formats or [], messages)
    if as_json:
        print(json.dumps({name: speed.model_dump() for name, speed in speeds.items()}, indent=1))
        return
    header = f"{messages:,} messages", "File MB", "Seconds", "CPU s", "CPU s for a tenth", "Peak MB"
    rows = []
    for name, speed in speeds.items():
        run = speed.whole
        times = [f"{time:.1f}" for time in (run.seconds, run.cpu_seconds, speed.tenth.cpu_seconds)]
        rows.append([name, f"{run.file_mb:.0f}", *times, f"{run.peak_mb:.0f}"])
    print_table(header, rows, align_right=True)
