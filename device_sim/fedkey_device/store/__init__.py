"""The store of what one person has typed, in SQLite. It stays on the device.

Secrets and forgotten words are replaced by a placeholder before a message is written. The store
keeps a window of recent text, limited by size and by age, and the personal model that was trained
on that text. Every tenth message is held back from training, so that models can be scored fairly.
The store also keeps what the person taught the keyboard: added words, shortcuts, the words that
they insisted on, and the offset of their touches.
"""

import hmac
import json
import logging
import secrets
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

from fedkey_common.errors import InputError
from fedkey_device.store.database import Database, Locked, Unwritable
from fedkey_device.store.dating import DAY, UNDATED, Calendar
from fedkey_device.store.entries import Entries
from fedkey_device.store.forgetting import folded, forgotten_spans, forms
from fedkey_models.text import Kind, normalize, split
from fedkey_models.text.redaction import PLACEHOLDER, Span, Typed, hide, refiltered, secret_spans
from fedkey_models.training.withholding import LIFETIME_REPEATS

log = logging.getLogger(__name__)

NAME, VERSION = "store.sqlite", 4
MAX_CHARACTERS, MAX_DAYS = 500_000, 365  # the limits of the window of stored text
MASK_DAYS = 335  # a mask learns from no older text, so it lasts a month or more
MAX_MESSAGE = 2_000  # characters; the rest of a longer message was probably pasted
HOLD_BACK_EVERY = 10
LOCK_SECONDS = 10.0
MAX_INSISTED, INSISTED_BYTES = 2_000, 8  # the newest are kept, each as the start of a salted hash

_FORMAT_1 = (
    "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, text TEXT,"
    " assisted TEXT)",
    "CREATE TABLE forgotten (hash BLOB PRIMARY KEY)",
    "CREATE TABLE learnt (name TEXT PRIMARY KEY, time REAL, data BLOB)",
    "CREATE TABLE state (salt BLOB, joins_rounds INTEGER, offensive INTEGER, shown INTEGER,"
    " picked INTEGER, generation INTEGER)",
)
_FORMAT_2 = (
    "ALTER TABLE learnt ADD COLUMN checksum INTEGER",
    "ALTER TABLE state ADD COLUMN calendar BLOB",
    "ALTER TABLE state ADD COLUMN calendar_checksum INTEGER",
    # Text that is dated before earlier text was typed while the clock was behind.
    "UPDATE messages SET time = latest FROM (SELECT id AS number, max(time) OVER (ORDER BY id)"
    " AS latest FROM messages) WHERE id = number AND time < latest",
    "PRAGMA user_version = 2",
)
# Each of these columns holds a checksum and its data. Columns, unlike tables, fit on a full disk.
_FORMAT_3 = (
    "ALTER TABLE state ADD COLUMN entries BLOB",
    "ALTER TABLE state ADD COLUMN insisted BLOB",
    "ALTER TABLE state ADD COLUMN touch_offset BLOB",
    "PRAGMA user_version = 3",
)
_FORMAT_4 = (
    "ALTER TABLE messages ADD COLUMN taught INTEGER",  # in how many rounds; NULL stands for none
    "PRAGMA user_version = 4",
)


class RoundText(NamedTuple):
    """The text and the totals that a device uses in a round."""

    training: list[str]
    held_back: list[Typed]  # never trained on, so that the gate's scores are fair
    shown: int = 0  # how many suggestion strips were shown since the last report
    picked: int = 0


class TrainingText(NamedTuple):
    """The text that a personal model is trained and scored on."""

    training: list[str]
    held_back: list[Typed]
    since: float  # when the oldest message was added
    generation: int


