"""One task's int8 model, ready to run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fedkey_models.format.layout import Floats, Ints, TaskLayout
from fedkey_models.format.weights import read_weights
from fedkey_models.inference.memo import Memo
from fedkey_models.inference.runtime import open_session
from fedkey_models.text.tokenizer import START

BATCH = 64


class Reading(NamedTuple):
    """The model's logits and recurrent state after some tokens, with a row for each text."""

    logits: Floats
    state: dict[str, Floats]

    def row(self, n: int) -> "Reading":
        """Return the reading of one text."""
        return self.rows(slice(n, n + 1))

    def rows(self, rows: slice | Ints) -> "Reading":
        """Return the reading of some of the texts."""
        return Reading(self.logits[rows], {name: part[rows] for name, part in self.state.items()})


READINGS = Memo[Reading]()  # of single texts


class Network:
    """An inference graph with its weights. The layout names the state that the graph carries."""

    def __init__(self, layout: TaskLayout, graph: bytes, weights: bytes) -> None:
        self.layout, self._identity = layout, hash((graph, weights))
        self._session = open_session(graph, read_weights(layout, weights))
        self._state = [state.name for state in layout.description.state]
        self._outputs = ["logits", *(f"next_{name}" for name in self._state)]

    @property
    def first(self) -> "Network":
        """The first release's network, which no fleet has trained."""
        return self

    def read(self, tokens: Ints, after: Reading | None = None) -> Reading:
        """Feed tokens of shape [time, row] to the model, continuing the first rows of `after`."""
        rows = tokens.shape[1]
        if after is None:
            state = self.layout.initial_state(rows)
        else:
            state = {name: part[:rows] for name, part in after.state.items()}
        if rows > 1:
            return self._run(tokens, state)
        return READINGS.answer(
            lambda: (self._identity, tokens.tobytes(), *(p.tobytes() for p in state.values())),
            lambda: self._run(tokens, state),
        )

    def _run(self, tokens: Ints, state: dict[str, Floats]) -> Reading:
        logits, *next_state = self._session.run(self._outputs, {"tokens": tokens, **state})
        return Reading(logits, dict(zip(self._state, next_state, strict=True)))

    def read_one(self, tokens: Sequence[int], after: Reading | None = None) -> Reading:
        return self.read(np.array(tokens, np.int64)[:, None], after)

    def read_on(self, token: int, after: Reading) -> Reading:
        """Read one more token of a word that may be suggested, to get the chance of its rest."""
        return self.read_one([token], after)

    def read_all(
        self,
        texts: Sequence[Sequence[int]],
        earlier: Sequence[Sequence[int]] = (),
        batch: int = BATCH,
    ) -> Iterator[tuple[list[int], int, Reading]]:
        """Read many texts in batches, one token at a time.

        After each token, yield the indices of the texts in the batch's rows, the token's position
        and the reading. Neighbouring rows that begin alike are read once, until they differ.
        `earlier` may hold for each text the tokens to read before it, for which nothing is yielded.
        """
        order = sorted(range(len(texts)), key=lambda n: (-len(texts[n]), tuple(texts[n])))
        for first in range(0, len(order), batch):
            live, reading = order[first : first + batch], None
            differs = np.arange(len(live)) == 0  # from the row above, so far
            if earlier and (longest := max(len(earlier[n]) for n in live)):
                # A start token clears the state, so it can pad the shorter rows.
                padded = [[START] * (longest - len(earlier[n])) + [*earlier[n]] for n in live]
                reading, differs[:] = self.read(np.array(padded, np.int64).T.copy()), True
            for place in range(len(texts[live[0]])):
                live = [n for n in live if len(texts[n]) > place]
                tokens = np.array([[texts[n][place] for n in live]], np.int64)
                differs = differs[: len(live)]
                differs[1:] |= tokens[0, 1:] != tokens[0, :-1]
                if differs.all():
                    reading = self.read(tokens, reading)
                else:
                    rows = np.flatnonzero(differs)
                    reading = self.read(tokens[:, rows], reading and reading.rows(rows))
                    reading = reading.rows(differs.cumsum() - 1)
                yield live, place, reading


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
