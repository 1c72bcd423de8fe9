"""`fedkey bench train`: devices' local training, against eager PyTorch."""

import json
import time
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors.numpy import load_file, save_file

from fedkey_bench.peers.environments import TORCH
from fedkey_bench.peers.pairing import Ratio, Side, column, compare, in_turn, work_folder
from fedkey_bench.peers.work import MODEL, write_batches, write_job
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Task
from fedkey_models.format.weights import quantize
from fedkey_models.scoring import hits
from fedkey_models.training.local import choose_text
from fedkey_peers.turns import Figures, Turns, batches_file, update_file

DEVICES, SCORED_MESSAGES = 4, 100
TEXTS = "texts.json"
OURS = Side("fedkey", __name__, "ours")
PEERS = (
    Side("PyTorch {}, float32", "fedkey_peers.torch_train", "float32", TORCH),
    Side("PyTorch {}, bfloat16", "fedkey_peers.torch_train", "bfloat16", TORCH),
)


class Trained(BaseModel):
    tokens_a_second: float
    top3: float  # on each device's newest messages, which it did not train on
    distance: float  # the norm of the difference from our updates, relative to the norm of ours


class TrainBench(BaseModel):
    devices: int
    tokens: int
    scored_words: int
    top3_before: float
    sides: dict[str, Trained]
    ratios: list[Ratio]


def ours(folder: Path) -> None:
    bundle, texts = Bundle.load(folder / MODEL), json.loads((folder / TEXTS).read_text())
    trainer, frozen = bundle.trainer(Task.WORD), bundle.weights(Task.WORD)

    def train() -> Figures:
        seconds = 0.0
        for seat, messages in enumerate(texts):
            rng = np.random.default_rng(seat)
            stream, _ = choose_text(Task.WORD, messages, bundle.tokenizer, rng)
            began = time.process_time()
            delta = trainer.train(frozen, stream, rng)
            seconds += time.process_time() - began
            save_file(trainer.layout.split(delta), folder / update_file("ours", seat))
        return {"seconds": seconds}

    Turns().take(train)


def bench_train(
    bundle: Bundle, users: list[list[str]], repeats: int, peers: tuple[Side, ...] = PEERS
) -> TrainBench:
    """Time one round of training for each of the users with the most messages."""
    users, layout = sorted(users, key=len)[-DEVICES:], bundle.layout(Task.WORD)
    texts = [messages[:-SCORED_MESSAGES] for messages in users]
    with work_folder(peers) as folder:
        write_job(folder, bundle, devices=len(users))
        (folder / TEXTS).write_text(json.dumps(texts))
        tokens = sum(
            write_batches(folder / batches_file(1, seat), bundle, text, np.random.default_rng(seat))
            for seat, text in enumerate(texts)
        )
        turns = in_turn(folder, dict.fromkeys((OURS, *peers), repeats))
        updates = {
            side: np.stack(
                [
                    layout.flatten(load_file(folder / update_file(side.entry, seat)))
                    for seat in range(len(users))
                ]
            )
            for side in turns
        }
    before = _hits(bundle, users, 0 * updates[OURS])
    times = {side: column(found, "seconds", 1000 / len(users)) for side, found in turns.items()}
    return TrainBench(
        devices=len(users),
        tokens=tokens,
        scored_words=len(before),
        top3_before=np.mean(before),
        sides={
            side.label: Trained(
                tokens_a_second=tokens / np.median(column(turns[side], "seconds")),
                top3=np.mean(_hits(bundle, users, update)),
                distance=np.linalg.norm(update - updates[OURS]) / np.linalg.norm(updates[OURS]),
            )
            for side, update in updates.items()
        },
        ratios=[compare("A round", "ms", peer.label, times[OURS], times[peer]) for peer in peers],
    )


def _hits(bundle: Bundle, users: list[list[str]], updates: Floats) -> list[bool]:
    found = []
    for messages, delta in zip(users, updates, strict=True):
        weights = quantize(bundle.layout(Task.WORD), bundle.weights(Task.WORD) + delta)
        model = bundle.with_files({Task.WORD.weights_file: weights})
        found += hits(model, Task.WORD, messages[-SCORED_MESSAGES:]).tolist()
    return found
