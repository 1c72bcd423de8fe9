"""Runs a task's model on text, in any runtime: its accuracy, its guesses and its speed."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Ints, Layout, Task
from fedkey_models.inference.network import Network, Reading
from fedkey_models.inference.runtime import open_session
from fedkey_models.scoring import hits
from fedkey_models.text.tokenizer import START

Step = Callable[[Ints, Floats, Floats], Reading]  # a token for each row, the cell and the state
TIMED_TOKENS = 1000


class Trial(NamedTuple):
    hits: Ints  # for each question, whether its answer was among the three suggestions
    guesses: Ints  # the likeliest token or emoji, after each token read
    token_ms: float  # the median, one token at a time


def float_step(bundle: Bundle, task: Task) -> Step:
    """The bundle's weights with no rounding between the layers."""
    w = bundle.layout(task).split(bundle.weights(task))

    def sigmoid(x: Floats) -> Floats:
        chance: Floats = (1 + np.tanh(x / 2)) / np.float32(2)
        return chance

    def step(tokens: Ints, c: Floats, h: Floats) -> Reading:
        keep = (tokens != START)[:, None]
        z = np.hstack([w["embedding"][tokens], h * keep]) @ w["gates"].T + w["gates_bias"]
        i, o, g = np.split(z, 3, axis=1)
        c = c * keep
        c = c + sigmoid(i) * (np.tanh(g) - c)
        h = (sigmoid(o) * np.tanh(c)) @ w["projection"].T
        return Reading(h @ w[task.head].T + w["head_bias"], c, h)

    return step


def onnx_step(file: bytes) -> Step:
    session = open_session(file, {})
    return lambda tokens, cell, state: Reading(
        *session.run(None, {"tokens": tokens[None], "cell": cell, "state": state})
    )


def trial(bundle: Bundle, task: Task, step: Step, messages: Sequence[str]) -> Trial:
    network = _Stepping(bundle.layout(task), step)
    found = hits(_RunBy(bundle.manifest, bundle.files, network), task, messages)
    times, reading = [], None
    for token in np.arange(TIMED_TOKENS) % bundle.manifest.vocabulary:
        began = time.perf_counter()
        reading = network.read(token.reshape(1, 1), reading)
        times.append(time.perf_counter() - began)
    guesses = np.concatenate([np.zeros(0, np.int64), *network.guesses])
    return Trial(found.astype(np.int64), guesses, 1000 * float(np.median(times)))


class _Stepping(Network):
    def __init__(self, layout: Layout, step: Step) -> None:
        self.layout, self._step = layout, step
        self.guesses: list[Ints] = []

    def read(self, tokens: Ints, after: Reading | None = None) -> Reading:
        rows, layout = tokens.shape[1], self.layout
        sizes = layout.outputs, layout.units, layout.width
        reading = after or Reading(*(np.zeros((rows, size), np.float32) for size in sizes))
        for column in tokens:
            reading = self._step(column, reading.cell[:rows], reading.state[:rows])
        return reading

    def read_all(self, texts: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], int, Reading]]:
        first = int(self.layout.task is Task.EMOJI)  # whose first logit is no class
        for live, place, reading in super().read_all(texts):
            self.guesses.append(reading.logits[:, first:].argmax(axis=1))
            yield live, place, reading


@dataclass(frozen=True, eq=False)
class _RunBy(Bundle):
    runner: Network

    def network(self, task: Task) -> Network:
        return self.runner