class Store:
    """A store in `folder`, or in memory if there is no folder.

    Each change is one transaction, so a killed process loses at most that change. The store waits
    `patience` seconds for another process to release the file.
    """

    def __init__(
        self,
        folder: Path | None = None,
        clock: Callable[[], float] = time.time,
        patience: float = LOCK_SECONDS,
    ) -> None:
        self._clock = clock
        self._warnings: set[str] = set()
        if folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / NAME).touch(mode=0o600)
            (folder / NAME).chmod(0o600)
        self._file = Database(folder / NAME if folder else None, patience)
        try:
            self._file.insist(self._prepare)
            self.expire()
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def add(self, messages: Iterable[Typed | str]) -> None:
        """Store messages, given oldest first, without their secrets and forgotten words."""
        typed = (Typed(m) if isinstance(m, str) else m for m in messages)
        with self._file.transaction():
            forgotten = self.forgotten()
            self._insert(_without(scrubbed(m), forgotten) for m in typed)

    def add_new(self, log: Sequence[str]) -> int:
        """Store the messages of a log that are not stored yet, and return how many there were."""
        with closing(Store()) as scratch:  # the log as it would be kept, within the window
            scratch.add(log)
            offered = [typed for _, typed in scratch._rows()]
        with self._file.transaction():
            forgotten = self.forgotten()
            held, new = Counter(typed.text for _, typed in self._rows()), []
            for message in (_without(typed, forgotten) for typed in offered):
                held[message.text] -= 1
                if held[message.text] < 0:
                    new.append(message)
            self._insert(new)
        return len(new)

    def expire(self) -> float:
        """Delete what has left the window. Return the date that new text would get."""
        now = float(UNDATED)
        with suppress(Unwritable), self._file.transaction():  # a full disk can still be read
            now, believed = self._read_clock()
            self._delete_old(believed)
        return now

    def messages(self) -> list[tuple[Typed, bool]]:
        """Return the messages, oldest first, each with whether it is held back from training."""
        self.expire()
        return [(typed, is_held_back(number)) for number, typed in self._rows()]

    def texts(self) -> list[str]:
        self.expire()
        with self._file.transaction(writes=False) as db, suppress(ValueError, TypeError):
            rows = db.execute("SELECT text FROM messages ORDER BY id").fetchall()
            return [str(text, "utf-8") for (text,) in rows]
        return [typed.text for _, typed in self._rows()]  # slower, but it skips damaged rows

    def training_text(self) -> TrainingText:
        """Return the text that is young enough for a personal model to learn from."""
        now = self.expire()
        with self._file.transaction(writes=False) as db:
            oldest = self._calendar().believed - MASK_DAYS * DAY
            young = "SELECT min(time) FROM messages WHERE time >= ?"
            (since,) = db.execute(young, [oldest]).fetchone()
            rows = self._rows(oldest)
            return TrainingText(
                [typed.text for n, typed in rows if not is_held_back(n)],
                [typed for n, typed in rows if is_held_back(n)],
                now if since is None else since,
                self.generation,
            )

    def for_round(self) -> RoundText:
        """Return the text for a round. There is none if the person has switched rounds off.

        Text that is too old by the clock is left out, even if the clock is not believed yet.
        """
        now = self.expire()
        oldest = -UNDATED if now == UNDATED else now - MAX_DAYS * DAY
        rows = self._rows(oldest) if self.joins_rounds else []
        return RoundText(
            [typed.text for n, typed in rows if not is_held_back(n)],
            [typed for n, typed in rows if is_held_back(n)],
            self._state("shown"),
            self._state("picked"),
        )

    def taught(self) -> Counter[str]:
        """Return how often rounds have trained on each message. Equal messages count as one."""
        found = Counter[str]()
        with self._file.transaction(writes=False) as db:
            query = "SELECT id, taught FROM messages WHERE typeof(taught) = 'integer'"
            times = dict(db.execute(query))
            for number, typed in self._rows():
                found[typed.text] += min(times.get(number, 0), LIFETIME_REPEATS)
        return +found

    def add_taught(self, times: Counter[str]) -> None:
        """Count a round's messages. Of equal ones, the newest is charged, as it is kept longest."""
        with self._file.transaction() as db:
            newest = {typed.text: number for number, typed in self._rows()}
            rows = [(count, newest[text]) for text, count in times.items() if text in newest]
            db.executemany("UPDATE messages SET taught = ifnull(taught, 0) + ? WHERE id = ?", rows)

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
            return any(_hash(salt, form) in hashes for form in forms(word))

        return is_forgotten if hashes else None

    def forget(self, *words: str) -> None:
        """Delete words from the stored text, with any learnt model, and never store them again."""
        units = [split(word) for word in words]
        if any([unit.kind for unit in found] != [Kind.WORD] for found in units):
            raise InputError("only single words can be forgotten. Give each word separately.")
        listed = {folded(unit.text) for (unit,) in units}

        def is_listed(word: str) -> bool:
            return not listed.isdisjoint(forms(word))

        def change(may_grow: bool) -> None:
            with self._file.transaction() as db:
                db.execute("DELETE FROM learnt")
                self._edit(lambda typed: _without(typed, is_listed), may_grow)
                if (entries := self.entries()) != (kept := entries.forgetting(is_listed)):
                    self._keep("entries", kept.encode())
                hashes = [[_hash(self._state("salt", bytes), word)] for word in listed]
                db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", hashes)
                db.execute("UPDATE state SET generation = generation + 1")

        self._file.insist(change)

    def entries(self) -> Entries:
        """Return the words and shortcuts that the person has added."""
        data = self._kept("entries")
        return Entries.decode(data) if data else Entries()

    def change_entries(self, change: Callable[[Entries], Entries]) -> None:
        """Change the added words and shortcuts. To add a forgotten word lets it be learnt again."""
        with self._file.transaction() as db:
            entries, salt = change(self.entries()), self._state("salt", bytes)
            self._keep("entries", entries.encode())
            hashes = [[_hash(salt, form)] for w in entries.words for form in (w, folded(w))]
            db.executemany("DELETE FROM forgotten WHERE hash = ?", hashes)
            db.execute("UPDATE state SET generation = generation + 1")

    def insisted(self) -> Callable[[str], bool]:
        """Return a test of whether the person has undone a correction of a lower-case word."""
        data, salt = self._kept("insisted"), self._state("salt", bytes)
        hashes = {data[n : n + INSISTED_BYTES] for n in range(0, len(data), INSISTED_BYTES)}
        return lambda word: bool(hashes) and _hash(salt, word)[:INSISTED_BYTES] in hashes

    def insist(self, words: Iterable[str]) -> None:
        """Note that the person undid the correction of these lower-case words."""
        with self._file.transaction():
            salt, is_insisted = self._state("salt", bytes), self.insisted()
            new = [_hash(salt, word)[:INSISTED_BYTES] for word in words if not is_insisted(word)]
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

    def wipe(self) -> None:
        """Delete everything but the settings `joins_rounds` and `offensive`."""
        _wipe(self._file)

    def learnt(self, name: str) -> bytes | None:
        """Return the model stored under this name, or None if it is missing or damaged."""
        with self._file.transaction(writes=False) as db:
            row = db.execute("SELECT data, checksum FROM learnt WHERE name = ?", [name]).fetchone()
        if row and not (isinstance(row[0], bytes) and row[1] in (None, zlib.crc32(row[0]))):
            self.warn_of_damaged_model()
            return None
        return row[0] if row else None

    def warn_of_damaged_model(self) -> None:
        self._warn("the personal model is damaged. `fedkey personal learn` trains it again.")

    def keep_learnt(
        self, name: str, data: bytes, source: TrainingText, afresh: bool = True
    ) -> None:
        """Store a model that was learnt from `source`. It expires with the oldest of that text.

        Nothing is stored if text has been erased since `source` was read. With `afresh` false, the
        model replaces a stored one and keeps that one's date.
        """
        with self._file.transaction() as db:
            row = [data, zlib.crc32(data), name]
            if source.generation == self.generation and afresh:
                columns = "learnt (data, checksum, name, time)"
                db.execute(f"REPLACE INTO {columns} VALUES (?, ?, ?, ?)", [*row, source.since])
            elif source.generation == self.generation:
                db.execute("UPDATE learnt SET data = ?, checksum = ? WHERE name = ?", row)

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

        self._file.insist(change)

    def _prepare(self, may_grow: bool) -> None:
        """Check the file before anything is written to it, and bring it to the present format."""
        with self._file.transaction() as db:
            db.execute("PRAGMA cache_size = -256")  # KiB
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"{self._file.place}: written by a newer fedkey. Upgrade fedkey.")
            if version < 0 or db.execute("PRAGMA quick_check(1)").fetchone() != (b"ok",):
                raise self._file.damaged()
            if version < 1:
                for statement in _FORMAT_1:
                    db.execute(statement)
                db.execute("INSERT INTO state VALUES (?, 1, 0, 0, 0, 0)", [secrets.token_bytes(16)])
            if version < 2:
                for statement in _FORMAT_2:
                    db.execute(statement)
                # Format 1 was written with filters that let more through.
                forgotten = self.forgotten()
                if self._edit(lambda typed: _without(refiltered(typed), forgotten), may_grow):
                    db.execute("DELETE FROM learnt")
                    db.execute("UPDATE state SET generation = generation + 1")
            if version < 3:
                for statement in _FORMAT_3:
                    db.execute(statement)
            if version < 4:
                for statement in _FORMAT_4:
                    db.execute(statement)

    def _edit(self, edited: Callable[[Typed], Typed], may_grow: bool) -> bool:
        """Put each stored message through a filter. Return whether any changed."""
        with self._file.transaction() as db:
            rows, before = dict(self._rows()), db.total_changes
            for (number,) in db.execute("SELECT id FROM messages").fetchall():
                if (typed := rows.get(number)) is None:  # it is damaged, so it cannot be searched
                    db.execute("DELETE FROM messages WHERE id = ?", [number])
                elif (kept := edited(typed)) != typed:
                    if not may_grow:  # a placeholder can be longer than the word that it hides
                        kept = Typed(kept.text.replace(PLACEHOLDER, " "))
                    row = kept.text, json.dumps(kept.assisted), number
                    db.execute("UPDATE messages SET text = ?, assisted = ? WHERE id = ?", row)
            return db.total_changes > before

    def _insert(self, messages: Iterable[Typed]) -> None:
        with self._file.transaction() as db:
            now, believed = self._read_clock()
            rows = ((now, text, json.dumps(spans)) for text, spans in messages if text.strip())
            db.executemany("INSERT INTO messages (time, text, assisted) VALUES (?, ?, ?)", rows)
            self._delete_old(believed)

    def _state(self, column: str, kind: type = int) -> Any:
        return _state(self._file, column, kind)

    def _rows(self, oldest: float = -UNDATED) -> list[tuple[int, Typed]]:
        query = "SELECT id, text, assisted FROM messages WHERE time >= ? ORDER BY id"
        found = []
        with self._file.transaction(writes=False) as db:
            for number, text, spans in db.execute(query, [oldest]):
                try:
                    pairs = () if spans == b"[]" else json.loads(spans)
                    assisted = tuple((int(start), int(end)) for start, end in pairs)
                    found.append((number, Typed(str(text, "utf-8"), assisted)))
                except (ValueError, TypeError):
                    self._warn("a stored message is damaged, and is left out. The rest is kept.")
        return found

    def _warn(self, warning: str) -> None:
        if warning not in self._warnings:
            log.warning(f"{self._file.place}: {warning}")
        self._warnings.add(warning)

    def _calendar(self) -> Calendar:
        """Return the stored calendar. If it is missing or damaged, start at the newest text."""
        with self._file.transaction(writes=False) as db:
            data, checksum = (self._state(c, object) for c in ("calendar", "calendar_checksum"))
            if isinstance(data, bytes) and zlib.crc32(data) == checksum:
                return Calendar(*json.loads(data))
            dated = "SELECT max(time) FROM messages WHERE time < ?"
            (newest,) = db.execute(dated, [UNDATED]).fetchone()
            return Calendar(self._clock() if newest is None else newest)

    def _read_clock(self) -> tuple[float, float]:
        """Return the date for new text, and the date by which stored text expires."""
        with self._file.transaction() as db:
            calendar = self._calendar()
            now, latest = calendar.read(self._clock())
            data = json.dumps(astuple(calendar)).encode()
            db.execute(
                "UPDATE state SET calendar = :data, calendar_checksum = :checksum"
                " WHERE calendar IS NOT :data OR calendar_checksum IS NOT :checksum",
                {"data": data, "checksum": zlib.crc32(data)},
            )
            for table in ("messages", "learnt"):
                db.execute(f"UPDATE {table} SET time = ? WHERE time > ?", [latest, latest])
            return now, -UNDATED if now == UNDATED else calendar.believed

    def _delete_old(self, believed: float) -> None:
        oldest = believed - MAX_DAYS * DAY
        with self._file.transaction() as db:
            db.execute("DELETE FROM learnt WHERE time < ?", [oldest])
            db.execute(
                "DELETE FROM messages WHERE time < ? OR id <= (SELECT max(id) FROM (SELECT id,"
                " sum(length(text)) OVER (ORDER BY id DESC) AS size FROM messages) WHERE size > ?)",
                [oldest, MAX_CHARACTERS],
            )


