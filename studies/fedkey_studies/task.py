"""A learning task, which is all that a researcher supplies: a model, a loss, a metric and users."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Examples:
    """Inputs and their targets. Both tensors have a row for each example."""

    inputs: Tensor
    targets: Tensor

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: Any) -> "Examples":
        return Examples(self.inputs[rows], self.targets[rows])

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the examples, by which a resumed run knows that they are the same."""
        hasher = hashlib.sha256()
        for tensor in self.inputs, self.targets:
            hasher.update(tensor.detach().contiguous().flatten().view(torch.uint8).numpy().data)
        return hasher.hexdigest()


def pooled(parts: Sequence[Examples]) -> Examples:
    """Return the examples of all the parts together."""
    return Examples(
        torch.cat([part.inputs for part in parts]), torch.cat([part.targets for part in parts])
    )


@dataclass(frozen=True)
class Task:
    """A model and each user's examples. `loss` and `metric` take its outputs and the targets."""

    model: Callable[[], nn.Module]  # its parameters that require a gradient are trained
    loss: Callable[[Tensor, Tensor], Tensor]
    metric: Callable[[Tensor, Tensor], float]
    users: Sequence[Examples]
    # The server's stand-in users. They calibrate the step sizes, and are the gate's guard.
    public: Sequence[Examples] = ()

    def __post_init__(self) -> None:
        if isinstance(self.model, nn.Module):
            raise ValueError("`model` must make the module, from the seed: pass `lambda: Model()`")
        for user in (*self.users, *self.public):
            parts = (user.inputs, user.targets) if isinstance(user, Examples) else (None,)
            if not all(isinstance(part, Tensor) for part in parts):
                raise ValueError("each user must be an `Examples(inputs, targets)` of two tensors")
            if len(user.inputs) != len(user):
                raise ValueError(f"a user has {len(user.inputs)} inputs, but {len(user)} targets")
