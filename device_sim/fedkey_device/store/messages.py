"""What of a message may be stored, and the forms in which stored text is handed out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from fedkey_device.store.forgetting import forgotten_spans
from fedkey_models.text import normalize
from fedkey_models.text.redaction import Span, Typed, hide, secret_spans

MAX_MESSAGE = 2_000  # characters; the rest of a longer message was probably pasted
HOLD_BACK_EVERY = 10
Row = tuple[int, Typed]  # a stored message, after its number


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


def divided(rows: Sequence[Row]) -> tuple[list[str], list[Typed]]:
    """Return the texts to train on, and the messages that are held back."""
    return (
        [typed.text for n, typed in rows if not is_held_back(n)],
        [typed for n, typed in rows if is_held_back(n)],
    )


def scrubbed(message: Typed) -> Typed:
    """Return the message cut to size, without secrets or characters that SQLite cannot hold."""
    text = _storable(message.text)
    assisted: tuple[Span, ...] = tuple(
        (len(normalize(text[:start])), len(normalize(text[:end])))
        for start, end in message.assisted
        if end <= len(text)
    )
    return _without_secrets(Typed(normalize(text), assisted))


def newest_rows(messages: Iterable[str]) -> Iterator[Row]:
    """Yield the rows that a new store would write, newest first. Each is scrubbed on demand."""
    texts = list(filter(str.strip, map(normalize, map(_storable, messages))))
    return ((n, _without_secrets(Typed(texts[n - 1]))) for n in range(len(texts), 0, -1))


def _storable(text: str) -> str:
    text = text[: MAX_MESSAGE + 1].replace("\0", " ").encode(errors="replace").decode()
    if len(text) > MAX_MESSAGE:
        text = "".join(text.rsplit(maxsplit=1)[:1])[:MAX_MESSAGE]
    return text


def _without_secrets(message: Typed) -> Typed:
    return hide(message, secret_spans(message.text))


def without(message: Typed, forgotten: Callable[[str], bool] | None) -> Typed:
    return hide(message, forgotten_spans(message.text, forgotten)) if forgotten else message
