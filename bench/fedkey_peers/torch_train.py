"""Devices' rounds in eager PyTorch."""

import time
from pathlib import Path

from safetensors.torch import load_file, save_file

from fedkey_peers.eager import Eager, read_batches, tokens_in
from fedkey_peers.turns import WEIGHTS, Figures, Turns, batches_file, job, update_file


def float32(folder: Path) -> None:
    Turns().take(lambda: train(folder, "float32"))


def bfloat16(folder: Path) -> None:
    Turns().take(lambda: train(folder, "bfloat16"))


def train(folder: Path, precision: str) -> Figures:
    model, start = Eager(folder, precision == "bfloat16"), load_file(folder / WEIGHTS)
    seconds, tokens = 0.0, 0
    for seat in range(job(folder)["devices"]):
        batches = read_batches(folder / batches_file(1, seat))
        began = time.process_time()
        model.learn(start, batches)
        update = {name: weights.detach() - start[name] for name, weights in model.weights.items()}
        seconds += time.process_time() - began
        tokens += tokens_in(batches)
        save_file(update, folder / update_file(precision, seat))
    return {"seconds": seconds, "tokens": tokens}
