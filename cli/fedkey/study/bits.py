"""`fedkey study bits`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from fedkey.options import Json, Logs, Model, Overwrite, Workers, reads_logs
from fedkey.study.common import StudyOut, run_and_print, studies_extra
from fedkey_sim.reading import Reading
from fedkey_sim.rule_file import RuleFile
from fedkey_sim.settings import SimulationSettings


@reads_logs(deals=True)
def bits(
    reading: Reading,
    logs: Logs = None,
    model: Model = None,
    rule: Annotated[
        list[Path] | None,
        Option(metavar="FILE.py", help="Compare your own rule too. May be repeated."),
    ] = None,
    rounds: Annotated[int, Option(min=1, help="Rounds in each run.")] = SimulationSettings.rounds,
    cohort: Annotated[
        int, Option(help="Devices selected for each round.")
    ] = SimulationSettings.cohort,
    seeds: Annotated[
        int, Option(min=1, help="Seeds for signed and fedadam. Other rules run once.")
    ] = 3,
    workers: Workers = None,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Compare accuracy against bytes uploaded, for every rule, top-k and central training."""
    with studies_extra():
        from fedkey_models.bundle import Bundle
        from fedkey_sim.benchmark import tuning_split
        from fedkey_sim.fleet.schedule import check_options
        from fedkey_sim.logs import by_user, read_logs
        from fedkey_sim.workers.checked_rule import CheckedRule
        from fedkey_sim.workers.pool import cores
        from fedkey_studies.bits.study import Bits, entrants

    base, own = Bundle.load(model), [RuleFile.read(path) for path in rule or []]
    for file in own:
        CheckedRule(file)  # report a mistake in the file now, not after the other rules' runs
    settings, chosen = SimulationSettings(rounds, cohort), entrants(seeds, own)
    check_options(settings, reading.devices)
    users = by_user(read_logs(logs or [], reading))
    study = Bits(tuning_split(users), base, settings, chosen, workers or cores())
    identity = {
        "rounds": rounds,
        "cohort": cohort,
        "rules": list(map(asdict, own)),
        "model": base.manifest,
        "log": users,
    }
    run_and_print("bits", study, identity, out, overwrite, as_json, reading)
