"""What one person has typed, in SQLite. It stays on the device, and holds no secret."""

import hmac
import json
import re
import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from fedkey_models.errors import InputError
from fedkey_models.redaction import Span, Typed, hide, secret_spans
from fedkey_models.text import Kind, normalize, split

NAME, VERSION = "store.sqlite", 1
MAX_CHARACTERS, MAX_DAYS = 500_000, 365  # the window
MASK_DAYS = 335  # a mask learns from no older text, so it lasts a month or more
MAX_MESSAGE = 2_000  # characters; the rest of a longer message was probably pasted
HOLD_BACK_EVERY = 10
DAY = 24 * 3600

_CLITIC = re.compile("'(s|d|ll|re|ve)$")
_SCHEMA = (
    "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, text TEXT,"
    " assisted TEXT)",
    "CREATE TABLE forgotten (hash BLOB PRIMARY KEY)",
    "CREATE TABLE learnt (name TEXT PRIMARY KEY, time REAL, data BLOB)",
    "CREATE TABLE state (salt BLOB, joins_rounds INTEGER, offensive INTEGER, shown INTEGER,"
    " picked INTEGER, generation INTEGER)",
    f"PRAGMA user_version = {VERSION}",
)


class RoundText(NamedTuple):
    """What a device brings to a round."""

    training: list[str]
    held_back: list[Typed]  # never trained on, so that the gate's scores are fair
    shown: int = 0  # suggestion strips, since the last report
    picked: int = 0


class Lessons(NamedTuple):
    """What a personal model is made from."""

    training: list[str]
    held_back: list[Typed]
    since: float  # when the oldest was added
    generation: int


