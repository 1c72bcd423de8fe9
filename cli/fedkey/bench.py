"""The benchmarks."""

import typer

from fedkey import keyboard, logs, server_benches

bench = typer.Typer(no_args_is_help=True, help="Measure speed and memory.")
bench.command("keyboard")(keyboard.bench_keyboard)
bench.command("logs")(logs.bench_logs)
bench.command("server")(server_benches.bench_server)
bench.command("decay")(server_benches.bench_decay)
