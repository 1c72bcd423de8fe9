"""`fedkey eval` scores a bundle on a log's held-out users."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from fedkey.options import Json, Logs, MaskOption, Model, Workers, reads_logs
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
            show_default="the base bundle, or a model's own first release",
        ),
    ] = None,
    rule: MaskOption = MaskRule.SIGNED,
    quick: Annotated[
        bool, Option("--quick", help="Score the bundle alone, without personal models.")
    ] = False,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Score a bundle on a log's held-out users, beside the base and their personal models."""
    from fedkey.terminal.printing import print_evaluation
    from fedkey_models.bundle import Bundle
    from fedkey_sim.scoring import evaluation
    from fedkey_sim.workers.pool import WorkerLostError

    bundle, start = Bundle.load(model), None
    if not quick:
        start = Bundle.load(base) if base else evaluation.default_base(bundle)
    try:
        given = logs or [], emoji_set or [], reading
        result = evaluation.evaluate(bundle, *given, start, rule, workers)
    except WorkerLostError:
        sys.exit("fedkey: a worker process died. If memory is short, try fewer --workers.")
    if as_json:
        print(result.model_dump_json(indent=1))
    else:
        print_evaluation(result)
