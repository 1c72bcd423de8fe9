"""Writes a benchmark's work for the peers. They get finished batches; we start from the text."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.text.tokenizer import START
from fedkey_models.training.local import choose_text
from fedkey_peers.turns import JOB, WEIGHTS

MODEL = "model"


def write_job(folder: Path, bundle: Bundle, **more: Any) -> None:
    """Write the model, its training settings and any further settings into the work folder."""
    layout, recipe = bundle.cifg(Task.WORD), bundle.layout(Task.WORD).recipe
    bundle.save(folder / MODEL)
    save_file(layout.split(bundle.weights(Task.WORD)), folder / WEIGHTS)
    model = {"state": [layout.units, layout.width], "start": START}
    training = {"rows": recipe.rows, "rate": recipe.rate, "norm": recipe.max_gradient_norm}
    (folder / JOB).write_text(json.dumps({**model, **training, **more}))


def write_batches(path: Path, bundle: Bundle, messages: list[str], rng: np.random.Generator) -> int:
    """Write the batches that a device with this text would train on. Return the token count."""
    stream, tokens = choose_text(Task.WORD, messages, bundle.tokenizer, rng)
    batches = enumerate(bundle.trainer(Task.WORD).batches(stream, rng))
    save_file({f"{n} {name}": part for n, batch in batches for name, part in batch.items()}, path)
    return tokens
