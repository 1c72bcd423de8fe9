"""The values that go into the decoder, pass between its steps, and come out of it."""

import math
from typing import NamedTuple

from fedkey_device.decoder.language_model import LanguageModel


class Context(NamedTuple):
    model: LanguageModel
    before: tuple[str, ...] = ()  # the message's earlier words, in lower case
    opens_sentence: bool = True


class Candidate(NamedTuple):
    text: str  # one word or two, in lower case
    spelling: str
    frequency: float
    nats: float = 0.0  # the channel's cost

    @property
    def rank(self) -> float:
        return self.nats - math.log(self.frequency)


class Rival(NamedTuple):
    """A word that lost to the one entered, and that the next word may yet favour."""

    entered: str
    other: str
    odds: float  # for the other word; it replaces the one entered if they rise to 1


class Decoding(NamedTuple):
    words: list[str]  # for the strip, best first, with their capitals
    replacement: str | None = None  # replaces the typed word when it ends; it is words[0]
    rival: Rival | None = None
