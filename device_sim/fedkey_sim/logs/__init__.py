"""Typing logs: who typed what, and when."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from fedkey_models.errors import InputError
from fedkey_sim.logs.chitchat import read_default_log
from fedkey_sim.logs.entry import Entry
from fedkey_sim.logs.jsonl import read_jsonl
from fedkey_sim.logs.people import by_user, deal, entries_by_user, name_some
from fedkey_sim.reading import AS_IT_IS, Reading

__all__ = ["Entry", "by_user", "entries_by_user", "read_history", "read_logs"]


def read_logs(paths: Sequence[Path], reading: Reading = AS_IT_IS) -> Iterator[Entry]:
    """The entries of the files, or of the default log if there are none."""
    entries = (e for e in _read(paths) if reading.user in (None, e.user))
    if reading.devices is not None:
        return deal(entries, reading.devices, reading.skew)
    if reading.skew is not None:
        raise InputError("--skew needs --devices N.")
    return entries


def read_history(paths: Sequence[Path], reading: Reading = AS_IT_IS) -> list[Entry]:
    """One person's messages in time order."""
    users = entries_by_user(read_logs(paths, reading))
    if len(users) != 1:
        names = name_some(Counter({user: len(own) for user, own in users.items()}))
        raise InputError(
            f"{', '.join(map(str, paths))}: holds the messages of {len(users):,} people: {names}. "
            "Pick one with --user NAME."
        )
    return next(iter(users.values()))


def _read(paths: Sequence[Path]) -> Iterator[Entry]:
    if not paths:
        yield from read_default_log()
    for path in dict.fromkeys(paths):
        entry = None
        for entry in read_jsonl(path):
            yield entry
        if entry is None:
            raise InputError(f"{path}: holds no message.")
