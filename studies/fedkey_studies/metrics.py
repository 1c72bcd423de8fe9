"""Metrics in percent, of outputs whose last dimension has a score for each class."""

from torch import Tensor


def accuracy(outputs: Tensor, targets: Tensor) -> float:
    return 100 * float((outputs.argmax(-1) == targets).double().mean())


def balanced_accuracy(outputs: Tensor, targets: Tensor) -> float:
    """The mean of the classes' recalls, on which one fixed answer scores as chance does."""
    recalls = [
        accuracy(outputs[targets == k], targets[targets == k])
        for k in set(targets.flatten().tolist())
    ]
    return sum(recalls) / len(recalls)


def f1(outputs: Tensor, targets: Tensor, label: int = 1) -> float:
    said, meant = outputs.argmax(-1) == label, targets == label
    return 200 * int((said & meant).sum()) / max(1, int(said.sum() + meant.sum()))


def macro_f1(outputs: Tensor, targets: Tensor) -> float:
    classes = outputs.shape[-1]
    return sum(f1(outputs, targets, label) for label in range(classes)) / classes
