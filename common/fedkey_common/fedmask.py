"""FedMask's bit (Li et al. 2021), which the federated rule and the personal mask both train."""

import numpy as np
from numpy.typing import NDArray


def keeps(frozen: NDArray[np.float32], delta: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Return which weights are kept: those that `delta` leaves nearer their start than zero."""
    kept: NDArray[np.bool_] = np.abs(frozen + delta) >= np.abs(delta)
    return kept


def masked(frozen: NDArray[np.float32], delta: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the frozen weights, with zero in place of those that are dropped."""
    weights: NDArray[np.float32] = frozen * keeps(frozen, delta)
    return weights
