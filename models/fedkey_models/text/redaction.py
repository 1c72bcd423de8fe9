"""Finds and hides secrets: links, addresses, long numbers, codes and announced passwords.

`secrets.txt` has a pattern on each line, for secrets that show by their shape, and the language
packs add their own patterns. All repeats are bounded, so a scan takes linear time.
`announcements.py` finds the secrets that a word such as "password" announces.
"""

import re
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

import regex

from fedkey_models.languages import secret_patterns
from fedkey_models.text.announcements import announced_spans, may_announce

PLACEHOLDER = "[HIDDEN]"  # the text rules read it as a gap
Span = tuple[int, int]

_SHAPES = files(__package__).joinpath("secrets.txt").read_text("utf-8").splitlines()
_SECRET = regex.compile("|".join(f"(?:{pattern})" for pattern in (*_SHAPES, *secret_patterns())))
_WORDED_SECRET = regex.compile("|".join(f"(?:{pattern})" for pattern in secret_patterns()))
# Most messages are short words, punctuation and emoji. No shape in `secrets.txt` may match such
# prose, because only the language packs' patterns are searched for in it.
_WORD = r"(?:[A-ZÀ-ÖØ-Þ]{0,9}+[a-zß-öø-ÿ]{0,14}+|(?<![^ ])[0-9]{1,3}(?= [a-z]|\Z))"
_SIGN = r"""[ \n,;:!?¡¿'"()\u2600-\u2775\ufe0f\U0001f300-\U0001faff]"""
_PROSE = re.compile(rf"(?:{_WORD}(?:{_SIGN}|(?<![wW]{{3}})\.(?!\w)|[/-](?=[a-z ])))*{_WORD}")
_CHUNK = regex.compile(r"\S+")
_LEFT_OVER = regex.compile(r"\[HIDDEN\]\s{1,8}\[HIDDEN\](?:[^\n]*\S)?")


class Typed(NamedTuple):
    """A message, with the spans that came from a suggestion or an autocorrection."""

    text: str
    assisted: tuple[Span, ...] = ()

    def is_assisted(self, start: int, end: int) -> bool:
        """Return whether any character from `start` up to `end` lies in one of those spans."""
        return any(first < end and start < last for first, last in self.assisted)


def looks_secret(text: str) -> bool:
    """Return whether some of the text has the shape of a secret."""
    return bool((_WORDED_SECRET if _PROSE.fullmatch(text) else _SECRET).search(text))


def secret_spans(text: str) -> list[Span]:
    """Return the spans to hide: each word that looks secret, and any text that is announced."""
    spans = list(announced_spans(text)) if may_announce(text) else []
    if not spans and not looks_secret(text):
        return []
    announced = _marked(text, spans)
    touched = _marked(text, (match.span() for match in _SECRET.finditer(text, overlapped=True)))
    found = []
    for start, end in (chunk.span() for chunk in _CHUNK.finditer(text)):
        first = start if any(touched[start:end]) else announced.find(1, start, end)
        if first >= 0:
            found.append((first, end))
    return found


def hide(message: Typed, spans: Iterable[Span]) -> Typed:
    """Return the message with a placeholder in place of each span. The spans must not overlap.

    Spans with only spaces between them share a placeholder, so a phrase's length is hidden too.
    """
    if not spans:
        return message
    text, assisted = message
    joined: list[Span] = []
    for start, end in sorted(spans):
        adjoins = joined and not text[joined[-1][1] : start].strip(" ")
        joined.append((joined.pop()[0] if adjoins else start, end))
    for start, end in reversed(joined):
        shift = len(PLACEHOLDER) - (end - start)
        text = text[:start] + PLACEHOLDER + text[end:]
        assisted = tuple(
            (a + shift, b + shift) if a >= end else (a, b)
            for a, b in assisted
            if b <= start or a >= end
        )
    return Typed(text, assisted)


def refiltered(message: Typed) -> Typed:
    """Apply today's rules to a message from a store of format 1.

    That format hid an announcing word and only the first word of the secret. Two placeholders in a
    row are all that shows of this, so the rest of their line is hidden too.
    """
    message = hide(message, [match.span() for match in _LEFT_OVER.finditer(message.text)])
    return hide(message, secret_spans(message.text))


def _marked(text: str, spans: Iterable[Span]) -> bytearray:
    marks = bytearray(len(text))
    for start, end in spans:
        marks[start:end] = b"\1" * (end - start)
    return marks
