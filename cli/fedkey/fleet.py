"""The commands that take a typing log."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from fedkey.options import Json, Logs, Model, Out, Overwrite
from fedkey.resumable import resumable
from fedkey_protocol.messages import RuleName
from fedkey_sim.settings import SimulationSettings

DEFAULT = SimulationSettings()
MAX_DROPOUT = 0.5


def _dropout(share: float) -> float:
    if not 0 <= share <= MAX_DROPOUT:
        raise BadParameter(f"must be from 0 to {MAX_DROPOUT}: beyond that, few rounds can finish.")
    return share


def simulate(
    out: Out,
    logs: Logs = None,
    model: Model = None,
    rounds: Annotated[int, Option(min=1, help="Of the next-word task.")] = DEFAULT.rounds,
    cohort: Annotated[int, Option(help="Devices asked into a round.")] = DEFAULT.cohort,
    dropout: Annotated[
        float, Option(callback=_dropout, help="The share of them that vanish.")
    ] = DEFAULT.dropout,
    rule: Annotated[RuleName, Option(help="The learning rule.")] = DEFAULT.rule,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = DEFAULT.seed,
    workers: Annotated[int | None, Option(min=1, show_default="one for each core")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Replay a typing log on a fleet of devices, against a real aggregator."""
    settings = SimulationSettings(
        rounds=rounds, cohort=cohort, dropout=dropout, rule=rule, seed=seed
    )
    with resumable():
        from fedkey.printing import print_simulation
        from fedkey_models.bundle import Bundle
        from fedkey_sim import simulation
        from fedkey_sim.pool import WorkerLostError, cores

        base = Bundle.load(model)
        try:
            metrics = simulation.simulate(
                logs or [], out, base, settings, workers or cores(), overwrite
            )
        except WorkerLostError:
            sys.exit("fedkey: workers keep dying. If memory is short, resume with fewer --workers.")
    print_simulation(metrics)
    print(f"\nModel:  {out / simulation.MODEL}\nReport: {out / simulation.REPORT}")


def evaluate(
    logs: Logs = None,
    model: Model = None,
    emoji_set: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Also score what `pretrain` sets aside of this emoji set."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a bundle on a log's held-out users."""
    from fedkey.printing import print_evaluation
    from fedkey_models.bundle import Bundle
    from fedkey_sim import evaluation

    result = evaluation.evaluate(Bundle.load(model), logs or [], emoji_set or [])
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        print_evaluation(result)


def logs(files: Annotated[list[Path], Argument(metavar="FILE...")]) -> None:
    """Print typing logs as fedkey reads them, in JSON Lines."""
    from fedkey_sim.logs import read_logs

    for user, time, text in read_logs(files):
        row = {"user": user, "time": time.isoformat() if time else None, "text": text}
        print(json.dumps(row, ensure_ascii=False))
