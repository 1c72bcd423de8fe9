"""Trains and scores a task's torch model, with its weights passed as one flat vector."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from fedkey_models.format.layout import Floats, Shapes
from fedkey_studies.task import Examples, Task

SCORED_AT_ONCE = 256


@dataclass(frozen=True)
class Training:
    """The settings of local or central training. `rate` is the learning rate."""

    rate: float = 0.1
    epochs: int = 1
    batch: int = 16
    max_gradient_norm: float | None = 1.0
    optimizer: Callable[..., torch.optim.Optimizer] = torch.optim.SGD
    decay: bool = False  # whether the learning rate falls to zero in a straight line

    def __post_init__(self) -> None:
        if not all(0 <= value < math.inf for value in (self.rate, self.max_gradient_norm or 0)):
            raise ValueError("`rate` and `max_gradient_norm` must be finite, and not negative")
        if min(self.epochs, self.batch) < 1:
            raise ValueError("`epochs` and `batch` must be at least 1")


class Learner(Shapes):
    """One instance of a task's model, which all its users share. `start` is its first weights."""

    def __init__(self, task: Task, seed: int = 0) -> None:
        torch.manual_seed(seed)
        self.task, self.seed, self.model = task, seed, task.model()
        self.last_loss: float | None = None  # the mean over the batches of the last `train`
        if any(getattr(layer, "track_running_stats", False) for layer in self.model.modules()):
            raise ValueError("running statistics would pass between users: use LayerNorm")
        self._trained = {
            n: tensor for n, tensor in self.model.named_parameters() if tensor.requires_grad
        }
        if {tensor.dtype for tensor in self._trained.values()} != {torch.float32}:
            raise ValueError("the model needs parameters that require a gradient, all in float32")
        self.start = self.flatten(
            {n: tensor.detach().numpy() for n, tensor in self._trained.items()}
        )
        # The parameters and their gradients become views of two flat vectors.
        self._flat = torch.tensor(self.start)
        self._flat.grad = self._gradient = torch.zeros(self.size)
        weights, gradients = self.split(self._flat.numpy()), self.split(self._gradient.numpy())
        for name, tensor in self._trained.items():
            tensor.data = torch.from_numpy(weights[name]).view_as(tensor)
            tensor.grad = torch.from_numpy(gradients[name]).view_as(tensor)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {
            name: (len(tensor), tensor[0].numel()) if tensor.dim() > 1 else (tensor.numel(),)
            for name, tensor in self._trained.items()
        }

    def load(self, weights: Floats) -> None:
        self._flat.numpy()[:] = weights

    def train(
        self,
        weights: Floats,
        examples: Examples,
        how: Training,
        rng: np.random.Generator,
        pull: float = 0.0,
    ) -> Floats:
        """Train from `weights` and return the new weights. `pull` is FedProx's μ."""
        self.load(weights)
        self.model.train()
        torch.default_generator.manual_seed(int(rng.integers(1 << 62)))  # for dropout
        optimizer = how.optimizer([self._flat], lr=how.rate)
        orders = (torch.from_numpy(rng.permutation(len(examples))) for _ in range(how.epochs))
        batches = [rows for order in orders for rows in torch.split(order, how.batch) if len(rows)]
        losses = []
        for done, rows in enumerate(batches):
            self._gradient.zero_()
            loss = self.task.loss(self.model(examples.inputs[rows]), examples.targets[rows])
            loss.backward()  # type: ignore[no-untyped-call]
            losses.append(loss.item())
            if how.max_gradient_norm:
                self._gradient /= max(1.0, float(self._gradient.norm()) / how.max_gradient_norm)
            if pull:
                self._gradient.add_(self._flat - torch.from_numpy(weights), alpha=pull)
            if how.decay:
                optimizer.param_groups[0]["lr"] = how.rate * (1 - done / len(batches))
            optimizer.step()
        self.last_loss = sum(losses) / len(losses) if losses else None
        return self._flat.numpy().copy()

    def outputs(self, weights: Floats, inputs: Tensor) -> Tensor:
        """Return the model's outputs at these weights, with dropout off."""
        self.load(weights)
        self.model.eval()
        with torch.no_grad():
            return torch.cat([self.model(part) for part in torch.split(inputs, SCORED_AT_ONCE)])

    def score(self, weights: Floats, examples: Examples) -> float:
        """Return the task's metric on the examples, at these weights."""
        return self.task.metric(self.outputs(weights, examples.inputs), examples.targets)
