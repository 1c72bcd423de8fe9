"""What a learning rule is: a device half and a server half, over one flat vector."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedkey_protocol.keys import key_stream
from fedkey_protocol.vectors import Whole

Floats = NDArray[np.float32]


class Update(NamedTuple):
    """What a device has when it has trained."""

    delta: Floats
    frozen: Floats
    steps: Floats  # each weight's typical |δ|, from the bundle
    lessons: int


class Total(NamedTuple):
    """What the server has when a group's sum is unmasked."""

    values: Whole
    voters: int
    lessons: int
    deviation: float = 0.0  # of the noise on each value
    modulus: int = 1 << 32  # at which the values wrap around


class Master(NamedTuple):
    """The server's float weights, and the moments of the rules that keep any."""

    weights: Floats
    momentum: Floats
    variance: Floats

    @classmethod
    def start(cls, weights: Floats) -> "Master":
        return cls(weights, np.zeros_like(weights), np.zeros_like(weights))


class Rule(ABC):
    largest = 1  # the largest number that a device sends for a weight
    pull = 0.0  # on δ towards zero, in local training

    def run_at(self, frozen: Floats, delta: Floats) -> Floats:
        """The weights that local training runs the model at, each from its own δ alone."""
        return frozen + delta

    @abstractmethod
    def encode(self, update: Update, u: Floats) -> Whole:
        """The device half. `u` is uniform on (0, 1), and the server must never know it."""

    @abstractmethod
    def decode(self, total: Total, steps: Floats) -> Floats:
        """A group's mean update, from its sum. Zero means no change."""

    def step(self, master: Master, mean: Floats, pace: float) -> Master:
        """The server's step, from the groups' combined update. `pace` scales the rule's rate."""
        return master._replace(weights=master.weights + pace * mean)

    def is_possible(self, total: Total) -> bool:
        """Whether honest devices could have made this sum, beyond each value's being in range."""
        return True

    def sensitivity(self, size: int) -> float:
        """How far apart, in length, the numbers that two devices send can be."""
        return self.largest * math.sqrt(size)

    def bare_bits(self, size: int) -> int:
        """What a device's numbers would take without a secure sum."""
        return size * self.largest.bit_length()


def length(update: Floats) -> float:
    """Not by a BLAS dot product, whose rounding depends on the number of threads."""
    return float(np.sqrt(np.einsum("i,i", update, update, dtype=np.float64)))


def thresholds(pair_key: bytes, seat: int, size: int) -> Floats:
    """u = r for one device of a pair and 1 - r for the other, so that their rounding cancels."""
    draws = np.empty(size, "<u2")
    for block, stream in key_stream(pair_key, draws):
        block[:] = ~stream if seat % 2 else stream
    u = draws.astype(np.float32)
    u += 0.5
    u *= 2.0**-16
    return u
