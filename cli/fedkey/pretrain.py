"""The command that builds a bundle."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fedkey.options import Out, Overwrite
from fedkey.terminal.resumable import resumable
from fedkey_common.errors import InputError
from fedkey_models.pretraining.settings import PretrainSettings

DEFAULT = PretrainSettings()


def pretrain(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="Public text: a message a line, or .jsonl with a text field, or folders of "
            "either; any may be .xz or .gz. Its words end up in the bundle.",
        ),
    ],
    out: Out,
    dictionary: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Correctly spelt words, one a line. Without any, the text's common typos are "
            "suggested, and nothing is corrected on space.",
        ),
    ] = None,
    passes: Annotated[int, Option(min=1, help="Of the next-word model.")] = DEFAULT.passes,
    emoji_passes: Annotated[int, Option(min=1, help="Of the emoji model.")] = DEFAULT.emoji_passes,
    vocabulary: Annotated[int, Option(min=400, help="Tokens, at most.")] = DEFAULT.vocabulary,
    width: Annotated[int, Option(min=1, help="Of the embedding.")] = DEFAULT.width,
    units: Annotated[int, Option(min=1, help="Of the CIFG layer.")] = DEFAULT.units,
    seed: Annotated[int, Option(min=0)] = DEFAULT.seed,
    threads: Annotated[int, Option(min=1, help="More help only on idle cores.")] = 1,
    overwrite: Overwrite = False,
) -> None:
    """Build a bundle from text. Needs torch."""
    if not find_spec("torch"):
        raise InputError("pretraining needs torch. Install fedkey with its [torch] extra.")
    settings = PretrainSettings(
        vocabulary=vocabulary,
        width=width,
        units=units,
        passes=passes,
        emoji_passes=emoji_passes,
        seed=seed,
    )
    with resumable():
        from fedkey_export.assemble import pretrain_bundle

        _refuse_exports(files)
        pretrain_bundle(files, out, settings, threads, overwrite, dictionary or [])
    print(f"Bundle: {out}")


def _refuse_exports(paths: list[Path]) -> None:
    """Read as a message a line, a chat's export would put its names and dates in the bundle."""
    from fedkey_common.jsonl import read_lines
    from fedkey_models.corpus import find_files
    from fedkey_sim.logs.text_exports import has_time_stamps, known_by_opening, sample

    for path in filter(Path.is_file, find_files(paths)):
        lines = sample(line for _, line in read_lines(path))
        if known_by_opening(lines, path.suffix) or has_time_stamps(lines):
            raise InputError(
                f"{path}: looks like an app's export, not a message a line. "
                f"Convert it: fedkey logs {path} > text.jsonl"
            )
