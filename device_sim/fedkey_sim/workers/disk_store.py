"""Mappings, keyed by user, that keep only their keys in memory."""

import os
import pickle
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import IO, TypeVar

from fedkey_sim.workers.encryption import Seal

T = TypeVar("T")


class LazyMapping(Mapping[str, T]):
    """A mapping that computes a value each time that the value is asked for."""

    def __init__(self, keys: Iterable[str], make: Callable[[str], T]) -> None:
        self._keys, self._make = dict.fromkeys(keys), make

    def __getitem__(self, key: str) -> T:
        if key not in self._keys:
            raise KeyError(key)
        return self._make(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


class DiskStore(Mapping[str, list[T]]):
    """Lists in a file, encrypted with a key that exists only in this process's memory.

    Each call of `extend` appends a piece to the file. A piece holds the offset of the same list's
    previous piece, so only the offset of the last piece has to stay in memory.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._seal = file, Seal(secrets.token_bytes(32))
        self._last: dict[str, int] = {}  # the offset of each list's last piece

    def extend(self, key: str, items: list[T]) -> None:
        piece = pickle.dumps((self._last.get(key), items))
        self._last[key] = self._file.seek(0, os.SEEK_END)
        sealed = self._seal.close(piece)
        self._file.write(len(sealed).to_bytes(8) + sealed)

    def __getitem__(self, key: str) -> list[T]:
        pieces, place = [], self._last[key]
        while place is not None:
            self._file.seek(place)
            sealed = self._file.read(int.from_bytes(self._file.read(8)))
            place, items = pickle.loads(self._seal.open(sealed))
            pieces.append(items)
        return list(chain.from_iterable(reversed(pieces)))

    def __contains__(self, key: object) -> bool:
        return key in self._last

    def __iter__(self) -> Iterator[str]:
        return iter(self._last)

    def __len__(self) -> int:
        return len(self._last)
