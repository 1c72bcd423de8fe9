"""What the studies share, and all that a researcher supplies: a model, a loss, a metric, users."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Examples:
    """Both tensors have a row for each example."""

    inputs: Tensor
    targets: Tensor

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: Any) -> "Examples":
        return Examples(self.inputs[rows], self.targets[rows])


def pooled(parts: Sequence[Examples]) -> Examples:
    return Examples(torch.cat([it.inputs for it in parts]), torch.cat([it.targets for it in parts]))


@dataclass(frozen=True)
class Task:
    """`loss` and `metric` take the model's outputs and the targets."""

    model: Callable[[], nn.Module]  # its parameters that require a gradient are trained
    loss: Callable[[Tensor, Tensor], Tensor]
    metric: Callable[[Tensor, Tensor], float]
    users: Sequence[Examples]
    public: Sequence[Examples] = ()  # the server's stand-ins for users, to calibrate `signed` on
