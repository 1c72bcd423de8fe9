"""The macro-F1 score, for the emoji benchmark and for the studies' classifiers."""

import numpy as np

from fedkey_models.format.layout import Ints


def macro_f1(truth: Ints, guessed: Ints, classes: Ints) -> float:
    """Return the mean F1 of `classes`, from 0 to 1. A class that is never guessed rightly has 0."""
    is_true, is_guessed = truth == classes[:, None], guessed == classes[:, None]
    f1 = 2 * (is_true & is_guessed).sum(1) / np.maximum(1, is_true.sum(1) + is_guessed.sum(1))
    return float(f1.sum() / max(1, len(f1)))
