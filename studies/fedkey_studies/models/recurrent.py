"""A two-layer LSTM that predicts the next symbol, be it a character or a word."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from fedkey_studies.task import Examples


class Lstm(nn.Module):
    def __init__(self, symbols: int, width: int, lower: int, upper: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, width)
        self.lower = nn.LSTM(width, lower, batch_first=True)
        self.upper = nn.LSTM(lower, upper, batch_first=True)
        self.head = nn.Linear(upper, symbols)

    def forward(self, symbols: Tensor) -> Tensor:
        """Map symbols [row, time] to logits [row, time, symbol]."""
        logits: Tensor = self.head(self.upper(self.lower(self.embedding(symbols))[0])[0])
        return logits


def next_symbol_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits.flatten(0, 1), targets.flatten())


def in_rows(symbols: Sequence[int], length: int) -> Examples:
    """Cut a text into rows whose targets are the next symbols. A last, short row is left out."""
    rows = torch.tensor(symbols).unfold(0, length + 1, length)
    return Examples(rows[:, :-1], rows[:, 1:])
