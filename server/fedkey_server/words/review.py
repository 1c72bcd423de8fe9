"""The operator's review of the words that ballots have found.

A word is accepted exactly if the latest release lists it. So accepting a word publishes a release,
and after a rollback to an earlier release the word waits for review again.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle
from fedkey_models.format.fleet_words import FLEET_WORDS, MAX_WORDS, write_fleet_words
from fedkey_models.text import normalize
from fedkey_server.clocks import DAY, Clock
from fedkey_server.settings import Settings
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import FoundWord
from fedkey_server.training import releases
from fedkey_server.words import ballot_box
from fedkey_server.words.filters import Filters
from fedkey_server.words.poll import DAYS_BETWEEN, FIRST_AFTER_ROUNDS

# A ballot tells how many type a word, and not how often. A word that everyone types is given this
# share of running text, and the others less in proportion.
SHARE_IF_ALL_TYPE_IT, LEAST_SHARE = 2e-3, 2e-5


class WordState(StrEnum):
    WAITING = "waiting"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    FILTERED = "filtered"


@dataclass(frozen=True)
class NewWord:
    word: str
    typists: int  # an estimate
    voters: int
    state: WordState
    reason: str | None  # why it is filtered


@dataclass(frozen=True)
class WordReview:
    storage: Storage
    settings: Settings
    clock: Clock

    def words(self, release: Bundle | None = None) -> list[NewWord]:
        """Return the found words: those that wait come first, and then the commonest."""
        release = release or self._latest()
        with self.storage.read() as db:
            return _described(db, release)

    def voters(self) -> int | None:
        """Return how many devices voted in the last ballot, or None unless that has closed."""
        with self.storage.read() as db:
            last = ballot_box.newest(db)
            return last.voters if last and last.closed is not None else None

    def status(self) -> str:
        """Return a sentence or two on where the search stands."""
        if reason := self._why_off():
            return f"The search for new words is off, because {reason}."
        with self.storage.read() as db:
            last = ballot_box.newest(db)
        if not last:
            return f"The first ballot opens after {FIRST_AFTER_ROUNDS} next-word rounds."
        if last.closed is None:
            return f"Ballot {last.number} is open. Devices that have voted: {last.voters:,}."
        return (
            f"Ballot {last.number} closed on {_date(last.closed)} with {last.voters:,} voters. "
            f"The next opens on {_date(last.opened + DAYS_BETWEEN * DAY)}."
        )

    def search(self) -> None:
        """Open a ballot now. Devices answer it after the next next-word round."""
        if reason := self._why_off():
            raise InputError(f"the search for new words is off, because {reason}.")
        release = self._latest()
        with self.storage.write() as db:
            if last := ballot_box.unfinished(db):
                raise InputError(f"ballot {last.number} is still open.")
            ballot_box.open_ballot(db, release, self.clock())

    def accept(self, spellings: Collection[str] | None = None) -> int | None:
        """Accept these words as they are spelt, or else all that wait. Return any new release."""
        with self._changing() as (db, release):
            found = {each.word.lower(): each for each in _described(db, release)}
            if spellings is None:
                spellings = [w for w, each in found.items() if each.state is WordState.WAITING]
            chosen = {normalize(word).lower(): normalize(word) for word in spellings}
            shares, filters = _without(release.fleet_words, chosen), Filters(release)
            for word, spelling in chosen.items():
                if not (each := found.get(word)):
                    raise _not_found(word)
                if each.reason and (reason := filters.objection(word)):
                    raise InputError(f"{word} cannot be accepted: it {reason}.")
                db.get_one(FoundWord, word).rejected = False
                share = SHARE_IF_ALL_TYPE_IT * each.typists / each.voters
                shares[spelling] = max(LEAST_SHARE, share)
            if len(shares) > MAX_WORDS:
                raise InputError(f"a release holds at most {MAX_WORDS:,} new words. Reject some.")
            return self._publish(db, release, shares)

    def reject(self, words: Collection[str]) -> int | None:
        """Reject these words, even if they have been accepted. Return any new release."""
        with self._changing() as (db, release):
            chosen = {normalize(word).lower() for word in words}
            for word in sorted(chosen - {word.lower() for word in release.fleet_words}):
                if not word.isprintable() or db.get(FoundWord, word) is None:
                    raise _not_found(word)
            for row in db.scalars(select(FoundWord).where(FoundWord.word.in_(chosen))):
                row.rejected = True
            return self._publish(db, release, _without(release.fleet_words, chosen))

    def _why_off(self) -> str | None:
        if self.settings.privacy:
            return "epsilon is set, and its budget does not cover ballots"
        return None if self.settings.new_words else "the setting new_words is false"

    def _latest(self) -> Bundle:
        with self.storage.models_lock, self.storage.read() as db:
            return releases.load(self.storage, releases.latest(db).manifest)

    @contextmanager
    def _changing(self) -> Iterator[tuple[Session, Bundle]]:
        with self.storage.models_lock:
            release = self._latest()
            with self.storage.write() as db:
                yield db, release
            self.storage.record_position()

    def _publish(self, db: Session, release: Bundle, shares: Mapping[str, float]) -> int | None:
        """Publish the latest release with these words, unless it has them. Training goes on."""
        data = write_fleet_words(shares)
        if data == release.files.get(FLEET_WORDS, b""):
            return None
        # The running aggregator must read the new release before it makes another from the last.
        releases.restart_rounds(db)
        bundle, base = release.with_files({FLEET_WORDS: data}), releases.latest(db).base
        return releases.publish(db, self.storage, bundle, "new words", base, self.clock()).number


def _described(db: Session, release: Bundle) -> list[NewWord]:
    if not (rows := db.scalars(select(FoundWord)).all()):
        return []
    filters, accepted = Filters(release), {word.lower(): word for word in release.fleet_words}
    words = []
    for row in rows:
        reason = None
        if row.word in accepted:
            state = WordState.ACCEPTED
        elif reason := filters.objection(row.word) or filters.doubt(row.word):
            state = WordState.FILTERED
        else:
            state = WordState.REJECTED if row.rejected else WordState.WAITING
        spelling = accepted.get(row.word, row.word)
        words.append(NewWord(spelling, row.typists, row.voters, state, reason))
    order = list(WordState)
    return sorted(words, key=lambda w: (order.index(w.state), -w.typists / w.voters, w.word))


def _without(shares: Mapping[str, float], words: Collection[str]) -> dict[str, float]:
    return {spelling: share for spelling, share in shares.items() if spelling.lower() not in words}


def _not_found(word: str) -> InputError:
    return InputError(f"no ballot has found the word {word!r:.60}. See `fedkey admin words`.")


def _date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d")
