"""The benchmarks of a large fleet."""

from statistics import median
from typing import Annotated

from typer import Option

from fedkey.options import Json, Model
from fedkey_sim.settings import SimulationSettings


def bench_scale(
    model: Model = None,
    devices: Annotated[int, Option(min=2000, help="Of the large fleet.")] = 100_000,
    messages: Annotated[int, Option(min=4, help="That each device has typed.")] = 10,
    rounds: Annotated[int, Option(min=1)] = 8,
    plain: Annotated[bool, Option("--plain", help="Skip HTTP and the pads.")] = False,
    as_json: Json = False,
) -> None:
    """Simulate 1,000 devices and a large fleet in turn: their memory, and the time of a round."""
    from fedkey_bench import scale as bench_scale
    from fedkey_models.bundle import Bundle
    from fedkey_sim.logs import read_logs

    settings = SimulationSettings(rounds, dropout=0, plain=plain)
    found = bench_scale.bench_scale(read_logs([]), Bundle.load(model), devices, messages, settings)
    if as_json:
        return print(found.model_dump_json(indent=1))
    print(
        f"{found.weights:,} weights; cohort {found.cohort}; {found.messages} messages a device."
        "\n  Devices  Peak memory  Set-up  Median round (range)  Its processor time"
    )
    for it in found.small, found.large:
        used = median(it.round_processor_seconds)
        span = f"({min(it.round_seconds):.2f} to {max(it.round_seconds):.2f})"
        print(
            f"{it.devices:9,}  {it.peak_mb:8.0f} MB  {it.setup_seconds:4.0f} s  "
            f"{median(it.round_seconds):4.2f} s {span}  {used:16.2f} s"
        )
    print(
        f"A round takes {found.ratio:.2f} times as long, and {found.processor_ratio:.2f} times the "
        f"processor time.\nEach further device costs {found.bytes_a_device:,.0f} bytes."
    )


def bench_check_ins(
    online: Annotated[int, Option(min=100, help="Devices that have checked in.")] = 100_000,
    check_ins: Annotated[int, Option(min=1, help="That are timed.")] = 1000,
    as_json: Json = False,
) -> None:
    """What the devices that get no place in a round cost the aggregator."""
    from fedkey_bench import check_ins as bench_check_ins
    from fedkey_models.bundle import Bundle

    found = bench_check_ins.bench_check_ins(Bundle.load(), online, check_ins)
    if as_json:
        return print(found.model_dump_json(indent=1))
    print(
        f"{found.online:,} devices online, at {found.bytes_a_device:.0f} bytes of memory each.\n"
        f"A check-in takes {found.check_in_ms:.2f} ms of the aggregator's processor time, over "
        f"{found.check_ins:,} without TLS.\n"
        f"Forgetting those that have gone takes {found.sweep_ms:.1f} ms in every second."
    )
