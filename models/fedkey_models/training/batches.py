"""Messages packed end to end into training batches, for pretraining and devices alike.

A batch is the named inputs of a training graph. Token arrays are [time, row].
"""

from __future__ import annotations  # so that suggesting does not load numpy.random

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fedkey_models.format.layout import Floats, Ints, Task
from fedkey_models.text.tokenizer import FIRST_EMOJI, OTHER_EMOJI, START, Tokenizer

Batch = dict[str, NDArray[Any]]

# Each token also guesses its message's coming emoji, which gives the model many more lessons.
LOOKAHEAD_WEIGHT = 0.05
TRIGGER_WEIGHT = 0.25


def pack(messages: Sequence[Sequence[int] | NDArray[Any]]) -> Ints:
    """One stream. Each message begins with the start token, and one more ends the last."""
    return np.concatenate([*messages, [START]], dtype=np.int64)


def is_emoji(tokens: Ints, tokenizer: Tokenizer) -> NDArray[np.bool_]:
    return (tokens >= OTHER_EMOJI) & (tokens < FIRST_EMOJI + len(tokenizer.emoji))


def batches(
    task: Task, stream: Ints, tokenizer: Tokenizer, rows: int, length: int
) -> Iterator[Batch]:
    """Each row of a batch goes on where it stopped in the batch before. Padding weighs nothing."""
    if task is Task.WORD:
        columns: Batch = {"targets": stream[1:], "weight": np.ones(len(stream) - 1, np.float32)}
    else:
        columns = _emoji_labels(stream, tokenizer)
    columns["tokens"] = stream[:-1]
    count = -(-(len(stream) - 1) // (rows * length))
    padding = (0, count * rows * length - (len(stream) - 1))
    folded = {
        name: np.pad(column, padding).reshape(rows, count, length)
        for name, column in columns.items()
    }
    for n in range(count):
        yield {name: np.ascontiguousarray(column[:, n].T) for name, column in folded.items()}


def _emoji_labels(stream: Ints, tokenizer: Tokenizer) -> Batch:
    emoji = is_emoji(stream, tokenizer)
    # For each token, the place of the next emoji or the message's end.
    stops = np.flatnonzero(emoji | (stream == START))
    coming = stream[stops[np.searchsorted(stops, np.arange(1, len(stream)))]]
    known = coming >= FIRST_EMOJI
    here = emoji[1:]
    return {
        "targets": np.where(known, coming - FIRST_EMOJI, 0),
        "weight": (known * np.where(here, 1, LOOKAHEAD_WEIGHT)).astype(np.float32),
        "trigger": here.astype(np.float32),
        "trigger_weight": np.full(len(here), TRIGGER_WEIGHT, np.float32),
    }


def sampling_odds(tokenizer: Tokenizer, expected: int) -> Floats:
    """Each token's chance to be in a sampled softmax of about `expected` tokens."""
    if expected >= tokenizer.size:
        return np.ones(tokenizer.size, np.float32)
    # Flatter than the frequencies, so that a rare token's weight 1 / odds stays moderate.
    mass = tokenizer.frequency**0.75
    scales = np.geomspace(1, 1 / mass.min(), 200)
    sizes = [np.minimum(1, scale * mass).sum() for scale in scales]
    odds: Floats = np.minimum(1, np.interp(expected, sizes, scales) * mass).astype(np.float32)
    return odds


def with_candidates(batch: Batch, odds: Floats, rng: np.random.Generator) -> Batch:
    """Narrow the softmax to the batch's targets and a sample of the other tokens.

    A sampled token stands for 1 / odds tokens, so the softmax's denominator is unbiased.
    """
    odds = odds.copy()
    odds[batch["targets"]] = 1
    candidates = np.flatnonzero(rng.random(len(odds), np.float32) < odds)
    return batch | {
        "targets": np.searchsorted(candidates, batch["targets"]),
        "candidates": candidates,
        "offsets": -np.log(odds[candidates]),
    }


def renumbered(batch: Batch, vocabulary: int) -> tuple[Ints, Batch]:
    """The tokens that a batch names, and the batch for a vocabulary of those alone."""
    names = batch.keys() & {"tokens", "candidates"}
    named = np.arange(vocabulary) <= START  # the graph knows the start token by its number
    for name in names:
        named[batch[name]] = True
    places = np.cumsum(named) - 1
    return np.flatnonzero(named), batch | {name: places[batch[name]] for name in names}
