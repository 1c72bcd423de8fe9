"""Devices' real updates at the base model, and what an onlooker would see of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Ints
from fedkey_models.training.local import choose_text
from fedkey_protocol.rules.base import thresholds
from fedkey_protocol.rules.signed import SPREAD, vote
from fedkey_studies.defences.recovery import Marks, rows_of
from fedkey_studies.defences.trials import DROPPING, TASK

Halves = NDArray[np.float16]


@dataclass(frozen=True)
class Exposed:
    """δ is in typical |δ|, and in half precision to save memory."""

    stream: Ints
    typed: Marks
    rows: Halves  # the embedding's, with nothing withheld
    inputs: Halves  # the gates' weights on the token

    @classmethod
    def train(cls, base: Bundle, messages: Sequence[str], rng: np.random.Generator) -> "Exposed":
        stream, _ = choose_text(TASK, messages, base.tokenizer, rng)
        delta = base.trainer(TASK).train(base.weights(TASK), stream, rng) / base.steps(TASK)
        layout = base.cifg(TASK)
        inputs = layout.split(delta)["gates"][:, : layout.width]
        typed = np.isin(np.arange(layout.vocabulary), stream)
        return cls(stream, typed, *(it.astype(np.float16) for it in (rows_of(base, delta), inputs)))


@dataclass(frozen=True)
class Group:
    """The survivors of a group, each with its seat and its pair's key."""

    members: Ints
    seats: Ints
    keys: list[bytes]

    @classmethod
    def draw(cls, devices: int, survivors: int, rng: np.random.Generator) -> "Group":
        size = survivors + round(DROPPING * survivors)
        seats, keys = rng.permutation(size)[:survivors], [rng.bytes(32) for _ in range(size)]
        return cls(rng.permutation(devices)[:survivors], seats, [keys[n // 2] for n in seats])

    def thresholds(self, place: int, shape: tuple[int, ...]) -> Floats:
        found = thresholds(self.keys[place], int(self.seats[place]), int(np.prod(shape)))
        return found.reshape(shape)

    def sum(self, deltas: Sequence[Halves]) -> Floats:
        """Ups less downs, from every device's δ. The secure sum gives exactly this."""
        total, step = np.zeros(deltas[0].shape, np.float32), np.array(SPREAD, np.float32)
        for place, member in enumerate(self.members):
            total += vote(
                deltas[member].astype(np.float32), step, self.thresholds(place, total.shape)
            )
        centred: Floats = 2 * total - len(self.members)
        return centred


def rows_from_inputs(base: Bundle, inputs: Floats, tokens: Ints | slice = np.s_[:]) -> Floats:
    """With rows frozen, the best stand-in: what the gates' change would have asked of each row."""
    layout = base.cifg(TASK)
    weights, steps = (layout.split(it) for it in (base.weights(TASK), base.steps(TASK)))
    change = inputs * steps["gates"][:, : layout.width]
    rows = weights["embedding"][tokens] @ (change.T @ weights["gates"][:, : layout.width])
    padded: Floats = np.pad(rows, ((0, 0), (0, 1)))
    return padded
