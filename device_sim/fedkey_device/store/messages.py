"""What of a message may be stored, and the forms in which stored text is handed out."""

from collections.abc import Callable
from typing import NamedTuple

from fedkey_device.store.forgetting import forgotten_spans
from fedkey_models.text import normalize
from fedkey_models.text.redaction import Span, Typed, hide, secret_spans

MAX_MESSAGE = 2_000  # characters; the rest of a longer message was probably pasted
HOLD_BACK_EVERY = 10


class RoundText(NamedTuple):
    """The text and the totals that a device uses in a round."""

    training: list[str]
    held_back: list[Typed]  # never trained on, so that the gate's scores are fair
    shown: int = 0  # how many suggestion strips were shown since the last report
    picked: int = 0


class TrainingText(NamedTuple):
    """The text that a personal model is trained and scored on."""

    training: list[str]
    held_back: list[Typed]
    since: float  # when the oldest message was added
    generation: int


def is_held_back(number: int) -> bool:
    return number % HOLD_BACK_EVERY == 0


def scrubbed(message: Typed) -> Typed:
    """Return the message cut to size, without secrets or characters that SQLite cannot hold."""
    text = message.text[: MAX_MESSAGE + 1].replace("\0", " ").encode(errors="replace").decode()
    if len(text) > MAX_MESSAGE:
        text = "".join(text.rsplit(maxsplit=1)[:1])[:MAX_MESSAGE]
    plain = normalize(text)
    assisted: tuple[Span, ...] = tuple(
        (len(normalize(text[:start])), len(normalize(text[:end])))
        for start, end in message.assisted
        if end <= len(text)
    )
    return hide(Typed(plain, assisted), secret_spans(plain))


def without(message: Typed, forgotten: Callable[[str], bool] | None) -> Typed:
    return hide(message, forgotten_spans(message.text, forgotten)) if forgotten else message
