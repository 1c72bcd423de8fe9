"""What a device keeps out of a round, so that neither a sum nor the model gives its person away."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fedkey_models.format.layout import Layout, Task
from fedkey_models.text.tokenizer import START, Tokenizer

RARE = 1e-4  # a token's share of public text
PHRASE, REPEATS = 3, 2  # a round's text has no run of so many tokens more often than this
FULL_SAY = 160  # tokens. Fewer weigh less, or a lone sentence would get a whole batch's step.


@lru_cache(maxsize=4)
def shared_weights(layout: Layout, tokenizer: Tokenizer, rare: float) -> NDArray[np.bool_]:
    """Those in an update. A rare token's row moves only if it was typed, so it is left out."""
    shared = np.ones(layout.size, bool)
    for name in ("embedding", "head_bias") if layout.task is Task.WORD else ("embedding",):
        layout.split(shared)[name][tokenizer.frequency < rare] = False
    return shared


def say(task: Task, lessons: int) -> float:
    """What δ is multiplied by."""
    return min(1, lessons / FULL_SAY) if task is Task.WORD else 1


def without_repeats(messages: Iterable[list[int]]) -> Iterator[list[int]]:
    """So that a phrase that one person types all day counts for no more than a passing one."""
    seen: Counter[tuple[int, ...]] = Counter()
    for tokens in messages:
        padded = tokens + [START] * (PHRASE - len(tokens))  # a single word is a phrase too
        phrases = Counter(zip(*(padded[n:] for n in range(PHRASE)), strict=False))
        if all(seen[phrase] + count <= REPEATS for phrase, count in phrases.items()):
            seen.update(phrases)
            yield tokens
