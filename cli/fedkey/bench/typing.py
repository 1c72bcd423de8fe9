"""The benchmark of autocorrection, touches and glides."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fedkey.options import Json, Model
from fedkey.terminal.table import print_table


class Part(StrEnum):
    MISSPELLINGS = "misspellings"
    TYPOS = "typos"
    CORRECT = "correct"
    FOREIGN = "foreign"
    TAPS = "taps"
    OFFSET = "offset"
    GLIDES = "glides"
    SPEED = "speed"


def bench_typing(
    folder: Annotated[
        Path, Argument(help="Holds the data sets toefl_spell, ewt_typos and how_we_swipe.")
    ],
    model: Model = None,
    languages: Annotated[
        list[Path] | None,
        Option("--foreign", metavar="DIR", help="A folder of another language's sentences."),
    ] = None,
    only: Annotated[list[Part] | None, Option(help="Measure only this part.")] = None,
    every: Annotated[int, Option(min=1, help="Type one in so many correct sentences.")] = 12,
    tuning_half: Annotated[
        bool, Option("--tuning-half", help="Use the half of the data that is tuned on.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Type real typos, sloppy taps and real glides, and print how much comes out right."""
    from fedkey_bench.typing import measure
    from fedkey_bench.typing.data import Data, Half
    from fedkey_models.bundle import Bundle

    bundle, data = Bundle.load(model), Data(folder, Half.TUNING if tuning_half else Half.REPORTED)
    parts = {
        Part.MISSPELLINGS: measure.misspellings(bundle, data),
        Part.TYPOS: measure.typos(bundle, data),
        Part.CORRECT: measure.correct_words(bundle, data, every),
        Part.FOREIGN: measure.foreign(bundle, data, languages or []),
        Part.TAPS: measure.taps(bundle, data),
        Part.OFFSET: measure.offset(bundle, data),
        Part.GLIDES: measure.glides(bundle, data),
        Part.SPEED: measure.speed(bundle, data),
    }
    figures = [figure for part in only or Part for figure in parts[part]]
    if as_json:
        print(json.dumps([figure._asdict() for figure in figures], indent=1))
        return
    rows = ([name, f"{value:.2f} {unit}", f"{cases:,}"] for name, value, unit, cases in figures)
    print_table(["Figure", "Value", "Cases"], rows, align_right=True)
