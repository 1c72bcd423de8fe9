"""The benchmarks."""

import typer

from fedkey import keyboard, logs

bench = typer.Typer(no_args_is_help=True, help="Measure speed and memory.")
bench.command("keyboard")(keyboard.bench_keyboard)
bench.command("logs")(logs.bench_logs)
