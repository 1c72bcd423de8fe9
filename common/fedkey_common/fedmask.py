"""FedMask's keep-or-drop bit (Li et al. 2021), and its aggregation of the devices' bits."""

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


def shared_mask(
    keepers: NDArray[np.integer],
    holders: NDArray[np.integer],
    before: NDArray[np.float32],
    votes: NDArray[np.integer] | None = None,
) -> NDArray[np.float32]:
    """Return for each weight the share of its holders that keep it: FedMask's aggregation.

    A device holds a weight unless it has pruned it. A weight that fewer than two devices hold is
    not aggregated, and keeps its value in `before`. If a device may have several votes, `votes`
    counts those of the holders, and `keepers` counts votes too.
    """
    share = np.divide(keepers, np.maximum(holders if votes is None else votes, 1), dtype=np.float32)
    return np.where(holders >= 2, share, before)
