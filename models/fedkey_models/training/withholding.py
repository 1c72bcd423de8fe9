"""What a device keeps out of a round, so that no sum or model reveals what its user typed."""

from collections import Counter
from collections.abc import Mapping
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
# Over all rounds, no message and no run of LONG_PHRASE tokens is taught more often than this.
LONG_PHRASE, LIFETIME_REPEATS = 4, 10

Phrase = tuple[int, ...]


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


def update_weight(task: Task, examples: int) -> float:
    """Return the update weight: the factor that scales down a δ learnt from few examples."""
    full = task.spec.full_weight_examples
    return examples / full if examples < full else 1


class RepeatLimit:
    """Admits messages into one round's text, unless they would repeat a phrase too often.

    `taught` says how often each message has been trained on. A phrase that one person types all day
    then counts for no more than any other, however long their device takes part.
    """

    def __init__(self, taught: Mapping[str, int], tokenizer: Tokenizer) -> None:
        self._taught = taught
        self._in_round, self._ever = Counter[Phrase](), _taught_phrases(taught, tokenizer)

    def admits(self, message: str, tokens: list[int]) -> bool:
        """Return whether the round may train on this message, and if so count its phrases."""
        if self._taught.get(message, 0) >= LIFETIME_REPEATS:
            return False
        short, long = _runs(tokens, PHRASE), _long_phrases(tokens) if self._taught else []
        if not (_fit(short, self._in_round, REPEATS) and _fit(long, self._ever, LIFETIME_REPEATS)):
            return False
        self._in_round.update(short)
        self._ever.update(long)
        return True


def is_running_out(taught: Mapping[str, int], tokenizer: Tokenizer) -> bool:
    """Return whether earlier rounds have all but used up some message or phrase."""
    counts = [*taught.values(), *_taught_phrases(taught, tokenizer).values()]
    return max(counts, default=0) + REPEATS > LIFETIME_REPEATS


def _taught_phrases(taught: Mapping[str, int], tokenizer: Tokenizer) -> Counter[Phrase]:
    phrases = Counter[Phrase]()
    for message, times in taught.items():
        phrases.update(_long_phrases(tokenizer.encode(message)) * times)
    return phrases


def _runs(tokens: list[int], length: int) -> list[Phrase]:
    padded = tokens + [START] * (length - len(tokens))  # a shorter message is one phrase
    return list(zip(*(padded[n:] for n in range(length)), strict=False))


def _long_phrases(tokens: list[int]) -> list[Phrase]:
    """Return the message's runs of LONG_PHRASE tokens.

    A short message such as "thank you" has none, or a device would soon never teach it again.
    """
    return _runs(tokens[1:], LONG_PHRASE) if len(tokens) > PHRASE else []


def _fit(phrases: list[Phrase], seen: Counter[Phrase], limit: int) -> bool:
    return all(seen.get(phrase, 0) + count <= limit for phrase, count in Counter(phrases).items())
