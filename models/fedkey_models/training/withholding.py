"""What a device keeps out of a round, so that no sum or model reveals what its user typed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fedkey_models.format.layout import Task, TaskLayout
from fedkey_models.format.recipe import RARE
from fedkey_models.text.tokenizer import START, Tokenizer

# A release states how common each token is, and could call every token common. Real text has about
# 1,000 tokens that are not rare.
MAX_SHARED_ROWS = 2000
PHRASE, REPEATS = 3, 2  # no run of PHRASE tokens occurs more than REPEATS times in a round's text


@lru_cache(maxsize=8)
def shared_weights(layout: TaskLayout, tokenizer: Tokenizer, rare: float) -> NDArray[np.bool_]:
    """Return a boolean mask of the weights that devices upload.

    A rare token's row changes only if the token was typed, so those rows are left out.
    """
    shared, is_rare = np.ones(layout.size, bool), tokenizer.frequency < rare
    if rare >= RARE and tokenizer.size > MAX_SHARED_ROWS:  # only a study passes a lower limit
        is_rare |= tokenizer.frequency <= np.sort(tokenizer.frequency)[-1 - MAX_SHARED_ROWS]
    for name in layout.by_token:
        layout.split(shared)[name][is_rare] = False
    return shared


def say(task: Task, examples: int) -> float:
    """Return the update weight: the factor that scales down a δ learnt from few examples."""
    full = task.spec.full_weight_examples
    return examples / full if examples < full else 1


def without_repeats(messages: Iterable[list[int]]) -> Iterator[list[int]]:
    """Yield the messages, skipping those that would repeat a phrase too often.

    A phrase that one person types all day then counts for little more than any other.
    """
    seen: Counter[tuple[int, ...]] = Counter()
    for tokens in messages:
        padded = tokens + [START] * (PHRASE - len(tokens))  # a single word is a phrase too
        phrases = Counter(zip(*(padded[n:] for n in range(PHRASE)), strict=False))
        if all(seen[phrase] + count <= REPEATS for phrase, count in phrases.items()):
            seen.update(phrases)
            yield tokens
