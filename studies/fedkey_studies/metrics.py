"""Metrics in percent. The last dimension of `outputs` holds a score for each class."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from fedkey_sim.scoring import f1 as f1_score


def accuracy(outputs: Tensor, targets: Tensor) -> float:
    """Return the percentage of examples whose target has the highest score."""
    return 100 * float((outputs.argmax(-1) == targets).double().mean())


def balanced_accuracy(outputs: Tensor, targets: Tensor) -> float:
    """Return the mean of the classes' recalls. Always giving one answer scores as chance does."""
    recalls = [
        accuracy(outputs[targets == k], targets[targets == k])
        for k in set(targets.flatten().tolist())
    ]
    return sum(recalls) / len(recalls)


def f1(outputs: Tensor, targets: Tensor, label: int = 1) -> float:
    """Return the F1 of the class `label`."""
    return _mean_f1(outputs, targets, [label])


def macro_f1(outputs: Tensor, targets: Tensor) -> float:
    """Return the mean F1 of all the classes that `outputs` has a score for."""
    return _mean_f1(outputs, targets, range(outputs.shape[-1]))


def _mean_f1(outputs: Tensor, targets: Tensor, classes: Sequence[int]) -> float:
    truth, guessed = targets.flatten().numpy(), outputs.argmax(-1).flatten().numpy()
    return 100 * f1_score.macro_f1(truth, guessed, np.array(classes))
