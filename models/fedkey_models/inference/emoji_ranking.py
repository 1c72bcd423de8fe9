"""Decide from the emoji model's logits whether to offer emoji, and which ones."""

import math

import numpy as np
from numpy.typing import NDArray

from fedkey_models.format.layout import Floats, Ints

OFFER_FROM = 0.1  # emoji are offered if one comes next with a higher probability than this
VARIETY = 0.2  # α in P(emoji | text) / P(emoji)^α (Ramaswamy et al. 2019)


def offered(logits: Floats) -> NDArray[np.bool_]:
    return logits[..., 0] > math.log(OFFER_FROM / (1 - OFFER_FROM))


def ranked(logits: Floats, prior: Floats, wanted: int) -> Ints:
    """Return the best emoji classes, with a small bonus for the less common ones."""
    scores = logits[..., 1:] - VARIETY * np.log(prior)
    return np.argsort(-scores, axis=-1, kind="stable")[..., :wanted]
