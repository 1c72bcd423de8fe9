"""The window of recent messages: how they are dated, read, edited and deleted when old."""

import json
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple
from operator import itemgetter
from typing import TypeVar

from fedkey_device.store.database import Database, Unwritable
from fedkey_device.store.dating import DAY, UNDATED, Calendar
from fedkey_device.store.messages import (
    RoundText,
    Row,
    TrainingText,
    divided,
    is_held_back,
    newest_rows,
    scrubbed,
    without,
)
from fedkey_device.store.state import State
from fedkey_models.text.redaction import PLACEHOLDER, Typed
from fedkey_models.training.withholding import LIFETIME_REPEATS

MAX_CHARACTERS, MAX_DAYS = 500_000, 365  # the limits of the window of stored text
MASK_DAYS = 335  # a mask learns from no older text, so it lasts a month or more
T = TypeVar("T")


class Window(State):
    """The part of a `Store` that reads and writes its messages."""

    def __init__(self, file: Database, clock: Callable[[], float]) -> None:
        super().__init__(file)
        self._clock = clock

    def add(self, messages: Iterable[Typed | str]) -> list[str]:
        """Store messages, given oldest first, without their secrets and forgotten words.

        Return their texts as they were stored.
        """
        typed = (Typed(m) if isinstance(m, str) else m for m in messages)
        with self._file.transaction():
            forgotten = self.forgotten()
            kept = [without(scrubbed(m), forgotten) for m in typed]
            self._insert(kept)
        return [text for text, _ in kept if text.strip()]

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
        return list(self.texts_after(0)[1].values())

    def message_count(self) -> int:
        return self.texts_after(sys.maxsize)[0]

    def texts_after(self, number: int) -> tuple[int, dict[int, str]]:
        """Count the messages up to this number, and return the later ones by their numbers."""
        self.expire()
        with self._file.transaction(writes=False) as db:
            (count,) = db.execute(
                "SELECT count(*) FROM messages WHERE id <= ?", [number]
            ).fetchone()
            return count, {n: typed.text for n, typed in self._each_row(after=number)}

    def training_text(self) -> TrainingText:
        """Return the text that is young enough for a personal model to learn from."""
        _, since = self.young()
        with self._file.transaction(writes=False):
            return TrainingText(*divided(self._rows(since)), since, self.generation)

    def young(self) -> tuple[int, float]:
        """Return how many messages a stored model may learn from, and the date of the oldest."""
        now = self.expire()
        with self._file.transaction(writes=False) as db:
            query = "SELECT count(*), ifnull(min(time), ?) FROM messages WHERE time >= ?"
            oldest = self._calendar().believed - MASK_DAYS * DAY
            count, since = db.execute(query, [now, oldest]).fetchone()
        return count, since

    def for_round(self) -> RoundText:
        """Return the text for a round. There is none if the person has switched rounds off.

        Text that is too old by the clock is left out, even if the clock is not believed yet.
        """
        now = self.expire()
        oldest = -UNDATED if now == UNDATED else now - MAX_DAYS * DAY
        rows = self._rows(oldest) if self.joins_rounds else []
        return RoundText(*divided(rows), self._state("shown"), self._state("picked"))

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

    def _rows(self, oldest: float = -UNDATED) -> list[Row]:
        return list(self._each_row(oldest))

    def _each_row(self, oldest: float = -UNDATED, after: int = 0) -> Iterator[Row]:
        query = "SELECT id, text, assisted FROM messages WHERE time >= ? AND id > ? ORDER BY id"
        with self._file.transaction(writes=False) as db:
            for number, text, spans in db.execute(query, [oldest, after]):
                try:
                    pairs = () if spans == b"[]" else json.loads(spans)
                    assisted = tuple((int(start), int(end)) for start, end in pairs)
                    yield number, Typed(str(text, "utf-8"), assisted)
                except (ValueError, TypeError):
                    self._warn("a stored message is damaged, and is left out. The rest is kept.")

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
            (size,) = db.execute("SELECT total(length(text)) FROM messages").fetchone()
            if size > MAX_CHARACTERS:  # running sums take many times longer than the total
                query = "SELECT id, ifnull(length(text), 0) FROM messages ORDER BY id DESC"
                kept = _that_fit(db.execute(query), itemgetter(1))
                first, _ = min(kept, default=(sys.maxsize, 0))
                db.execute("DELETE FROM messages WHERE id < ?", [first])
            db.execute("DELETE FROM messages WHERE time < ?", [oldest])


def round_text(messages: Iterable[str]) -> RoundText:
    """Return what a new store would give for a round, without the cost of opening one."""
    return RoundText(*divided(list(_kept_rows(messages))[::-1]))


def newest_training(messages: Iterable[str]) -> Iterator[str]:
    """Yield the training texts of `round_text`, newest first. The unread ones cost little."""
    return (typed.text for n, typed in _kept_rows(messages) if not is_held_back(n))


def _kept_rows(messages: Iterable[str]) -> Iterator[Row]:
    return _that_fit(newest_rows(messages), lambda row: len(row[1].text))


def _that_fit(newest_first: Iterable[T], size: Callable[[T], int]) -> Iterator[T]:
    """Yield messages for as long as they fit into the window together."""
    room = MAX_CHARACTERS
    for message in newest_first:
        if (room := room - size(message)) < 0:
            return
        yield message
