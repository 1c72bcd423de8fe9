"""`fedkey eval` scores a bundle on a log's held-out users."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fedkey.options import Json, Logs, MaskOption, Model, reads_logs
from fedkey_device.personal.mask_rule import MaskRule
from fedkey_sim.reading import Reading


@reads_logs(deals=True)
def evaluate(
    reading: Reading,
    logs: Logs = None,
    model: Model = None,
    emoji_set: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="Also score the part of this emoji set that `pretrain` sets aside."
        ),
    ] = None,
    base: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="The bundle that --model was trained from.",
            show_default="the base bundle",
        ),
    ] = None,
    rule: MaskOption = MaskRule.SIGNED,
    quick: Annotated[
        bool, Option("--quick", help="Score the bundle alone, without personal models.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score a bundle on a log's held-out users, beside the base and their personal models."""
    from fedkey.terminal.printing import print_evaluation
    from fedkey_models.bundle import Bundle
    from fedkey_sim.scoring import evaluation

    bundle, start = Bundle.load(model), None if quick else Bundle.load(base)
    result = evaluation.evaluate(bundle, logs or [], emoji_set or [], reading, start, rule)
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        print_evaluation(result)
