"""The benchmarks."""

import typer

bench = typer.Typer(no_args_is_help=True, help="Measure speed and memory.")
