"""A device's vote for new words: which words it votes for, and how often it answers a ballot.

Each answer has fresh noise, so an aggregator with many answers from one device could average the
noise away. A device therefore answers each ballot once, and only a few in a quarter. When it is
asked again, it sends a blank ballot: noise alone, which says nothing and helps to hide the others.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from fedkey_common.files import write_atomically
from fedkey_device.store import RoundText
from fedkey_models.bundle import Bundle
from fedkey_models.text import Kind, split
from fedkey_protocol.ballots.cells import fill_in, size_of
from fedkey_protocol.messages import Ballot
from fedkey_protocol.vectors import Counts, UploadEncoding, Vector

ANSWERS = "ballots.json"
MAX_VOTES = 256  # the words that a device votes for in one ballot
MAX_ANSWERS, QUARTER_SECONDS = 4, 91 * 24 * 3600
_DIGIT = re.compile(r"\d")
NO_TEXT = RoundText([], [])  # gives a blank ballot


class Answers:
    """When the device answered which ballots. It holds no text, so a wipe does not reset it."""

    def __init__(self, folder: Path | None = None, clock: Callable[[], float] = time.time) -> None:
        self._path, self._clock = folder and folder / ANSWERS, clock
        self._times: dict[str, int] = {}

    def claim(self, ballot: Ballot) -> bool:
        """Return whether the device may answer this ballot. If so, record that it has."""
        now = int(self._clock())
        # An answer that is dated in the future was given before the clock was put back.
        times = {name: min(when, now) for name, when in self._read(now).items()}
        recent = sum(when > now - QUARTER_SECONDS for when in times.values())
        allowed = ballot.id not in times and recent < MAX_ANSWERS
        self._times = times | ({ballot.id: now} if allowed else {})
        try:
            if self._path:
                write_atomically(self._path, json.dumps(self._times).encode())
        except OSError:
            return False
        return allowed

    def _read(self, now: int) -> dict[str, int]:
        if not (self._path and self._path.exists()):
            return self._times
        try:
            return {name: int(when) for name, when in json.loads(self._path.read_bytes()).items()}
        except (OSError, ValueError, TypeError, AttributeError, OverflowError):
            return {f"unknown {n}": now for n in range(MAX_ANSWERS)}  # all may have been used


def unlisted_words(text: RoundText, bundle: Bundle) -> list[str]:
    """Return the device's commonest words that the release lacks, but none with a digit."""
    listed, accepted = bundle.lexicon.numbers, {word.lower() for word in bundle.fleet_words}
    messages = [*text.training, *(typed.text for typed in text.held_back)]
    uses: Counter[str] = Counter()
    # No word spans a space, so only the distinct chunks that are not plainly listed are split.
    for chunk, count in Counter(" ".join(messages).split(" ")).items():
        if chunk.rstrip(".,!?").lower() not in listed:
            for unit in split(chunk):
                if unit.kind is Kind.WORD and unit.text not in listed:
                    uses[bundle.language.stem(unit.text)] += count
    new = (w for w in uses if w not in listed and w not in accepted and not _DIGIT.search(w))
    return sorted(new, key=lambda word: (-uses[word], len(word), word))[:MAX_VOTES]


def answer(
    ballot: Ballot, text: RoundText, bundle: Bundle, group_size: int, noise_key: bytes
) -> tuple[UploadEncoding, Vector]:
    """Return the unpadded vector. Without text it is a blank ballot, and counts as no voter."""
    encoding = UploadEncoding(size_of(ballot), 1, group_size)
    bits = fill_in(ballot, unlisted_words(text, bundle), noise_key)
    return encoding, encoding.vector(bits, Counts(lessons=int(bool(text.training))))
