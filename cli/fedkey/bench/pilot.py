"""The benchmark of a small pilot."""

from typing import Annotated

from typer import Option

from fedkey.options import Json, Model
from fedkey.terminal.table import print_table
from fedkey_bench.pilot.scenario import Scenario


def bench_pilot(
    model: Model = None,
    phones: Annotated[int, Option(min=1, max=1000, help="Phones in the fleet.")] = Scenario.phones,
    charging: Annotated[
        float, Option(min=0, max=1, help="A phone's chance to charge on a night.")
    ] = Scenario.charging,
    bedtime_spread: Annotated[
        float, Option(min=0, max=6, help="The standard deviation of bedtimes, in hours.")
    ] = Scenario.bedtime_spread,
    short_of_text: Annotated[
        float, Option(min=0, max=1, help="The share of phones that are short of text.")
    ] = Scenario.short_of_text,
    with_emoji: Annotated[
        float, Option(min=0, max=1, help="The share of phones that are given emoji to train on.")
    ] = Scenario.with_emoji,
    late_minutes: Annotated[
        float, Option(min=0, max=600, help="How late a phone's job starts, on average.")
    ] = Scenario.late_minutes,
    dropout: Annotated[
        float, Option(min=0, max=1, help="A phone's chance to drop out of a round.")
    ] = Scenario.dropout,
    broken: Annotated[
        int, Option(min=0, help="Phones that corrupt every upload.")
    ] = Scenario.broken,
    nights: Annotated[
        int, Option(min=1, max=365, help="Give up after this many nights.")
    ] = Scenario.nights,
    seeds: Annotated[int, Option(min=1, help="Runs to take the median of.")] = 3,
    as_json: Json = False,
) -> None:
    """Count the nights that a small fleet of phones needs for its first release."""
    from fedkey_bench.pilot import nights as pilot
    from fedkey_models.bundle import Bundle
    from fedkey_sim.logs import by_user, read_logs

    scenario = Scenario(
        phones,
        charging,
        bedtime_spread,
        short_of_text,
        with_emoji,
        late_minutes,
        dropout,
        broken,
        nights,
    )
    found = pilot.bench_pilot(by_user(read_logs([])), Bundle.load(model), scenario, seeds)
    if as_json:
        return print(found.model_dump_json(indent=1))
    header = "Seed", "Nights", "Rounds", "Failed rounds", "Refused", "Left out: broken, sound"
    rows = [
        [
            str(run.seed),
            str(run.nights_to_first_release or f"over {nights}"),
            ", ".join(f"{count} {task}" for task, count in run.rounds.items()),
            str(run.failed_rounds),
            str(run.refused_candidates),
            f"{run.broken_left_out}, {run.sound_left_out}",
        ]
        for run in found.runs
    ]
    print_table(header, rows, align_right=True)
    median = found.nights_to_first_release
    outcome = f"came on night {median}" if median else f"had not come after night {nights}"
    print(f"With {phones} phones, the first next-word release {outcome} (the median of {seeds}).")
