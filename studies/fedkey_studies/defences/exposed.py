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
    """One device's text and update. The update is in step sizes, as float16 to save memory."""

    stream: Ints
    typed: Marks
    rows: Halves  # the change in the embedding's rows, with nothing withheld
    inputs: Halves  # the change in the gates' weights on the input token

    @classmethod
    def train(cls, base: Bundle, messages: Sequence[str], rng: np.random.Generator) -> "Exposed":
        stream, _ = choose_text(TASK, messages, base.tokenizer, rng)
        delta = base.trainer(TASK).train(base.weights(TASK), stream, rng) / base.steps(TASK)
        layout = base.cifg(TASK)
        inputs = layout.split(delta)["gates"][:, : layout.width]
        typed = np.isin(np.arange(layout.vocabulary), stream)
        return cls(
            stream, typed, *(part.astype(np.float16) for part in (rows_of(base, delta), inputs))
        )


@dataclass(frozen=True)
class SummedGroup:
    """The survivors of a group, each with its seat and its pair's key."""

    members: Ints
    seats: Ints
    keys: list[bytes]

    @classmethod
    def draw(cls, devices: int, survivors: int, rng: np.random.Generator) -> "SummedGroup":
        size = survivors + round(DROPPING * survivors)
        seats, keys = rng.permutation(size)[:survivors], [rng.bytes(32) for _ in range(size)]
        return cls(rng.permutation(devices)[:survivors], seats, [keys[n // 2] for n in seats])

    def thresholds(self, place: int, shape: tuple[int, ...]) -> Floats:
        found = thresholds(self.keys[place], int(self.seats[place]), int(np.prod(shape)))
        return found.reshape(shape)

    def sum(self, deltas: Sequence[Halves]) -> Floats:
        """Return the members' up votes minus their down votes, which the secure sum reveals."""
        total, step = np.zeros(deltas[0].shape, np.float32), np.array(SPREAD, np.float32)
        for place, member in enumerate(self.members):
            total += vote(
                deltas[member].astype(np.float32), step, self.thresholds(place, total.shape)
            )
        centred: Floats = 2 * total - len(self.members)
        return centred


def rows_from_inputs(base: Bundle, inputs: Floats, tokens: Ints | slice = np.s_[:]) -> Floats:
    """Estimate the change in each embedding row from the change in the gates' input weights.

    This is an attacker's best substitute when the rows themselves are frozen.
    """
    layout = base.cifg(TASK)
    weights, steps = (layout.split(flat) for flat in (base.weights(TASK), base.steps(TASK)))
    change = inputs * steps["gates"][:, : layout.width]
    rows = weights["embedding"][tokens] @ (change.T @ weights["gates"][:, : layout.width])
    padded: Floats = np.pad(rows, ((0, 0), (0, 1)))
    return padded
