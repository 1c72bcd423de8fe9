"""Who is scored, on which messages, and the figures that come of it."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from fedkey_common.errors import InputError
from fedkey_device.store import MAX_MESSAGE, RoundText, round_text, scrubbed
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_models.scoring import MISS, WORD, emoji_guesses, needless_offers, word_ranks
from fedkey_models.text import count_emoji
from fedkey_models.text.redaction import Typed
from fedkey_sim.workers.disk_store import View

MAX_SCORED_MESSAGES = 200
RESAMPLES = 1000
MIN_RESAMPLED = 5  # users; fewer would give an interval that is far too narrow
NOTHING_TO_SCORE = "nothing to score: no user in the log has five messages with a word."


def is_held_out(user: str) -> bool:
    return hashlib.sha256(user.encode()).digest()[0] % 5 == 0


def within_limit(message: str) -> str:
    """Return the message or, if it is too long to have been typed, what a device keeps of it."""
    return message if len(message) <= MAX_MESSAGE else scrubbed(Typed(message)).text


class Scored(NamedTuple):
    """One user's messages for each task."""

    words: list[str]
    emoji: list[str]


@dataclass(frozen=True)
class Split:
    training: Mapping[str, list[str]]
    scored: list[Scored]
    histories: Collection[list[str]]  # what each scored user typed before the scored messages
    held_out: bool  # if not, the scored messages are the training users' last ones

    def texts(self) -> dict[str, RoundText]:
        """What each training user's device brings to a round."""
        return {user: round_text(messages) for user, messages in self.training.items()}

    def with_words(self) -> "Split":
        """Itself, for a job that would be for nothing without words to score."""
        if not any(user.words for user in self.scored):
            raise InputError(NOTHING_TO_SCORE)
        return self


def split_users(users: Mapping[str, list[str]]) -> Split:
    """Only the scored messages are kept. The rest is read from `users` when it is asked for."""

    def kept(user: str) -> list[str]:
        return list(map(within_limit, users[user]))

    def firsts(names: Iterable[str]) -> View[list[str]]:
        return View(names, lambda user: _last_fifth(kept(user))[0])

    held_out, training = list(filter(is_held_out, users)), list(filterfalse(is_held_out, users))
    typed = map(kept, held_out)
    scored = [Scored(_last_fifth(own)[1], list(filter(count_emoji, own))) for own in typed]
    if any(user.words for user in scored):
        whole = View(training, users.__getitem__)
        return Split(whole, scored, firsts(held_out).values(), held_out=True)
    lasts = (_last_fifth(kept(user))[1] for user in training)
    scored = [Scored(last, list(filter(count_emoji, last))) for last in lasts]
    return Split(firsts(training), scored, firsts(training).values(), held_out=False)


def tuning_split(users: dict[str, list[str]]) -> Split:
    """For what sets defaults: the held-out users are left out, and another fifth is scored."""
    others = {f"tuning {user}": typed for user, typed in users.items() if not is_held_out(user)}
    if not (parts := split_users(others).with_words()).held_out:
        raise InputError("nothing to score: the log has too few users to leave any out.")
    return parts


def _last_fifth(messages: list[str]) -> tuple[list[str], list[str]]:
    """The messages before the scored ones, and the scored ones."""
    worded = [n for n, message in enumerate(messages) if WORD.search(message)]
    last = worded[len(worded) - min(len(worded) // 5, MAX_SCORED_MESSAGES) :]
    return messages[: last[0] if last else None], [messages[n] for n in last]


def tally(bundle: Bundle, task: Task, users: Sequence[Scored]) -> Ints:
    """For each user: the questions, the hits in first place, and the hits among three."""
    if task is Task.WORD:
        found = iter(word_ranks(bundle, [message for user in users for message in user.words]))
        ranks = [np.concatenate([[], *(next(found) for _ in user.words)]) for user in users]
    else:
        ranks = [emoji_guesses(bundle, user.emoji).ranks for user in users]
    return count_hits(ranks)


def count_hits(ranks: Sequence[Ints]) -> Ints:
    """The tally of each user's ranks."""
    rows = [(len(r), np.sum(r == 0), np.sum(r < MISS)) for r in ranks]
    return np.array(rows, np.int64).reshape(-1, 3)


class Accuracy(BaseModel):
    """Shares from 0 to 1. An interval holds 95% of resamples of the users."""

    users: int
    questions: int
    top1: float
    top3: float
    top3_interval: tuple[float, float] | None
    gain: float | None = None  # in top-3 over the base, on the same questions
    gain_interval: tuple[float, float] | None = None

    @property
    def gain_span(self) -> tuple[float, float]:
        """The interval, or without one the gain itself."""
        return self.gain_interval or (self.gain or 0, self.gain or 0)


def accuracy(counts: Ints, base: Ints | None = None) -> Accuracy | None:
    """None if nothing was scored."""
    asked = counts[:, 0] > 0
    if not asked.any():
        return None
    questions, first, shown = counts[asked].T
    gains = None if base is None else shown - base[asked, 2]
    return Accuracy(
        users=len(questions),
        questions=questions.sum(),
        top1=first.sum() / questions.sum(),
        top3=shown.sum() / questions.sum(),
        top3_interval=_interval(shown, questions),
        gain=None if gains is None else gains.sum() / questions.sum(),
        gain_interval=None if gains is None else _interval(gains, questions),
    )


def _interval(hits: Ints, questions: Ints) -> tuple[float, float] | None:
    if len(hits) < MIN_RESAMPLED:
        return None
    rng = np.random.default_rng(0)
    samples = (rng.integers(len(hits), size=len(hits)) for _ in range(RESAMPLES))
    low, high = np.quantile([hits[n].sum() / questions[n].sum() for n in samples], [0.025, 0.975])
    return low, high


def always_commonest(typed: Ints) -> tuple[float, float]:
    """Top-1 and top-3 of always guessing the emoji that are commonest in these very answers."""
    counts = np.sort(np.bincount(typed[typed >= 0], minlength=1))[::-1]
    return counts[0] / len(typed), counts[:MISS].sum() / len(typed)


class Scores(BaseModel):
    word: Accuracy | None
    emoji: Accuracy | None
    emoji_always_commonest: tuple[float, float] | None  # top-1 and top-3
    emoji_offered_where_typed: float | None
    emoji_offered_where_none: float | None  # after a word or mark of a message that had none


def scores(
    bundle: Bundle, users: Sequence[Scored], accuracies: dict[Task, Accuracy | None]
) -> Scores:
    guesses = emoji_guesses(bundle, [message for user in users for message in user.emoji])
    offers, places = needless_offers(bundle, [message for user in users for message in user.words])
    typed = len(guesses.typed)
    return Scores(
        word=accuracies[Task.WORD],
        emoji=accuracies[Task.EMOJI],
        emoji_always_commonest=always_commonest(guesses.typed) if typed else None,
        emoji_offered_where_typed=guesses.offered.mean() if typed else None,
        emoji_offered_where_none=offers / places if places else None,
    )
