"""A device's training: a score δ for each frozen weight, by SGD on ONNX Runtime."""

from __future__ import annotations  # so that suggesting does not load numpy.random

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from fedkey_models.format.layout import Floats, Ints, Layout, Task
from fedkey_models.inference.runtime import open_session
from fedkey_models.text import count_emoji
from fedkey_models.text.tokenizer import Tokenizer
from fedkey_models.training.batches import (
    Batch,
    batches,
    is_emoji,
    pack,
    renumbered,
    sampling_odds,
    with_candidates,
)
from fedkey_models.training.withholding import without_repeats

ROWS, LENGTH = 16, 10
SAMPLED_TOKENS = 1000
# A bundle's steps are calibrated at these, so they are part of the bundle format.
RATE = {Task.WORD: 0.5, Task.EMOJI: 0.1}
MAX_TOKENS = 16 * ROWS * LENGTH
MAX_GRADIENT_NORM = 1.0


def lessons(task: Task, messages: Iterable[str], tokenizer: Tokenizer, up_to: int) -> int:
    """How much a text can teach: its tokens, or its emoji. Counting stops at `up_to`."""
    total = 0
    for message in messages:
        total += len(tokenizer.encode(message)) if task is Task.WORD else count_emoji(message)
        if total >= up_to:
            return up_to
    return total


def choose_text(
    task: Task, messages: Sequence[str], tokenizer: Tokenizer, rng: np.random.Generator
) -> tuple[Ints, int]:
    """One round's tokens, from messages in random order, and the lessons in them.

    For emoji: the messages that hold one, and as many that do not, to learn when to keep quiet.
    """
    if task is Task.EMOJI:
        holds = np.array([count_emoji(message) > 0 for message in messages], bool)
        quiet = rng.permutation(np.flatnonzero(~holds))[: holds.sum()]
        messages = [messages[n] for n in (*np.flatnonzero(holds), *quiet)]
    chosen, room = [], MAX_TOKENS
    encoded = (tokenizer.encode(messages[n]) for n in rng.permutation(len(messages)))
    for tokens in without_repeats(encoded) if task is Task.WORD else encoded:
        chosen.append(tokens[:room])
        room -= len(chosen[-1])
        if not room:
            break
    stream = pack(chosen)
    return stream, len(stream) - 1 if task is Task.WORD else int(is_emoji(stream, tokenizer).sum())


class LocalTrainer:
    def __init__(self, layout: Layout, graph: bytes, tokenizer: Tokenizer) -> None:
        self.layout, self._tokenizer = layout, tokenizer
        self._session = open_session(graph, {})
        self._odds = sampling_odds(tokenizer, SAMPLED_TOKENS)

    def batches(self, stream: Ints, rng: np.random.Generator) -> list[Batch]:
        planned = batches(self.layout.task, stream, self._tokenizer, ROWS, LENGTH)
        if self.layout.task is Task.WORD:
            return [with_candidates(batch, self._odds, rng) for batch in planned]
        return list(planned)

    def gradient(
        self, weights: dict[str, Floats], batch: Batch, state: dict[str, Floats]
    ) -> tuple[list[Floats], dict[str, Floats]]:
        """The loss's gradient for each tensor of the layout, and the state after the batch."""
        names = [*(f"{name}_gradient" for name in self.layout.shapes), "next_cell", "next_state"]
        *gradients, cell, h = self._session.run(names, weights | batch | state)
        return gradients, {"cell": cell, "state": h}

    def train(
        self,
        frozen: Floats,
        stream: Ints,
        rng: np.random.Generator,
        run_at: Callable[[Floats, Floats], Floats] = np.add,
        pull: float = 0.0,
        pace: tuple[float, float] = (1.0, 1.0),
    ) -> Floats:
        """δ, learnt by running the model at `run_at(frozen, δ)`, with a pull towards δ = 0.

        `run_at` works weight by weight: it is given only those that a batch uses.
        The rate is scaled by `pace`, which goes from its first value to its second.
        """
        task, delta = self.layout.task, np.zeros_like(frozen)
        state = {
            "cell": np.zeros((ROWS, self.layout.units), np.float32),
            "state": np.zeros((ROWS, self.layout.width), np.float32),
        }
        start, scores = self.layout.split(frozen), self.layout.split(delta)
        by_token = ("embedding", "head_bias") if task is Task.WORD else ("embedding",)
        planned = self.batches(stream, rng)
        paces = np.linspace(*pace, len(planned), endpoint=False).tolist()
        for batch, scale in zip(planned, paces, strict=True):
            # The graph's sizes are open, so it gets only the tenth of the vocabulary that it reads.
            vocabulary, batch = renumbered(batch, self.layout.vocabulary)
            used = {name: vocabulary if name in by_token else slice(None) for name in start}
            weights = {n: run_at(start[n][rows], scores[n][rows]) for n, rows in used.items()}
            gradients, state = self.gradient(weights, batch, state)
            # Not a BLAS dot product, whose rounding depends on the number of threads.
            norm = sum(float(np.einsum("i,i", g.ravel(), g.ravel())) for g in gradients) ** 0.5
            rate = scale * RATE[task] / max(1.0, norm / MAX_GRADIENT_NORM)
            if pull:
                delta *= 1 - RATE[task] * pull
            for (name, rows), gradient in zip(used.items(), gradients, strict=True):
                gradient *= rate
                scores[name][rows] -= gradient
        return delta
