"""The benchmarks."""

import typer

from fedkey.bench import logs, peers, pilot, scale, server, typing

bench = typer.Typer(no_args_is_help=True, help="Measure speed and memory.")
bench.command("keyboard")(peers.bench_keyboard)
bench.command("typing")(typing.bench_typing)
bench.command("train")(peers.bench_train)
bench.command("secagg")(peers.bench_secagg)
bench.command("fleet")(peers.bench_fleet)
bench.command("logs")(logs.bench_logs)
bench.command("server")(server.bench_server)
bench.command("pilot")(pilot.bench_pilot)
bench.command("scale")(scale.bench_scale)
bench.command("check-ins")(scale.bench_check_ins)
bench.command("decay")(server.bench_decay)
