"""FedMask's rule (Li et al. 2021): a device sends one bit, to keep or drop each frozen weight."""

import numpy as np

from fedkey_protocol.rules.base import Floats, Master, Rule, Total, Update
from fedkey_protocol.vectors import Whole


def keeps(frozen: Floats, delta: Floats) -> Whole:
    """A weight is dropped once its score has taken it nearer to zero than to where it was."""
    kept: Whole = np.abs(frozen + delta) >= np.abs(delta)
    return kept


class FedMask(Rule):
    def run_at(self, frozen: Floats, delta: Floats) -> Floats:
        """The scores get the masked model's gradient: a straight-through estimate."""
        masked: Floats = frozen * keeps(frozen, delta)
        return masked

    def encode(self, update: Update, u: Floats) -> Whole:
        return keeps(update.frozen, update.delta)

    def decode(self, total: Total, steps: Floats) -> Floats:
        """The global mask is the share of devices that keep each weight."""
        mask: Floats = np.divide(total.values, total.voters, dtype=np.float32)
        return mask - 1

    def step(self, master: Master, mean: Floats, pace: float) -> Master:
        return master._replace(weights=master.weights * (1 + pace * mean))
