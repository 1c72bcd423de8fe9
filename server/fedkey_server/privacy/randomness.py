"""The aggregator's random draws: from the operating system, or in a simulation from a seed."""

import hashlib
import secrets
from statistics import NormalDist
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class RandomSource:
    """The draws of one round of one task. With a seed, each `purpose` has a stream of its own."""

    def __init__(self, seed: int | None, task: str, number: int) -> None:
        self._seed = None if seed is None else f"{seed} {task} {number}"

    def shuffled(self, purpose: str, items: list[T]) -> list[T]:
        return [items[n] for n in self._words(purpose, len(items)).argsort()]

    def normal(self, purpose: str, count: int) -> NDArray[np.float64]:
        """Return standard normal values, by inverting the distribution function.

        Of each 64 random bits, one is the sign and 63 are the quantile, so the tails reach 9σ.
        """
        words = self._words(purpose, count)
        quantiles = ((words >> 1) + 0.5) / 2.0**64
        tail = np.fromiter(map(NormalDist().inv_cdf, quantiles.data), np.float64, count)
        return np.where(words & 1, tail, -tail)

    def _words(self, purpose: str, count: int) -> NDArray[np.uint64]:
        if self._seed is None:
            return np.frombuffer(secrets.token_bytes(8 * count), np.uint64)
        seed = hashlib.sha256(f"{self._seed} {purpose}".encode()).digest()
        return np.random.PCG64(int.from_bytes(seed)).random_raw(count)
