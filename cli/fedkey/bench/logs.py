"""The benchmark of the log readers."""

import json
from typing import Annotated

from typer import Option

from fedkey.options import Json


def bench_logs(
    messages: Annotated[int, Option(min=10, help="In each log.")] = 2_500_000,
    formats: Annotated[
        list[str] | None, Option("--format", help="Such as csv or telegram.", show_default="all")
    ] = None,
    as_json: Json = False,
) -> None:
    """Time `fedkey logs` on a made-up log of each format, and on a tenth of it."""
    from fedkey_bench.logs import measure

    speeds = measure(formats or [], messages)
    if as_json:
        print(json.dumps({name: speed.model_dump() for name, speed in speeds.items()}, indent=1))
        return
    print(f"{f'{messages:,} messages':<22}File MB  Seconds  CPU s  For a tenth  Peak MB")
    for name, speed in speeds.items():
        run = speed.whole
        times = f"{run.seconds:9.1f}{run.cpu_seconds:7.1f}{speed.tenth.cpu_seconds:13.1f}"
        print(f"{name:<22}{run.file_mb:7.0f}{times}{run.peak_mb:9.0f}")
