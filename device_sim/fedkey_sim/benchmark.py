"""The benchmark: which users and messages are scored, and how hits become accuracies.

A fifth of the users are held out of training, by a hash of their id. A model is asked one question
for each word or emoji in their scored messages. The answers are counted in a tally, which has a row
for each user, so that confidence intervals can come from resampling whole users.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fedkey_common.errors import InputError
from fedkey_device.store import MAX_MESSAGE, RoundText, round_text, scrubbed
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Ints, Task
from fedkey_models.scoring import MISS, WORD, emoji_guesses, needless_offers
from fedkey_models.text.redaction import Typed
from fedkey_sim.workers.disk_store import LazyMapping

MAX_SCORED_MESSAGES = 200
RESAMPLES = 1000
MIN_RESAMPLED = 5  # With fewer users than this, a bootstrap interval would be far too narrow.
NOTHING_TO_SCORE = "nothing to score: no user in the log has five messages with a word."


def is_held_out(user: str) -> bool:
    """Return whether a user is one of the fifth who are scored and never train."""
    return hashlib.sha256(user.encode()).digest()[0] % 5 == 0


def within_limit(message: str) -> str:
    """Return the message or, if it is too long to have been typed, what a device keeps of it."""
    return message if len(message) <= MAX_MESSAGE else scrubbed(Typed(message)).text


class Scored(NamedTuple):
    """The messages on which one user is scored."""

    words: list[str]  # for the tasks that have questions in most messages
    sparse: dict[Task, list[str]]  # for each other task, the messages that hold a question

    @classmethod
    def of(cls, sample: list[str], everything: list[str], tasks: Iterable[Task]) -> "Scored":
        """Score `sample`, but search `everything` for the rare questions of each sparse task."""
        sparse = (task for task in tasks if task.spec.sparse)
        return cls(
            sample, {task: list(filter(task.spec.count_questions, everything)) for task in sparse}
        )

    def messages(self, task: Task) -> list[str]:
        return self.sparse[task] if task.spec.sparse else self.words

    @property
    def emoji(self) -> list[str]:
        return self.messages(Task.EMOJI)


@dataclass(frozen=True)
class Split:
    """A log's messages, divided into training text and scored text."""

    training: Mapping[str, list[str]]
    scored: list[Scored]
    histories: Collection[list[str]]  # what each scored user typed before the scored messages
    held_out: bool  # False means that the training users' last messages are scored instead.

    def texts(self) -> dict[str, RoundText]:
        """Return the text that each training user's device brings to a round."""
        return {user: round_text(messages) for user, messages in self.training.items()}

    def with_words(self) -> "Split":
        """Return self, or raise InputError if there are no words to score."""
        if not any(user.words for user in self.scored):
            raise InputError(NOTHING_TO_SCORE)
        return self


def split_users(users: Mapping[str, list[str]]) -> Split:
    """Split a log into training users and held-out users.

    If no held-out user has words to score, the last fifth of each training user's messages is
    scored instead. Only the scored messages are kept in memory. The others are read from `users` on
    demand.
    """

    def kept(user: str) -> list[str]:
        return list(map(within_limit, users[user]))

    def firsts(names: Iterable[str]) -> LazyMapping[list[str]]:
        return LazyMapping(names, lambda user: _last_fifth(kept(user))[0])

    held_out, training = list(filter(is_held_out, users)), list(filterfalse(is_held_out, users))
    typed, tasks = map(kept, held_out), Task.known()
    scored = [Scored.of(_last_fifth(own)[1], own, tasks) for own in typed]
    if any(user.words for user in scored):
        whole = LazyMapping(training, users.__getitem__)
        return Split(whole, scored, firsts(held_out).values(), held_out=True)
    lasts = (_last_fifth(kept(user))[1] for user in training)
    scored = [Scored.of(last, last, tasks) for last in lasts]
    return Split(firsts(training), scored, firsts(training).values(), held_out=False)


def tuning_split(users: dict[str, list[str]]) -> Split:
    """Return a split for choosing defaults, which never reads the benchmark's held-out users.

    Another fifth of the remaining users is scored in their place.
    """
    others = {f"tuning {user}": typed for user, typed in users.items() if not is_held_out(user)}
    if not (parts := split_users(others).with_words()).held_out:
        raise InputError("nothing to score: the log has too few users to leave any out.")
    return parts


def _last_fifth(messages: list[str]) -> tuple[list[str], list[str]]:
    """Return the user's history, and the last fifth of the messages with words, to be scored."""
    worded = [n for n, message in enumerate(messages) if WORD.search(message)]
    last = worded[len(worded) - min(len(worded) // 5, MAX_SCORED_MESSAGES) :]
    return messages[: last[0] if last else None], [messages[n] for n in last]


def tally(bundle: Bundle, task: Task, users: Sequence[Scored]) -> Ints:
    """Return a row for each user: the questions, the top-1 hits and the top-3 hits."""
    return count_hits(task.spec.rank(bundle, [user.messages(task) for user in users]))


def count_hits(ranks: Sequence[Ints]) -> Ints:
    """Return a row for each user's ranks: the questions, the top-1 hits and the top-3 hits."""
    rows = [(len(r), np.sum(r == 0), np.sum(r < MISS)) for r in ranks]
    return np.array(rows, np.int64).reshape(-1, 3)


class Accuracy(BaseModel):
    """Top-1 and top-3 accuracy, from 0 to 1, with 95% bootstrap intervals over the users."""

    users: int
    questions: int
    top1: float
    top3: float
    top3_interval: tuple[float, float] | None
    gain: float | None = None  # top-3 minus the base model's top-3 on the same questions
    gain_interval: tuple[float, float] | None = None

    @property
    def gain_span(self) -> tuple[float, float]:
        """The gain's interval or, if there is none, the gain itself as both ends."""
        return self.gain_interval or (self.gain or 0, self.gain or 0)


def accuracy(counts: Ints, base: Ints | None = None) -> Accuracy | None:
    """Return the accuracy of a tally and its gain over `base`, or None if nothing was scored."""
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
    """Return the top-1 and top-3 of always guessing the commonest of these very answers."""
    counts = np.sort(np.bincount(typed[typed >= 0], minlength=1))[::-1]
    return counts[0] / len(typed), counts[:MISS].sum() / len(typed)


class Scores(BaseModel):
    """A bundle's accuracy under each task's name, or None where the task had nothing to score."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Accuracy | None] = Field(init=False)  # a bundle's further tasks

    word: Accuracy | None
    emoji: Accuracy | None
    emoji_always_commonest: tuple[float, float] | None  # top-1 and top-3
    emoji_offered_where_typed: float | None
    emoji_offered_where_none: float | None  # after a word or mark of a message that had none

    @property
    def accuracies(self) -> dict[Task, Accuracy | None]:
        """The accuracy of each of the bundle's tasks."""
        return {Task(name): getattr(self, name) for name in (*Task, *self.__pydantic_extra__)}


def scores(
    bundle: Bundle, users: Sequence[Scored], accuracies: dict[Task, Accuracy | None]
) -> Scores:
    """Return the accuracies, with figures on when the keyboard offers emoji."""
    guesses = emoji_guesses(bundle, [message for user in users for message in user.emoji])
    offers, places = needless_offers(bundle, [message for user in users for message in user.words])
    typed = len(guesses.typed)
    return Scores(
        **{task.value: found for task, found in accuracies.items()},
        emoji_always_commonest=always_commonest(guesses.typed) if typed else None,
        emoji_offered_where_typed=guesses.offered.mean() if typed else None,
        emoji_offered_where_none=offers / places if places else None,
    )
