"""The work as peers read it. They get batches ready made; our sides start from the text."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.text.tokenizer import START
from fedkey_models.training.local import MAX_GRADIENT_NORM, RATE, ROWS, choose_text
from fedkey_peers.turns import JOB, WEIGHTS

MODEL = "model"


def write_job(folder: Path, bundle: Bundle, **more: Any) -> None:
    layout = bundle.layout(Task.WORD)
    bundle.save(folder / MODEL)
    save_file(layout.split(bundle.weights(Task.WORD)), folder / WEIGHTS)
    model = {"state": [layout.units, layout.width], "start": START}
    training = {"rows": ROWS, "rate": RATE[Task.WORD], "norm": MAX_GRADIENT_NORM}
    (folder / JOB).write_text(json.dumps({**model, **training, **more}))


def write_batches(path: Path, bundle: Bundle, messages: list[str], rng: np.random.Generator) -> int:
    """Those that a device with this text and this generator trains on. How many tokens."""
    stream, tokens = choose_text(Task.WORD, messages, bundle.tokenizer, rng)
    batches = enumerate(bundle.trainer(Task.WORD).batches(stream, rng))
    save_file({f"{n} {name}": part for n, batch in batches for name, part in batch.items()}, path)
    return tokens
