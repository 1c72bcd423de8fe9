"""An attack that recovers the typed words from an update's embedding rows (Melis et al. 2019).

The attacker learns what a typed word's row looks like from devices of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Floats, Ints
from fedkey_studies.defences.trials import TASK

Marks = NDArray[np.bool_]  # a flag for each token
NEWTON_STEPS, RIDGE = 12, 1.0


class Seen(NamedTuple):
    """What the attacker sees of an update or a sum, and which tokens were really typed."""

    rows: Floats  # [token, width + 1]: the embedding and the output bias, in the sender's units
    typed: Marks


def rows_of(model: Bundle, flat: NDArray[np.generic]) -> Floats:
    """Return each token's embedding row and output bias, from a flat vector of the model's size."""
    parts = model.cifg(TASK).split(flat)
    return np.column_stack([parts["embedding"], parts["head_bias"]]).astype(np.float32)


@dataclass(frozen=True)
class Recovered:
    """The attack's precision and recall, in percent."""

    precision: float
    recall: float


class Attacker:
    """A logistic regression on each row's length and direction, and on its word's frequency."""

    def __init__(self, model: Bundle, words: Marks, own: Sequence[Seen]) -> None:
        """Fit an attacker that looks only for `words`, for the best F1 on its `own` devices."""
        self.words, self._frequency = words, np.log(model.tokenizer.frequency)
        table = rows_of(model, model.weights(TASK))[:, :-1]
        self._table = _unit(table - table.mean(axis=0))
        self._usual = np.sum(
            [_unit(seen.rows[seen.typed & words, :-1]).sum(axis=0) for seen in own], 0
        )
        features = np.concatenate([self._features(seen.rows)[words] for seen in own])
        typed = np.concatenate([seen.typed[words] for seen in own])
        self._centre, self._scale = features.mean(axis=0), features.std(axis=0) + 1e-9
        x = self._standard(features)
        self._weights = np.zeros(x.shape[1])
        for _ in range(NEWTON_STEPS):
            chance = expit(x @ self._weights)
            curvature = (x.T * (chance * (1 - chance))) @ x + RIDGE * np.eye(x.shape[1])
            slope = x.T @ (typed - chance) - RIDGE * self._weights
            self._weights += np.linalg.solve(curvature, slope)
        odds = x @ self._weights
        order = np.argsort(-odds)
        f1 = np.cumsum(typed[order]) / (np.arange(1, len(order) + 1) + typed.sum())
        self._least = odds[order[f1.argmax()]]

    def odds(self, rows: Floats, tokens: Ints | slice = np.s_[:]) -> NDArray[np.float64]:
        """Return the log odds that each of these tokens, whose rows are given, was typed."""
        found: NDArray[np.float64] = self._standard(self._features(rows, tokens)) @ self._weights
        return found

    def guess(self, rows: Floats) -> Marks:
        guessed: Marks = self.words & (self.odds(rows) >= self._least)
        return guessed

    def score(self, victims: Sequence[Seen]) -> Recovered:
        guessed = np.array([self.guess(seen.rows) for seen in victims])
        typed = np.array([seen.typed & self.words for seen in victims])
        right = 100 * np.sum(guessed & typed)
        return Recovered(right / max(1, guessed.sum()), right / max(1, typed.sum()))

    def _features(self, rows: Floats, tokens: Ints | slice = np.s_[:]) -> NDArray[np.float64]:
        embedding, frequency = rows[:, :-1], self._frequency[tokens]
        direction, size = _unit(embedding), np.log1p(np.linalg.norm(embedding, axis=1))
        signs = [
            size,
            direction @ self._usual,
            np.einsum("ij,ij->i", direction, self._table[tokens]),
        ]
        signs.append(np.arcsinh(rows[:, -1]))
        mixed = [sign * by for sign in signs for by in (frequency, size)]
        return np.column_stack([frequency, *signs, *mixed])

    def _standard(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.column_stack([(features - self._centre) / self._scale, np.ones(len(features))])


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return unit
