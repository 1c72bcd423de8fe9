"""A learning rule in one file: FedAdam, where a device keeps only its largest changes.

fedkey simulate --plain --rule examples/top_k.py --rule fedadam --out runs/top-k
"""

import numpy as np

from fedkey_protocol.rules.base import Floats, Update
from fedkey_protocol.rules.floats import FedAdam
from fedkey_protocol.vectors import Whole

KEPT = 0.01  # of the weights


class TopK(FedAdam):
    def encode(self, update: Update, u: Floats) -> Whole:
        sizes = np.abs(update.delta)
        kept = sizes >= np.quantile(sizes, 1 - KEPT)
        return super().encode(update._replace(delta=update.delta * kept), u)

    def bare_bits(self, size: int) -> int:
        """A value and a place for each. Pads hide the places, so a secure sum saves nothing."""
        return round(KEPT * size) * (self.largest.bit_length() + size.bit_length())
