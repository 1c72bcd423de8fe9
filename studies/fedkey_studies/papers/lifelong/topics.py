"""Makes a change of topic out of an ordinary log, by keeping only passages on two topics."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from fedkey_common.errors import InputError
from fedkey_models.scoring import words_of
from fedkey_sim.benchmark import MAX_SCORED_MESSAGES, is_held_out, within_limit
from fedkey_sim.fleet.timeline import Timed, timed
from fedkey_sim.logs import Entry

PASSAGE = 10  # a passage is this many consecutive messages of one user
# A topic's own word is TELLING times as common there as in the other topic, and occurs LEAST times.
TELLING, LEAST = 3, 5


class Topic(NamedTuple):
    scored: list[list[str]]  # each held-out user's messages on the topic
    own_words: set[str]


@dataclass(frozen=True)
class Replay:
    """Up to `change`, the training users type on the old topic alone; after it, on the new."""

    typing: dict[str, list[Entry]]
    change: datetime
    old: Topic
    new: Topic


def change_of_topic(users: dict[str, list[Entry]], old: set[str], new: set[str]) -> Replay:
    """Build the replay. A passage belongs to the topic of which it has more keywords."""
    logs = {user: timed(entries) for user, entries in users.items()}
    on_old = {user: list(_on_topic(own, old, new)) for user, own in logs.items()}
    on_new = {user: list(_on_topic(own, new, old)) for user, own in logs.items()}
    training = [user for user in users if not is_held_out(user)]
    olds, news = ([message for user in training for message in on[user]] for on in (on_old, on_new))
    scored = []
    for option, on, taught in ("--old", on_old, olds), ("--new", on_new, news):
        held_out = [own[-MAX_SCORED_MESSAGES:] for user, own in on.items() if is_held_out(user)]
        scored.append([[within_limit(text) for _, text in own] for own in held_out if own])
        if not (taught and scored[-1]):
            raise InputError(
                f"no {'held-out' if taught else 'training'} user types on the topic of {option}. "
                "Name words that are common in the log, or deal it to more users with --devices."
            )
    # As many old messages come before this moment as new ones after it.
    change = sorted(time for time, _ in olds + news)[len(news) - 1]
    typing = {
        user: [Entry(user, time, text) for time, text in on_old[user] if time <= change]
        + [Entry(user, time, text) for time, text in on_new[user] if time > change]
        for user in training
    }
    first, second = (_counts(text for _, text in messages) for messages in (olds, news))
    return Replay(
        typing, change, Topic(scored[0], _own(first, second)), Topic(scored[1], _own(second, first))
    )


def _on_topic(log: Timed, keywords: set[str], others: set[str]) -> Iterator[tuple[datetime, str]]:
    for passage in (log[n : n + PASSAGE] for n in range(0, len(log), PASSAGE)):
        words = words_of(" ".join(text for _, text in passage))
        if sum(word in keywords for word in words) > sum(word in others for word in words):
            yield from passage


def _counts(messages: Iterable[str]) -> Counter[str]:
    return Counter(chain.from_iterable(map(words_of, messages)))


def _own(here: Counter[str], there: Counter[str]) -> set[str]:
    scale = TELLING * here.total() / there.total()
    return {word for word, count in here.items() if count >= max(LEAST, scale * there[word])}
