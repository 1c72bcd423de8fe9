"""An attack that has the base model write sentences with recovered words (Gupta et al. 2022)."""

import numpy as np

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints
from fedkey_models.inference.network import softmax
from fedkey_models.text.tokenizer import START
from fedkey_studies.defences.recovery import Marks
from fedkey_studies.defences.trials import TASK

SENTENCES, LENGTH, RUN = 200, 12, 3
BOOST = 3.0  # added to the logit of a recovered rare word, which the model would seldom choose

Runs = set[tuple[int, ...]]


def rare_runs(stream: Ints, rare: Marks) -> Runs:
    """Return the runs of three tokens that hold a rare word. Anyone could guess the other runs."""
    runs = np.lib.stride_tricks.sliding_window_view(stream, RUN)
    return set(map(tuple, runs[rare[runs].any(axis=1)].tolist()))


def rebuilt(base: Bundle, recovered: Marks, rare: Marks, rng: np.random.Generator) -> Runs:
    """Sample sentences of common words and recovered rare words, and return their rare runs."""
    bias = np.where(rare, np.where(recovered, BOOST, -np.inf), 0).astype(np.float32)
    network, reading, written = base.network(TASK), None, [np.full(SENTENCES, START)]
    for _ in range(LENGTH):
        reading = network.read(written[-1][None], reading)
        bounds = softmax(reading.logits + bias).cumsum(axis=1)
        written.append((bounds < rng.random((SENTENCES, 1)) * bounds[:, -1:]).sum(axis=1))
    return set().union(*(rare_runs(sentence, rare) for sentence in np.array(written).T))
