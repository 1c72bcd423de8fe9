"""`fedkey study bits`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from fedkey.options import Json, Logs, Model, Overwrite, Workers, reads_logs
from fedkey.study.common import StudyOut, conduct, studies_extra
from fedkey_sim.reading import Reading
from fedkey_sim.rule_file import RuleFile
from fedkey_sim.settings import SimulationSettings


@reads_logs(deals=True)
def bits(
    reading: Reading,
    logs: Logs = None,
    model: Model = None,
    rule: Annotated[
        list[Path] | None, Option(metavar="FILE.py", help="Also a rule of your own. Repeatable.")
    ] = None,
    rounds: Annotated[int, Option(min=1)] = SimulationSettings.rounds,
    cohort: Annotated[int, Option(help="Devices asked into a round.")] = SimulationSettings.cohort,
    seeds: Annotated[int, Option(min=1, help="For signed and fedadam. The rest get one.")] = 3,
    workers: Workers = None,
    out: StudyOut = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Accuracy against bytes uploaded: every rule, top-k floats and central training."""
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
        CheckedRule(file)  # a mistake in it is named now, and not after the other rules' runs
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
    conduct("bits", study, identity, out, overwrite, as_json, reading)
