"""The shapes of a task's weights, and their order in the flat vector that rounds work on."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Number = TypeVar("Number", bound=np.generic)


class Task(StrEnum):
    WORD = "word"
    EMOJI = "emoji"

    @property
    def head(self) -> str:
        """The name of the output matrix. The next-word model's is tied to its embedding."""
        return "embedding" if self is Task.WORD else "head"


class Shapes(ABC):
    @property
    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of vectors and matrices, in the order of the flat vector."""

    @property
    def size(self) -> int:
        return sum(map(math.prod, self.shapes.values()))

    def split(self, flat: NDArray[Number]) -> dict[str, NDArray[Number]]:
        """Named views of a flat vector."""
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        parts = np.split(flat, ends[:-1])
        return {
            name: part.reshape(shape)
            for (name, shape), part in zip(self.shapes.items(), parts, strict=True)
        }

    def flatten(self, tensors: dict[str, Floats]) -> Floats:
        return np.concatenate([tensors[name].ravel() for name in self.shapes], dtype=np.float32)


@dataclass(frozen=True)
class Layout(Shapes):
    task: Task
    vocabulary: int
    width: int  # of the embedding, and of the projected state
    units: int
    emoji: int

    @property
    def outputs(self) -> int:
        """Tokens; or the emoji classes, after one logit for "an emoji comes here"."""
        return self.vocabulary if self.task is Task.WORD else 1 + self.emoji

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Matrices are [out, in]. Gate rows are input, output, candidate; columns token, state."""
        return {
            "embedding": (self.vocabulary, self.width),
            "gates": (3 * self.units, 2 * self.width),
            "gates_bias": (3 * self.units,),
            "projection": (self.width, self.units),
            self.task.head: (self.outputs, self.width),
            "head_bias": (self.outputs,),
        }
