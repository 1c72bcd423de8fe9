"""The commands that train and score on a typing log."""

import sys
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from fedkey.options import Json, Logs, MaskOption, Model, Out, Overwrite, reads_logs
from fedkey.resumable import resumable
from fedkey_device.mask_rule import MaskRule
from fedkey_protocol.rule_name import RuleName, rule_for
from fedkey_sim.reading import Reading
from fedkey_sim.settings import SimulationSettings

DEFAULT = SimulationSettings()
MAX_DROPOUT = 0.5
PRIVACY = "Differential privacy"


def _dropout(share: float) -> float:
    if not 0 <= share <= MAX_DROPOUT:
        raise BadParameter(f"must be from 0 to {MAX_DROPOUT}: beyond that, few rounds can finish.")
    return share


@reads_logs(deals=True)
def simulate(
    reading: Reading,
    out: Out,
    logs: Logs = None,
    model: Model = None,
    rounds: Annotated[int, Option(min=1, help="Of the next-word task.")] = DEFAULT.rounds,
    cohort: Annotated[int, Option(help="Devices asked into a round.")] = DEFAULT.cohort,
    dropout: Annotated[
        float, Option(callback=_dropout, help="The share of them that vanish.")
    ] = DEFAULT.dropout,
    rule: Annotated[
        RuleName | None,
        Option(help="The learning rule.", show_default="signed, or clipped with --epsilon"),
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same model.")] = DEFAULT.seed,
    in_time_order: Annotated[
        bool,
        Option(
            "--in-time-order",
            help="A device has only what it had typed so far, and trains on each message once.",
        ),
    ] = False,
    plain: Annotated[
        bool, Option("--plain", help="Skip HTTP and the pads. The model is the same.")
    ] = False,
    epsilon: Annotated[
        float | None, Option(help="Each user's budget, over both tasks.", rich_help_panel=PRIVACY)
    ] = None,
    delta: Annotated[
        float, Option(help="Of that budget.", rich_help_panel=PRIVACY)
    ] = DEFAULT.delta,
    turns: Annotated[
        int, Option(help="The rounds that one user may join.", rich_help_panel=PRIVACY)
    ] = DEFAULT.turns,
    seeded_noise: Annotated[
        bool,
        Option("--seeded-noise", help="Repeatable, and so no guarantee.", rich_help_panel=PRIVACY),
    ] = False,
    workers: Annotated[int | None, Option(min=1, show_default="one for each core")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Replay a typing log on a fleet of devices, against a real aggregator."""
    if epsilon is None and (seeded_noise or (delta, turns) != (DEFAULT.delta, DEFAULT.turns)):
        raise BadParameter("--delta, --turns and --seeded-noise need --epsilon.")
    try:
        rule = rule_for(rule, private=epsilon is not None)
    except ValueError as error:
        raise BadParameter(f"{error}.") from None
    settings = SimulationSettings(
        rounds=rounds,
        cohort=cohort,
        dropout=dropout,
        rule=rule,
        seed=seed,
        in_time_order=in_time_order,
        plain=plain,
        epsilon=epsilon,
        delta=delta,
        turns=turns,
        seeded_noise=seeded_noise,
    )
    with resumable():
        from fedkey.printing import print_simulation
        from fedkey_models.bundle import Bundle
        from fedkey_sim import simulation
        from fedkey_sim.pool import WorkerLostError, cores

        base = Bundle.load(model)
        try:
            metrics = simulation.simulate(
                logs or [], out, base, settings, workers or cores(), overwrite, reading
            )
        except WorkerLostError:
            sys.exit("fedkey: workers keep dying. If memory is short, resume with fewer --workers.")
    print_simulation(metrics)
    print(f"\nModel:  {out / simulation.MODEL}\nReport: {out / simulation.REPORT}")


@reads_logs(deals=True)
def evaluate(
    reading: Reading,
    logs: Logs = None,
    model: Model = None,
    emoji_set: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Also score what `pretrain` sets aside of this emoji set."),
    ] = None,
    base: Annotated[
        Path | None,
        Option(metavar="DIR", help="What --model began as.", show_default="the base bundle"),
    ] = None,
    rule: MaskOption = MaskRule.SIGNED,
    quick: Annotated[
        bool, Option("--quick", help="Only the bundle's own top-1 and top-3: no personal models.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score a bundle on a log's held-out users, beside the base and their personal models."""
    from fedkey.printing import print_evaluation
    from fedkey_models.bundle import Bundle
    from fedkey_sim import evaluation

    bundle, start = Bundle.load(model), None if quick else Bundle.load(base)
    result = evaluation.evaluate(bundle, logs or [], emoji_set or [], reading, start, rule)
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        print_evaluation(result)
