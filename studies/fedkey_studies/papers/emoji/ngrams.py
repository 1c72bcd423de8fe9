"""The emoji study's linear model: least squares on hashed n-grams, weighted by their rarity."""

import re
from collections.abc import Iterator
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from fedkey_studies.bag import hashed
from fedkey_studies.data.datasets import Row
from fedkey_studies.task import Examples

BUCKETS, FEATURES = 1 << 18, 512
LEAST_CHANCE = 0.01  # least squares can give a negative probability


class Ngrams(nn.Module):
    """Maps hash buckets [B, FEATURES], which are padded with 0, to each emoji's probability."""

    def __init__(self, train: Examples, log_prior: Tensor) -> None:
        super().__init__()
        tweets = train.inputs.flatten().bincount(minlength=BUCKETS)
        self.rarity = (1 + (len(train) / (1 + tweets)).log()) * (tweets > 1)
        self.rarity[0] = 0
        self.prior = log_prior.exp()
        self.weights = nn.Parameter(torch.zeros(BUCKETS, len(log_prior)))

    def forward(self, buckets: Tensor) -> Tensor:
        shares = functional.normalize(self.rarity[buckets])
        sums = functional.embedding_bag(
            buckets, self.weights, mode="sum", per_sample_weights=shares
        )
        return sums + self.prior


def squared_error(chances: Tensor, targets: Tensor) -> Tensor:
    return (chances - functional.one_hot(targets, chances.shape[1])).square().sum(1).mean() / 2


def as_logits(chances: Tensor) -> Tensor:
    return chances.clamp(min=LEAST_CHANCE).log()


def as_ngrams(rows: list[Row]) -> Examples:
    return hashed(rows, _ngrams, BUCKETS, FEATURES)


def _ngrams(text: str) -> Iterator[str]:
    """Yield words and word pairs, then character n-grams, which catch capitals and hashtags."""
    lower = f" {text.lower()} "
    yield from (words := re.findall(r"\w+|\S", lower))
    yield from map(" ".join, pairwise(["^", *words, "$"]))
    for mark, letters, lengths in ("=", f"^{text}$", (1, 2)), ("_", lower, (2, 3, 4, 5)):
        for k in lengths:
            yield from (mark + letters[n : n + k] for n in range(len(letters) - k + 1))
