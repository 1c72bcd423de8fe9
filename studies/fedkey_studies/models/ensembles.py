"""Ways to combine several nodes' predictions. Their logits are [examples, nodes, 2]."""

import torch
from torch import Tensor, nn

from fedkey_studies.federation import central
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.task import Examples, Task

STACKING_STEPS = 200


def averaged(logits: Tensor, weights: Tensor | None = None) -> Tensor:
    """Return the mean of the nodes' probabilities, weighted by `weights` if they are given."""
    probabilities = logits.softmax(2)
    return probabilities.mean(1) if weights is None else weights / weights.sum() @ probabilities


def weighted(logits: Tensor, dev: Examples) -> Tensor:
    """Average the nodes, weighting each by its accuracy on `dev`."""
    weights = [accuracy(node, dev.targets) for node in dev.inputs.unbind(1)]
    return averaged(logits, torch.tensor(weights))


def stacked(logits: Tensor, dev: Examples) -> Tensor:
    """Combine the nodes' probabilities by a logistic regression that is fitted on `dev`."""
    nodes = logits.shape[1]
    users = [Examples(dev.inputs.softmax(2)[..., 1] - 0.5, dev.targets)]
    learner = Learner(
        Task(lambda: nn.Linear(nodes, 2), nn.functional.cross_entropy, accuracy, users)
    )
    learner.start[:] = 0
    weights = central(learner, Training(rate=2.0, epochs=STACKING_STEPS, batch=len(dev)))
    return learner.outputs(weights, logits.softmax(2)[..., 1] - 0.5)
