"""When the running aggregator holds a ballot round, and when it closes the ballot.

A ballot round takes the place of one next-word round, and leaves that task's round number as it
is. One is called after a training round in which enough of the devices have not answered yet, so a
ballot goes on over several rounds and nights. Who has answered is kept only in memory. After a
restart a device may be asked again, and then sends a blank ballot.
"""

import logging
import secrets
from collections.abc import Collection

from sqlalchemy.orm import Session

from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_protocol.ballots.cells import size_of
from fedkey_protocol.ballots.tally import is_plausible
from fedkey_protocol.messages import Ballot, Plan
from fedkey_protocol.rule_name import RuleName
from fedkey_server.accounts.accounts import count_enrolled
from fedkey_server.clocks import DAY, Clock
from fedkey_server.rounds.round import Round
from fedkey_server.settings import Settings
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import BallotRecord, Progress
from fedkey_server.words import ballot_box

log = logging.getLogger(__name__)

TASK = Task.WORD  # whose rounds make way for ballots
FIRST_AFTER_ROUNDS, DAYS_BETWEEN = 20, 30
NEW_VOTERS = 1 / 3  # the least share of a round; the others' blank ballots add only noise
# A ballot closes at the first of these.
TURNOUT, MAX_ANSWERS, MAX_DAYS, MAX_IDLE_ROUNDS = 0.9, 1000, 3, 60


class Poll:
    def __init__(self, storage: Storage, settings: Settings, clock: Clock) -> None:
        self._storage, self._settings, self._clock = storage, settings, clock
        self._called: Ballot | None = None  # the ballot of the next round, if it is to have one
        self._asked, self._asked_about = set[str](), ""  # accounts, and a ballot's id
        self._idle_rounds = 0  # in a row, with too few devices that have not answered

    def next_plan(self, progress: Progress) -> Plan | None:
        """Return the plan of a ballot round, if one is to take the place of the task's next."""
        if progress.task != TASK or not self._called:
            return None
        return Plan(
            id=secrets.token_hex(16),
            number=progress.round + 1,
            task=TASK,
            rule=RuleName.SIGNED,  # one bit for each cell
            size=size_of(self._called),
            min_lessons=0,
            training=progress.training,
            release=progress.training,
            candidate=None,
            ballot=self._called,
        )

    def after_round(self, progress: Progress, present: Collection[str], release: Bundle) -> None:
        """Open, call or close a ballot as is due, after a training round with these accounts."""
        if progress.task != TASK or not present or not self._settings.holds_ballots:
            return
        with self._storage.write() as db:
            if not (record := ballot_box.unfinished(db)):
                if not self._is_time_to_open(ballot_box.newest(db), progress):
                    return
                record = ballot_box.open_ballot(db, release, self._clock())
            new = set(present) - self._asked_of(record)
            is_worth_asking = len(new) >= NEW_VOTERS * len(present)
            self._idle_rounds = 0 if is_worth_asking else self._idle_rounds + 1
            if self._is_complete(db, record):
                self._close(db, record, release)
            elif is_worth_asking:
                self._called = ballot_box.message(record)

    def count(self, round_: Round, release: Bundle) -> None:
        """Unmask a ballot round, and add its sums to the ballot's counts."""
        self._called = None
        sums, outcome = round_.finish(self._clock())
        sums = [group for group in sums if is_plausible(group.total.values, group.total.voters)]
        with self._storage.write() as db:
            record = ballot_box.unfinished(db)
            # A backup may have been restored since the round opened.
            if not record or ballot_box.message(record) != round_.plan.ballot:
                return
            self._asked_of(record).update(round_.contributors())
            for group in sums:
                ballot_box.add(record, group, self._clock())
            if outcome.submitted and not record.answers:
                ballot_box.renew(record)  # or the devices of a failed sum would all send blanks
            summed = sum(group.total.voters for group in sums)
            result = f"a sum of {summed} devices" if sums else outcome.abandoned or "spoilt"
            fields = {"ballot": record.number, "voters": record.voters}
            log.info(f"ballot {record.number}: {result}", extra={"fields": fields})
            if self._settings.holds_ballots and self._is_complete(db, record):
                self._close(db, record, release)

    def call_by_hand(self, release: Bundle, seed: int) -> Ballot:
        """Make the next round a ballot round, opening a ballot if none is open. For simulations."""
        with self._storage.write() as db:
            if not (record := ballot_box.unfinished(db)):
                record = ballot_box.open_ballot(db, release, self._clock(), seed)
            self._called = ballot_box.message(record)
        return self._called

    def close_by_hand(self, release: Bundle) -> None:
        with self._storage.write() as db:
            if record := ballot_box.unfinished(db):
                self._close(db, record, release)

    def discard_unfinished(self) -> None:
        """Delete the open ballot, so that a resumed simulation can hold it from its start."""
        with self._storage.write() as db:
            if record := ballot_box.unfinished(db):
                db.delete(record)

    def _asked_of(self, record: BallotRecord) -> set[str]:
        if self._asked_about != record.id:
            self._asked, self._asked_about, self._idle_rounds = set(), record.id, 0
        return self._asked

    def _is_time_to_open(self, last: BallotRecord | None, progress: Progress) -> bool:
        if last:
            return self._clock() >= last.opened + DAYS_BETWEEN * DAY
        return progress.round >= FIRST_AFTER_ROUNDS

    def _is_complete(self, db: Session, record: BallotRecord) -> bool:
        return record.first_sum is not None and (
            record.voters >= TURNOUT * count_enrolled(db)
            or record.answers >= MAX_ANSWERS
            or self._clock() >= record.first_sum + MAX_DAYS * DAY
            or self._idle_rounds >= MAX_IDLE_ROUNDS
        )

    def _close(self, db: Session, record: BallotRecord, release: Bundle) -> None:
        found = ballot_box.close(db, record, release, self._clock())
        fields = {"ballot": record.number, "voters": record.voters, "words": found}
        message = f"ballot {record.number}: closed with {record.voters} voters; new words: {found}"
        log.info(message, extra={"fields": fields})
