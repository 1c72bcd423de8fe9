"""Typing logs: who typed what, and when."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from fedkey_models.errors import InputError
from fedkey_sim.logs.chitchat import read_default_log
from fedkey_sim.logs.entry import Entry
from fedkey_sim.logs.jsonl import read_jsonl

__all__ = ["Entry", "by_user", "read_logs"]


def read_logs(paths: Sequence[Path]) -> Iterator[Entry]:
    """The entries of the files, or of the default log if there are none."""
    if not paths:
        yield from read_default_log()
    for path in dict.fromkeys(paths):
        entry = None
        for entry in read_jsonl(path):
            yield entry
        if entry is None:
            raise InputError(f"{path}: holds no message.")


def by_user(entries: Iterable[Entry]) -> dict[str, list[str]]:
    """Each user's messages in time order. One without a time stays after the one before it."""
    timed: dict[str, list[tuple[datetime, str]]] = defaultdict(list)
    for user, time, text in entries:
        time = time or (timed[user][-1][0] if timed[user] else datetime.min)
        timed[user].append((time if time.tzinfo else time.replace(tzinfo=UTC), text))
    return {
        user: [text for _, text in sorted(timed[user], key=lambda pair: pair[0])]
        for user in sorted(timed)
    }
