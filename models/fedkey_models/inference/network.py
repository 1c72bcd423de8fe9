"""One task's int8 model, ready to run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fedkey_models.format.layout import Floats, Ints, Layout
from fedkey_models.format.weights import read_weights
from fedkey_models.inference.runtime import open_session

BATCH = 64


class Reading(NamedTuple):
    """Where the model stands after some tokens. Each array has a row for each text."""

    logits: Floats
    cell: Floats
    state: Floats

    def row(self, n: int) -> "Reading":
        return Reading(*(part[n : n + 1] for part in self))


class Network:
    def __init__(self, layout: Layout, graph: bytes, weights: bytes) -> None:
        self.layout = layout
        self._session = open_session(graph, read_weights(layout, weights))

    def read(self, tokens: Ints, after: Reading | None = None) -> Reading:
        """Feed tokens [time, row]. The first rows of `after` are continued."""
        rows = tokens.shape[1]
        if after is None:
            cell = np.zeros((rows, self.layout.units), np.float32)
            state = np.zeros((rows, self.layout.width), np.float32)
        else:
            cell, state = after.cell[:rows], after.state[:rows]
        return Reading(*self._session.run(None, {"tokens": tokens, "cell": cell, "state": state}))

    def read_one(self, tokens: Sequence[int], after: Reading | None = None) -> Reading:
        return self.read(np.array(tokens, np.int64)[:, None], after)

    def read_all(self, texts: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], int, Reading]]:
        """Step through many texts: which texts the rows are, the token's place, the reading."""
        order = sorted(range(len(texts)), key=lambda n: -len(texts[n]))
        for first in range(0, len(order), BATCH):
            live, reading = order[first : first + BATCH], None
            for place in range(len(texts[live[0]])):
                live = [n for n in live if len(texts[n]) > place]
                reading = self.read(np.array([[texts[n][place] for n in live]], np.int64), reading)
                yield live, place, reading


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
