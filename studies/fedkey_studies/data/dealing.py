"""Deals examples to users unevenly, to stand in for a fleet whose users differ."""

import numpy as np

from fedkey_common.errors import InputError
from fedkey_studies.task import Examples


def by_dirichlet(
    examples: Examples, users: int, beta: float, rng: np.random.Generator
) -> list[Examples]:
    """Deal each class by Dirichlet-distributed shares. Every user gets at least one example."""
    require(len(examples), users, "training examples")
    owners = np.empty(len(examples), int)
    for label in np.unique(examples.targets):
        rows = np.flatnonzero(examples.targets == label)
        owners[rows] = rng.choice(users, len(rows), p=rng.dirichlet([beta] * users))
    owners[rng.permutation(len(examples))[:users]] = np.arange(users)
    return [examples[np.flatnonzero(owners == user)] for user in range(users)]


def require(found: int, needed: int, what: str) -> None:
    """Raise InputError if the data has too few of something."""
    if found < needed:
        raise InputError(f"this study needs {needed:,} {what}, and the data has {found:,}.")
