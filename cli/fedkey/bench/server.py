"""The aggregator's benchmarks."""

import sys
from typing import Annotated

from typer import Option

from fedkey.options import Json, Logs, Model, Workers, reads_logs
from fedkey.terminal.table import print_table
from fedkey_common.errors import InputError
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_sim.reading import Reading


def bench_server(
    model: Model = None,
    devices: Annotated[
        int, Option(max=3000, help="Devices that check in during the load test.")
    ] = 1000,
    cohort: Annotated[int, Option(min=MIN_SURVIVORS, help="The cohort of the load test.")] = 200,
    load_rounds: Annotated[
        int, Option(min=0, max=8, help="Rounds of the load test. 0 leaves it out.")
    ] = 3,
    kills: Annotated[int, Option(min=0, help="How often to kill the server.")] = 50,
    rounds: Annotated[int, Option(min=0, help="Rounds over which memory is watched.")] = 200,
    as_json: Json = False,
) -> None:
    """Run `fedkey serve` under load, kill it at random moments, and watch its memory."""
    from fedkey_bench import server
    from fedkey_models.bundle import Bundle

    if sys.platform != "linux":
        raise InputError("this benchmark reads the server's memory from Linux's /proc.")
    if devices < cohort:
        raise InputError("--devices must be at least --cohort.")
    base = Bundle.load(model)
    found = server.bench_server(base, devices, cohort, load_rounds, kills, rounds)
    lines = [f"{found.weights:,} weights, on loopback."]
    if load := found.load:
        lines += [
            f"Load: {load.devices_checked_in:,} devices checked in; cohort {load.cohort}, "
            f"{load.dropout:.0%} dropping, uploads of {load.upload_bytes / 1e6:.2f} MB.",
            f"  Exact sums of {', '.join(map(str, load.devices_in_sum)) or 'no'} devices. Wrong "
            f"sums: {load.wrong_sums}. Abandoned rounds: {load.abandoned_rounds}.",
            *(f"  A group was abandoned: {reason}." for reason in load.abandoned_groups),
            f"  Peak memory: {load.peak_mb:.0f} MB.",
            f"  /healthz, {load.health_probes:,} times: 99th percentile "
            f"{load.health_p99_ms:.0f} ms, longest {load.health_longest_ms:.0f} ms.",
        ]
    if killed := found.kills:
        lines.append(
            f"Kills: {killed.kills}, over {killed.rounds} rounds and {killed.releases} releases. "
            f"Rounds lost: {killed.lost_rounds}. Wrong states: {killed.wrong_states}."
        )
    if memory := found.memory:
        lines.append(
            f"Memory over {memory.rounds} rounds and {memory.releases} releases: "
            f"{memory.early_mb:.0f} MB early, {memory.late_mb:.0f} MB late, "
            f"{memory.peak_mb:.0f} MB at the peak."
        )
    print(found.model_dump_json(indent=1) if as_json else "\n".join(lines))
    if not found.sound:
        sys.exit("fedkey: a sum was wrong or missing, /healthz failed, or a kill lost something.")


@reads_logs(deals=True)
def bench_decay(
    reading: Reading,
    logs: Logs = None,
    model: Model = None,
    rounds: Annotated[int, Option(min=1, help="Rounds to simulate.")] = 1000,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Simulate rounds at the constant rate of `fedkey serve`, to see whether accuracy decays."""
    from fedkey_bench import decay
    from fedkey_models.bundle import Bundle
    from fedkey_sim.logs import by_user, read_logs
    from fedkey_sim.workers.pool import cores

    base, users = Bundle.load(model), by_user(read_logs(logs or [], reading))
    found = decay.bench_decay(users, base, rounds, workers or cores())
    if as_json:
        return print(found.model_dump_json(indent=1))
    last = found.since_best
    print(
        f"{found.weights:,} weights; {found.cohort} of {found.eligible} devices a round, "
        f"{found.dropout:.0%} dropping; pace {found.pace:g}.\n"
        f"Top-3 on {last.questions:,} words of {last.users} users:"
    )
    rows = [
        (str(point.round), f"{point.training.top3:.2%}", f"{point.release.top3:.2%}")
        for point in found.curve
    ]
    print_table(("Round", "Training", "Release"), rows, align_right=True)
    low, high = last.gain_span
    print(
        f"The gate released {found.released} candidates and refused {found.refused}.\n"
        f"The last release against the best above: {100 * (last.gain or 0):+.2f} points "
        f"(95% interval {100 * low:+.2f} to {100 * high:+.2f})."
    )
