"""The smallest text classifier: a linear model of hashed features, which needs no vocabulary."""

import zlib
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from fedkey_models.text import Kind, split
from fedkey_studies.task import Examples

BUCKETS = 1 << 14


class Bag(nn.Module):
    """A bag-of-features classifier. Its input comes from `hashed`."""

    def __init__(self, classes: int, buckets: int = BUCKETS) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(buckets, classes))
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, features: Tensor) -> Tensor:
        """Map hash buckets [B, length], which are padded with 0, to logits [B, classes]."""
        present = features != 0
        counts = present.sum(1)
        starts = counts.cumsum(0) - counts
        sums = nn.functional.embedding_bag(
            features[present].long(), self.weights, starts, mode="sum"
        )
        return sums + self.bias


def words(text: str) -> list[str]:
    """Return the words, without links, handles or punctuation. "Don't" gives "don" and "t"."""
    return [part for unit in split(text) if unit.kind is Kind.WORD for part in unit.text.split("'")]


def hashed(
    rows: Sequence[tuple[str, int]],
    features: Callable[[str], Iterable[str]] = words,
    buckets: int = BUCKETS,
    length: int = 40,
) -> Examples:
    """Return (text, label) rows as a `Bag`'s examples: each text's first `length` features.

    A feature that a text repeats counts once.
    """
    inputs = np.zeros((len(rows), length), np.int32)
    for row, (text, _) in zip(inputs, rows, strict=True):
        found = list(dict.fromkeys(features(text)))[:length]
        row[: len(found)] = [
            1 + zlib.crc32(feature.encode(errors="replace")) % (buckets - 1) for feature in found
        ]
    return Examples(torch.from_numpy(inputs), torch.tensor([label for _, label in rows]))
