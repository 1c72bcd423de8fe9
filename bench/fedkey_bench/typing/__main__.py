"""`python -m fedkey_bench.typing DATA` tunes the decoder. DATA holds the three typing sets."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from fedkey_bench.typing import tune_glides, tune_lists, tune_taps
from fedkey_bench.typing.data import Data, Half
from fedkey_bench.typing.typist import Engine
from fedkey_common.errors import InputError
from fedkey_device.decoder.pack import FOLDER, Weights
from fedkey_models.bundle import Bundle

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


Folder = Annotated[Path, typer.Argument(help="Holds toefl_spell, ewt_typos and how_we_swipe.")]
Model = Annotated[Path | None, typer.Option(help="A bundle's folder. The default is the base.")]


@app.command()
def tune(
    folder: Folder,
    languages: Annotated[
        list[Path], typer.Option("--foreign", help="A folder of another language's sentences.")
    ],
    dictionary: Annotated[Path, typer.Option(help="Correct words with their capitals.")],
    model: Model = None,
    glide_passes: Annotated[int, typer.Option(min=0, help="Passes over the glides.")] = 1,
) -> None:
    """Rewrite the learnt files of a pack for a bundle, from the even half of the data."""
    bundle, data = Bundle.load(model), Data(folder, Half.TUNING)
    pack = bundle.language.folder / FOLDER
    decoder = Engine(bundle).decoder
    rules = tune_lists.learn_rules(decoder.pack.keys, data.misspellings)
    tune_lists.write_rules(pack / "typos.txt", rules)
    tune_lists.write_foreign(pack / "foreign.txt", decoder, data, languages)
    tune_lists.write_ordinary(pack / "ordinary.txt", decoder, dictionary)
    engine = Engine(bundle)
    decoded = list(tune_taps.decode(engine, tune_taps.cases(engine, data, languages)))
    for _ in range(glide_passes):
        tune_glides.refit(engine, data)
    keys, touches = (tune_taps.fit_weights(decoded, touches) for touches in (False, True))
    weights = Weights(keys, touches, engine.decoder.pack.weights.glide).to_json()
    (pack / "weights.json").write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    try:
        app()
    except InputError as error:
        sys.exit(str(error))
