"""What the store keeps besides text: switches, totals, and what the person taught the keyboard."""

import hmac
import json
import logging
import zlib
from collections.abc import Callable, Iterable
from typing import Any

from fedkey_device.store.database import Database
from fedkey_device.store.entries import Entries
from fedkey_device.store.forgetting import folded, forms

log = logging.getLogger(__name__)

MAX_INSISTED, INSISTED_BYTES = 2_000, 8  # the newest are kept, each as the start of a salted hash


class State:
    """The part of a `Store` that reads and writes its row of state and its forgotten words."""

    def __init__(self, file: Database) -> None:
        self._file = file
        self._warnings: set[str] = set()

    def count(self, shown: int, picked: int) -> None:
        """Add to the totals of suggestions. Negative numbers take off what a round has reported."""
        with self._file.transaction() as db:
            db.execute(
                "UPDATE state SET shown = max(0, shown + ?), picked = max(0, picked + ?)",
                [shown, picked],
            )

    def forgotten(self) -> Callable[[str], bool] | None:
        """Return a test of whether a word is or contains a forgotten word, or None if none is.

        The store keeps only salted hashes of forgotten words.
        """
        with self._file.transaction(writes=False) as db:
            hashes = {row[0] for row in db.execute("SELECT hash FROM forgotten")}
            salt = self._state("salt", bytes)

        def is_forgotten(word: str) -> bool:
            return any(salted_hash(salt, form) in hashes for form in forms(word))

        return is_forgotten if hashes else None

    def entries(self) -> Entries:
        """Return the words and shortcuts that the person has added."""
        data = self._kept("entries")
        return Entries.decode(data) if data else Entries()

    def change_entries(self, change: Callable[[Entries], Entries]) -> None:
        """Change the added words and shortcuts. To add a forgotten word lets it be learnt again."""
        with self._file.transaction() as db:
            entries, salt = change(self.entries()), self._state("salt", bytes)
            self._keep("entries", entries.encode())
            hashes = [[salted_hash(salt, form)] for w in entries.words for form in (w, folded(w))]
            db.executemany("DELETE FROM forgotten WHERE hash = ?", hashes)
            db.execute("UPDATE state SET generation = generation + 1")

    def insisted(self) -> Callable[[str], bool]:
        """Return a test of whether the person has undone a correction of a lower-case word."""
        data, salt = self._kept("insisted"), self._state("salt", bytes)
        hashes = {data[n : n + INSISTED_BYTES] for n in range(0, len(data), INSISTED_BYTES)}
        return lambda word: bool(hashes) and salted_hash(salt, word)[:INSISTED_BYTES] in hashes

    def insist(self, words: Iterable[str]) -> None:
        """Note that the person undid the correction of these lower-case words."""
        with self._file.transaction():
            salt, is_insisted = self._state("salt", bytes), self.insisted()
            new = [
                salted_hash(salt, word)[:INSISTED_BYTES] for word in words if not is_insisted(word)
            ]
            data = self._kept("insisted") + b"".join(new)
            self._keep("insisted", data[-MAX_INSISTED * INSISTED_BYTES :])

    def touch_offset(self) -> tuple[float, float, int]:
        """Return the mean distance of touches from the keys' centres, and their number."""
        x, y, touches = json.loads(self._kept("touch_offset") or b"[0.0, 0.0, 0]")
        return x, y, touches

    def keep_touch_offset(self, offset: tuple[float, float, int], generation: int) -> None:
        """Store the offset, unless the store has been wiped or changed since that generation."""
        with self._file.transaction():
            if generation == self.generation:
                self._keep("touch_offset", json.dumps(offset).encode())

    @property
    def generation(self) -> int:
        """A number that changes when any process forgets, wipes or changes what may be offered."""
        return int(self._state("generation"))

    @property
    def joins_rounds(self) -> bool:
        return bool(self._state("joins_rounds"))

    @joins_rounds.setter
    def joins_rounds(self, on: bool) -> None:
        self._switch("joins_rounds = ?", on)

    @property
    def offensive(self) -> bool:
        """Whether slurs and obscenities may be offered."""
        return bool(self._state("offensive"))

    @offensive.setter
    def offensive(self, on: bool) -> None:
        self._switch("offensive = ?, generation = generation + 1", on)

    def _switch(self, assignment: str, on: bool) -> None:
        def change(_: bool) -> None:
            with self._file.transaction() as db:
                db.execute(f"UPDATE state SET {assignment}", [on])

        self._file.change_even_if_full(change)

    def _kept(self, column: str) -> bytes:
        """Return the data in a column that `_keep` wrote, or nothing if it is damaged."""
        data = self._state(column, object)
        if isinstance(data, bytes) and data[:4] == zlib.crc32(data[4:]).to_bytes(4):
            return data[4:]
        if data is not None:
            self._warn(f"the stored {column.replace('_', ' ')} data is damaged, and is left out.")
        return b""

    def _keep(self, column: str, data: bytes) -> None:
        with self._file.transaction() as db:
            db.execute(f"UPDATE state SET {column} = ?", [zlib.crc32(data).to_bytes(4) + data])

    def _state(self, column: str, kind: type = int) -> Any:
        return read_state(self._file, column, kind)

    def _warn(self, warning: str) -> None:
        if warning not in self._warnings:
            log.warning(f"{self._file.place}: {warning}")
        self._warnings.add(warning)


def read_state(file: Database, column: str, kind: type) -> Any:
    with file.transaction(writes=False) as db:
        row = db.execute(f"SELECT {column} FROM state").fetchone()
    if not (row and isinstance(row[0], kind)):
        raise file.damaged()
    return row[0]


def salted_hash(salt: bytes, word: str) -> bytes:
    return hmac.digest(salt, word.encode(errors="replace"), "sha256")
