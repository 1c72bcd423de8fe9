"""How many devices came to each meeting, and how many of them could not train.

Names are needed to count each device once. They stay in memory for a day, each with its latest
check-in only. The database gets totals.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from sqlalchemy import delete, select

from fedkey_models.format.layout import Task
from fedkey_server.clocks import DAY, Clock
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import MeetingRecord

KEPT_DAYS = 14
SAVE_SECONDS = 600  # the most attendance that a crash can lose


class Standing(Enum):
    """Whether a device could train at its latest check-in, and if not, why."""

    READY = auto()
    SHORT_OF_TEXT = auto()
    OUTDATED = auto()
    NO_BUDGET = auto()
    LEFT_OUT = auto()


class _Seen(NamedTuple):
    meeting: int
    standing: Standing
    tasks: Collection[Task]  # those that it had enough text for


class Attendance:
    """Counts check-ins. The caller holds the aggregator's lock, except for `save`."""

    def __init__(self, storage: Storage, period: float, clock: Clock) -> None:
        self._storage, self._period, self._clock = storage, period, clock
        self._seen: dict[str, _Seen] = {}
        self._saved_at, self._changed = clock(), set[int]()
        with storage.read() as db:
            self._records = {row.start: replace(row) for row in db.scalars(select(MeetingRecord))}

    def note(
        self, account: str, standing: Standing, tasks: Collection[Task] = (), together: int = 0
    ) -> None:
        """Record a check-in, at which `together` devices were there for one task."""
        record, before = self._current(), self._seen.get(account)
        if before is None or before.meeting != record.start:
            _count(record, standing, 1)
        elif before.standing is not standing:
            _count(record, before.standing, -1)
            _count(record, standing, 1)
        if together > record.most:
            record.most = together
        self._seen[account] = _Seen(record.start, standing, tasks)

    def note_round(self, finished: bool) -> None:
        record = self._current()
        record.rounds += finished
        record.failed += not finished

    def records(self) -> list[MeetingRecord]:
        """Return copies of the past two weeks' records, oldest first."""
        self._forget()
        return [replace(self._records[start]) for start in sorted(self._records)]

    def last_day(self) -> tuple[Counter[Standing], Counter[Task]]:
        """Count the last day's devices by their standing, and by the tasks they had text for."""
        self._forget()
        seen = self._seen.values()
        return Counter(it.standing for it in seen), Counter(t for it in seen for t in it.tasks)

    def take_unsaved(self, at_once: bool = False) -> list[MeetingRecord]:
        """Return copies of the records that have changed, if it is time to save them."""
        if not at_once and abs(self._clock() - self._saved_at) < SAVE_SECONDS:
            return []
        self._forget()
        changed, self._changed, self._saved_at = self._changed, set(), self._clock()
        return [replace(self._records[start]) for start in changed & self._records.keys()]

    def save(self, records: list[MeetingRecord]) -> None:
        if records:
            with self._storage.write() as db:
                for record in records:
                    db.merge(record)
                db.execute(delete(MeetingRecord).where(MeetingRecord.start < self._oldest_kept()))

    def _current(self) -> MeetingRecord:
        start = int(self._clock() // self._period * self._period)
        if start not in self._records:
            self._records[start] = MeetingRecord(start=start)
        self._changed.add(start)
        return self._records[start]

    def _oldest_kept(self) -> float:
        return self._clock() - KEPT_DAYS * DAY

    def _forget(self) -> None:
        oldest, yesterday = self._oldest_kept(), self._clock() - DAY - self._period
        self._records = {start: it for start, it in self._records.items() if start >= oldest}
        self._seen = {name: it for name, it in self._seen.items() if it.meeting > yesterday}


def _count(record: MeetingRecord, standing: Standing, change: int) -> None:
    record.came += change
    record.short_of_text += change * (standing is Standing.SHORT_OF_TEXT)
    record.outdated += change * (standing is Standing.OUTDATED)
