"""The peers of `fedkey bench keyboard`: reading one token and scoring the next."""

from operator import eq
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from fedkey_bench.peers.environments import EXECUTORCH, TORCH
from fedkey_bench.peers.pairing import Ratio, Side, column, compare, in_turn, work_folder
from fedkey_bench.peers.work import MODEL, write_job
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.training.batches import pack
from fedkey_peers.turns import Figures, Turns, job

TOKENS, REPEATS = 1000, 9
OURS = Side("fedkey", __name__, "ours")
PEERS = (
    Side("PyTorch {}, float32", "fedkey_peers.torch_token", "float32", TORCH),
    Side("PyTorch {}, int8", "fedkey_peers.torch_token", "int8", TORCH),
    Side("ExecuTorch {}, int8", "fedkey_peers.torch_token", "executorch", EXECUTORCH),
)


class TokenBench(BaseModel):
    tokens: int
    guessed: dict[str, float]  # by side: how often the likeliest token came next
    ratios: list[Ratio]


def ours(folder: Path) -> None:
    network, tokens = Bundle.load(folder / MODEL).network(Task.WORD), job(folder)["tokens"]
    inputs = list(np.array(tokens).reshape(-1, 1, 1))

    def read() -> Figures:
        reading, guesses = None, []
        for token in inputs:
            reading = network.read(token, reading)
            guesses.append(reading.logits.argmax())
        return {"hits": sum(map(eq, tokens[1:], map(int, guesses)))}

    Turns().take(read)


def bench_token(
    bundle: Bundle, messages: list[str], repeats: int = REPEATS, peers: tuple[Side, ...] = PEERS
) -> TokenBench:
    tokens = pack([bundle.tokenizer.encode(text) for text in messages[-TOKENS:]])[:TOKENS].tolist()
    with work_folder(peers) as folder:
        # A trained release runs two networks for its shortlist, and the peers run one.
        write_job(folder, bundle.first_release(Task.WORD), tokens=tokens)
        turns = in_turn(folder, dict.fromkeys((OURS, *peers), repeats))
    times = {side: column(found, "seconds", 1000 / len(tokens)) for side, found in turns.items()}
    return TokenBench(
        tokens=len(tokens),
        guessed={
            side.label: found[-1]["hits"] / (len(tokens) - 1) for side, found in turns.items()
        },
        ratios=[compare("A token", "ms", peer.label, times[OURS], times[peer]) for peer in peers],
    )
