"""What looks like a secret: links, addresses, long numbers, codes and announced passwords.

`secrets.txt` has a pattern on each line. All repeats are bounded, so a scan takes linear time.
"""

from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

import regex

PLACEHOLDER = "[HIDDEN]"  # the text rules read it as a gap
Span = tuple[int, int]

_PATTERNS = files("fedkey_models").joinpath("secrets.txt").read_text("utf-8").splitlines()
_SECRET = regex.compile("|".join(f"(?:{pattern})" for pattern in _PATTERNS))
_CHUNK = regex.compile(r"\S+")


class Typed(NamedTuple):
    """A message, with the spans that came from a suggestion or an autocorrection."""

    text: str
    assisted: tuple[Span, ...] = ()


def looks_secret(text: str) -> bool:
    return bool(_SECRET.search(text))


def secret_spans(text: str) -> list[Span]:
    """Each run between spaces that a pattern touches."""
    if not looks_secret(text):
        return []
    touched = bytearray(len(text))
    for match in _SECRET.finditer(text, overlapped=True):
        touched[match.start() : match.end()] = b"\1" * len(match.group())
    return [c.span() for c in _CHUNK.finditer(text) if any(touched[c.start() : c.end()])]


def hide(message: Typed, spans: Iterable[Span]) -> Typed:
    """With a placeholder for each of the spans, which do not overlap."""
    text, assisted = message
    for start, end in sorted(spans, reverse=True):
        shift = len(PLACEHOLDER) - (end - start)
        text = text[:start] + PLACEHOLDER + text[end:]
        assisted = tuple(
            (a + shift, b + shift) if a >= end else (a, b)
            for a, b in assisted
            if b <= start or a >= end
        )
    return Typed(text, assisted)
