"""Groups a log's messages by user, or deals them to synthetic users."""

import random
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import accumulate, count, cycle

from fedkey_sim.logs.entry import Entry

NAMES_SHOWN = 8


def entries_by_user(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Return each user's entries in time order. An entry without a time follows its predecessor."""
    timed: dict[str, list[tuple[datetime, Entry]]] = defaultdict(list)
    for entry in entries:
        earlier = timed[entry.user]
        time = entry.time or (earlier[-1][0] if earlier else datetime.min)
        earlier.append((time if time.tzinfo else time.replace(tzinfo=UTC), entry))
    return {
        user: [entry for _, entry in sorted(timed[user], key=lambda pair: pair[0])]
        for user in sorted(timed)
    }


def by_user(entries: Iterable[Entry]) -> dict[str, list[str]]:
    """Return the texts of each user's messages, in time order."""
    return {user: [e.text for e in own] for user, own in entries_by_user(entries).items()}


def name_some(users: Counter[str]) -> str:
    """Return a list of the busiest users and their numbers of messages, for an error message."""
    names = ", ".join(f"{user!r} ({n:,})" for user, n in users.most_common(NAMES_SHOWN))
    return names + (f" and {len(users) - NAMES_SHOWN:,} more" if len(users) > NAMES_SHOWN else "")


def deal(entries: Iterable[Entry], devices: int, skew: float | None) -> Iterator[Entry]:
    """Deal the entries to synthetic users: evenly, or with `skew` by Dirichlet-distributed shares.

    The deal takes no seed, so `eval` holds out the very messages that `simulate` held out.
    """
    owners: Iterator[int] = cycle(range(devices))
    if skew is not None:
        rng = random.Random(0)
        edges = list(accumulate(rng.gammavariate(skew, 1) for _ in range(devices)))
        owners = (bisect(edges, rng.random() * edges[-1], hi=devices - 1) for _ in count())
    for (_, time, text), owner in zip(entries, owners, strict=False):
        yield Entry(f"device-{owner + 1}", time, text)
