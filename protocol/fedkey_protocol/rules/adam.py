"""The server's Adam step. As in Reddi et al. 2021, it has no bias correction."""

import numpy as np

from fedkey_protocol.rules.base import Floats, Master

RATE = 0.01
BETA1, BETA2 = 0.9, 0.99
EPSILON = 0.001


def adam(master: Master, mean: Floats, pace: float) -> Master:
    """Return the server's state after one step along `mean`. `pace` scales the learning rate."""
    momentum = BETA1 * master.momentum + (1 - BETA1) * mean
    variance = BETA2 * master.variance + (1 - BETA2) * mean * mean
    weights = master.weights + pace * RATE * momentum / (np.sqrt(variance) + EPSILON)
    return Master(weights, momentum, variance)