class Store:
    """In `folder`, or in memory. Each change is one transaction, so a kill loses at most that."""

    def __init__(self, folder: Path | None = None, clock: Callable[[], float] = time.time) -> None:
        self._clock, self._place = clock, str(folder / NAME) if folder else ":memory:"
        if folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / NAME).touch(mode=0o600)
            (folder / NAME).chmod(0o600)
        self._db = sqlite3.connect(self._place, isolation_level=None, check_same_thread=False)
        with self._change() as db:
            db.execute("PRAGMA secure_delete = ON")  # deleted text is overwritten
            db.execute("PRAGMA cache_size = -256")  # KiB
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"{self._place}: written by a newer fedkey. Upgrade fedkey.")
            if not version:
                for statement in _SCHEMA:
                    db.execute(statement)
                db.execute("INSERT INTO state VALUES (?, 1, 0, 0, 0, 0)", [secrets.token_bytes(16)])
            self._salt: bytes = self._state("salt")
        self.expire()

    def close(self) -> None:
        self._db.close()

    def add(self, messages: Iterable[Typed | str]) -> None:
        """Keep messages, oldest first, without their secrets and forgotten words."""
        forgotten, now = self.forgotten(), self._clock()
        typed = (Typed(m) if isinstance(m, str) else m for m in messages)
        kept = (_without(scrubbed(m), forgotten) for m in typed)
        rows = ((now, text, json.dumps(spans)) for text, spans in kept if text.strip())
        with self._change() as db:
            db.executemany("INSERT INTO messages (time, text, assisted) VALUES (?, ?, ?)", rows)
            self._expire()

    def add_new(self, log: Sequence[str]) -> int:
        """Keep the messages of a log that are not held yet, as it may have been given before."""
        with closing(Store()) as scratch:  # the log as it would be kept, within the window
            scratch.add(log)
            forgotten = self.forgotten()
            offered = [_without(typed, forgotten).text for _, typed in scratch._rows()]
        held, new = Counter(typed.text for _, typed in self._rows()), []
        for text in filter(str.strip, offered):
            held[text] -= 1
            if held[text] < 0:
                new.append(text)
        with self._change() as db:
            rows = ((self._clock(), text) for text in new)
            db.executemany("INSERT INTO messages (time, text, assisted) VALUES (?, ?, '[]')", rows)
            self._expire()
        return len(new)

    def expire(self) -> None:
        with self._change():
            self._expire()

    def messages(self) -> list[tuple[Typed, bool]]:
        """Oldest first, each with whether it is held back from training."""
        self.expire()
        return [(typed, is_held_back(number)) for number, typed in self._rows()]

    def texts(self) -> list[str]:
        self.expire()
        return [text for (text,) in self._db.execute("SELECT text FROM messages ORDER BY id")]

    def lessons(self) -> Lessons:
        with self._change() as db:
            self._expire()
            young = "SELECT min(id), min(time) FROM messages WHERE time >= ?"
            first, since = db.execute(young, [self._clock() - MASK_DAYS * DAY]).fetchone()
            rows = [(n, typed) for n, typed in self._rows() if first and n >= first]
            return Lessons(
                [typed.text for n, typed in rows if not is_held_back(n)],
                [typed for n, typed in rows if is_held_back(n)],
                since or self._clock(),
                self.generation,
            )

    def for_round(self) -> RoundText:
        """Nothing, if the person has switched rounds off."""
        messages = self.messages() if self.joins_rounds else []
        return RoundText(
            [typed.text for typed, held_back in messages if not held_back],
            [typed for typed, held_back in messages if held_back],
            self._state("shown"),
            self._state("picked"),
        )

    def count(self, shown: int, picked: int) -> None:
        """Add to the counts of suggestions. Subtract what a round has reported."""
        with self._change() as db:
            db.execute(
                "UPDATE state SET shown = max(0, shown + ?), picked = max(0, picked + ?)",
                [shown, picked],
            )

    def forgotten(self) -> Callable[[str], bool] | None:
        """A test for the forgotten words, in lower case. Only their salted hashes are kept."""
        hashes = {row[0] for row in self._db.execute("SELECT hash FROM forgotten")}

        def is_forgotten(word: str) -> bool:
            return any(self._hash(form) in hashes for form in {word, _CLITIC.sub("", word)})

        return is_forgotten if hashes else None

    def forget(self, *words: str) -> None:
        units = [split(word) for word in words]
        if any([unit.kind for unit in found] != [Kind.WORD] for found in units):
            raise InputError("only single words can be forgotten. Give each one apart.")
        with self._change() as db:
            hashes = [[self._hash(unit.text)] for (unit,) in units]
            db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", hashes)
            forgotten = self.forgotten()
            for number, typed in self._rows():
                if (kept := _without(typed, forgotten)) != typed:
                    row = kept.text, json.dumps(kept.assisted), number
                    db.execute("UPDATE messages SET text = ?, assisted = ? WHERE id = ?", row)
            db.execute("DELETE FROM learnt")
            db.execute("UPDATE state SET generation = generation + 1")

    def wipe(self) -> None:
        """Everything but the person's two switches."""
        with self._change() as db:
            for table in ("messages", "forgotten", "learnt", "sqlite_sequence"):
                db.execute(f"DELETE FROM {table}")
            db.execute("UPDATE state SET shown = 0, picked = 0, generation = generation + 1")
        self._db.execute("VACUUM")

    def learnt(self, name: str) -> bytes | None:
        row = self._db.execute("SELECT data FROM learnt WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def keep_learnt(self, name: str, data: bytes, source: Lessons, afresh: bool = True) -> None:
        """It expires with the oldest text in it, and is not kept if that has since been erased."""
        with self._change() as db:
            if source.generation == self.generation and afresh:
                db.execute("REPLACE INTO learnt VALUES (?, ?, ?)", [name, source.since, data])
            elif source.generation == self.generation:
                db.execute("UPDATE learnt SET data = ? WHERE name = ?", [data, name])

    @property
    def generation(self) -> int:
        """Rises whenever any process forgets, wipes or switches what may be offered."""
        return int(self._state("generation"))

    @property
    def joins_rounds(self) -> bool:
        return bool(self._state("joins_rounds"))

    @joins_rounds.setter
    def joins_rounds(self, on: bool) -> None:
        with self._change() as db:
            db.execute("UPDATE state SET joins_rounds = ?", [on])

    @property
    def offensive(self) -> bool:
        """Whether slurs and obscenities may be offered."""
        return bool(self._state("offensive"))

    @offensive.setter
    def offensive(self, on: bool) -> None:
        with self._change() as db:
            db.execute("UPDATE state SET offensive = ?, generation = generation + 1", [on])

    def _state(self, column: str) -> Any:
        return self._db.execute(f"SELECT {column} FROM state").fetchone()[0]

    def _hash(self, word: str) -> bytes:
        return hmac.digest(self._salt, word.encode(errors="replace"), "sha256")

    def _rows(self) -> list[tuple[int, Typed]]:
        rows = self._db.execute("SELECT id, text, assisted FROM messages ORDER BY id")
        return [(n, Typed(text, tuple(map(tuple, json.loads(spans))))) for n, text, spans in rows]

    def _expire(self) -> None:
        oldest = self._clock() - MAX_DAYS * DAY
        self._db.execute("DELETE FROM learnt WHERE time < ?", [oldest])
        self._db.execute(
            "DELETE FROM messages WHERE time < ? OR id <= (SELECT max(id) FROM (SELECT id,"
            " sum(length(text)) OVER (ORDER BY id DESC) AS size FROM messages) WHERE size > ?)",
            [oldest, MAX_CHARACTERS],
        )

    @contextmanager
    def _change(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield self._db
        except sqlite3.OperationalError as error:
            raise InputError(f"{self._place}: {error}.") from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._place}: {error}. To start afresh, delete it.") from None


def is_held_back(number: int) -> bool:
    return number % HOLD_BACK_EVERY == 0


def round_text(messages: Iterable[str]) -> RoundText:
    """What a device that has typed these messages brings to a round."""
    store = Store()
    store.add(messages)
    text = store.for_round()
    store.close()
    return text


def scrubbed(message: Typed) -> Typed:
    """Cut to size between words, and with no secret and nothing that SQLite cannot hold."""
    text = message.text[: MAX_MESSAGE + 1].replace("\0", " ").encode(errors="replace").decode()
    if len(text) > MAX_MESSAGE:
        text = "".join(text.rsplit(maxsplit=1)[:1])[:MAX_MESSAGE]
    plain = normalize(text)
    assisted: tuple[Span, ...] = tuple(
        (len(normalize(text[:start])), len(normalize(text[:end])))
        for start, end in message.assisted
        if end <= len(text)
    )
    return hide(Typed(plain, assisted), secret_spans(plain))


def _without(message: Typed, forgotten: Callable[[str], bool] | None) -> Typed:
    if not forgotten:
        return message
    words = (unit for unit in split(message.text) if unit.kind is Kind.WORD)
    return hide(message, [(unit.start, unit.end) for unit in words if forgotten(unit.text)])
