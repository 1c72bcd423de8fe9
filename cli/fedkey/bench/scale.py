"""The benchmarks of a large fleet."""

from statistics import median
from typing import Annotated

from typer import Option

from fedkey.options import Json, Model
from fedkey.terminal.table import print_table
from fedkey_sim.settings import SimulationSettings


def bench_scale(
    model: Model = None,
    devices: Annotated[int, Option(min=2000, help="Devices in the large fleet.")] = 100_000,
    messages: Annotated[int, Option(min=4, help="Messages on each device.")] = 10,
    rounds: Annotated[int, Option(min=1, help="Rounds to time in each fleet.")] = 8,
    plain: Annotated[bool, Option("--plain", help="Skip HTTP and secure aggregation.")] = False,
    as_json: Json = False,
) -> None:
    """Compare the memory and the round time of 1,000 simulated devices and a large fleet."""
    from fedkey_bench import scale
    from fedkey_models.bundle import Bundle
    from fedkey_sim.logs import read_logs

    settings = SimulationSettings(rounds, dropout=0, plain=plain)
    found = scale.bench_scale(read_logs([]), Bundle.load(model), devices, messages, settings)
    if as_json:
        return print(found.model_dump_json(indent=1))
    print(f"{found.weights:,} weights; cohort {found.cohort}; {found.messages} messages a device.")
    header = "Devices", "Peak memory", "Set-up", "Median round (range)", "Its processor time"
    rows = []
    for fleet in found.small, found.large:
        used = median(fleet.round_processor_seconds)
        span = f"({min(fleet.round_seconds):.2f} to {max(fleet.round_seconds):.2f})"
        rows.append(
            [
                f"{fleet.devices:,}",
                f"{fleet.peak_mb:.0f} MB",
                f"{fleet.setup_seconds:.0f} s",
                f"{median(fleet.round_seconds):.2f} s {span}",
                f"{used:.2f} s",
            ]
        )
    print_table(header, rows, align_right=True)
    print(
        f"A round takes {found.ratio:.2f} times as long, and {found.processor_ratio:.2f} times the "
        f"processor time.\nEach further device costs {found.bytes_a_device:,.0f} bytes."
    )


def bench_check_ins(
    online: Annotated[int, Option(min=100, help="Devices that have checked in.")] = 100_000,
    check_ins: Annotated[int, Option(min=1, help="Check-ins to time.")] = 1000,
    as_json: Json = False,
) -> None:
    """Measure what the devices that get no place in a round cost the aggregator."""
    import fedkey_bench.check_ins
    from fedkey_models.bundle import Bundle

    found = fedkey_bench.check_ins.bench_check_ins(Bundle.load(), online, check_ins)
    if as_json:
        return print(found.model_dump_json(indent=1))
    print(
        f"{found.online:,} devices online, at {found.bytes_a_device:.0f} bytes of memory each.\n"
        f"A check-in takes {found.check_in_ms:.2f} ms of the aggregator's processor time, over "
        f"{found.check_ins:,} without TLS.\n"
        f"Forgetting the devices that have left takes {found.sweep_ms:.1f} ms in every second."
    )
