"""The benchmarks."""

import typer

from fedkey import logs, peer_benches, scale_bench, server_benches

bench = typer.Typer(no_args_is_help=True, help="Measure speed and memory.")
bench.command("keyboard")(peer_benches.bench_keyboard)
bench.command("train")(peer_benches.bench_train)
bench.command("secagg")(peer_benches.bench_secagg)
bench.command("fleet")(peer_benches.bench_fleet)
bench.command("logs")(logs.bench_logs)
bench.command("server")(server_benches.bench_server)
bench.command("scale")(scale_bench.bench_scale)
bench.command("check-ins")(scale_bench.bench_check_ins)
bench.command("decay")(server_benches.bench_decay)