def wipe(folder: Path) -> None:
    """Wipe the store in a folder, even if it is too damaged to open."""
    with closing(Database(folder / NAME, LOCK_SECONDS)) as file:
        _wipe(file)


def _wipe(file: Database) -> None:
    try:
        switches = [_state(file, column, int) for column in ("joins_rounds", "offensive")]
    except Locked:
        raise
    except InputError:
        log.warning(f"{file.place}: the two switches could not be read, so both are now off.")
        switches = [False, False]
    with closing(Store()) as empty:
        with empty._file.transaction() as db:
            db.execute(
                "UPDATE state SET joins_rounds = ?, offensive = ?, generation = ?, calendar = NULL",
                [*switches, secrets.randbits(48)],
            )
        file.replace_with(empty._file)


def _state(file: Database, column: str, kind: type) -> Any:
    with file.transaction(writes=False) as db:
        row = db.execute(f"SELECT {column} FROM state").fetchone()
    if not (row and isinstance(row[0], kind)):
        raise file.damaged()
    return row[0]


def _hash(salt: bytes, word: str) -> bytes:
    return hmac.digest(salt, word.encode(errors="replace"), "sha256")


def is_held_back(number: int) -> bool:
    return number % HOLD_BACK_EVERY == 0


def round_text(messages: Iterable[str]) -> RoundText:
    """Return what a device would use in a round after these messages were typed on it."""
    store = Store()
    store.add(messages)
    text = store.for_round()
    store.close()
    return text


def scrubbed(message: Typed) -> Typed:
    """Return the message cut to size, without secrets or characters that SQLite cannot hold."""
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
    return hide(message, forgotten_spans(message.text, forgotten)) if forgotten else message
