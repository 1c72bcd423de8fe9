"""The arrays that a study saves as it goes, so that an interrupted run can resume."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import load_file, save

from fedkey_common.files import write_atomically


class Checkpoint:
    """A file of named arrays. Without a folder, nothing is saved."""

    def __init__(self, folder: Path | None, name: str) -> None:
        self._path = folder / name if folder else None

    def load(self) -> dict[str, NDArray[Any]]:
        """Return the arrays that were saved last. The result is empty if there are none."""
        return load_file(self._path) if self._path and self._path.exists() else {}

    def save(self, arrays: Mapping[str, ArrayLike]) -> None:
        """Replace the saved arrays. An interruption leaves either the old ones or the new ones."""
        if self._path:
            contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
            write_atomically(self._path, save(contiguous))
