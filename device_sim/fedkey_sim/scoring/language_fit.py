"""How well a bundle, and the benchmark's idea of a word, suit the language of a log."""

from collections.abc import Collection
from itertools import chain, islice

from pydantic import BaseModel

from fedkey_models.bundle import Bundle
from fedkey_models.scoring import words_of
from fedkey_models.text import Kind, split
from fedkey_sim.benchmark import within_limit

SAMPLE = 5000  # messages
MAX_UNKNOWN = 0.25
MAX_SPLIT = 0.02


class Fit(BaseModel):
    """Shares of the words in a sample of the log. Numbers do not count as words."""

    unknown_words: float  # which the bundle cannot suggest
    split_words: float  # which the benchmark cuts at a combining mark

    @property
    def warnings(self) -> list[str]:
        unknown = (
            f"The log fits the bundle's vocabulary badly: {self.unknown_words:.0%} of its words "
            "can never be suggested, and training adds no words. Build a bundle from public text "
            "in the log's language with `fedkey pretrain`, and pass it as --model."
        )
        cut = (
            f"The next-word figures understate the model: the benchmark cuts {self.split_words:.0%}"
            " of this log's words at their combining marks, and counts every piece as a miss."
        )
        return [unknown] * (self.unknown_words > MAX_UNKNOWN) + [cut] * (
            self.split_words > MAX_SPLIT
        )


def measure_fit(bundle: Bundle, users: Collection[list[str]]) -> Fit:
    """Measure, on an even sample of the messages, how many words the bundle cannot offer."""
    stride = 1 + sum(map(len, users)) // SAMPLE
    words = [
        unit.text
        for message in islice(chain.from_iterable(users), 0, None, stride)
        for unit in split(within_limit(message))
        if unit.kind is Kind.WORD and not unit.text.isdigit()
    ]
    total = max(1, len(words))
    return Fit(
        unknown_words=sum(word not in bundle.lexicon.numbers for word in words) / total,
        split_words=sum(words_of(word) != [word] for word in words) / total,
    )
