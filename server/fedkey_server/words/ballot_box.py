"""The stored ballot: opening it, pooling the sums of its rounds, and reading the words from it."""

import base64
import json
import secrets
import zlib

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from fedkey_models.bundle import Bundle, digest
from fedkey_protocol.ballots.cells import size_of
from fedkey_protocol.ballots.tally import prefix_lengths, read_words
from fedkey_protocol.messages import Ballot
from fedkey_protocol.vectors import Whole
from fedkey_server.rounds.group_sums import GroupSum
from fedkey_server.storage.tables import BallotRecord, FoundWord
from fedkey_server.words.filters import is_word

_COUNT = np.dtype("<u2")


def alphabet_of(bundle: Bundle) -> str:
    """Return every character that a found word may have."""
    keys = (row.letters for row in bundle.language.rows)
    used = set("".join([*bundle.lexicon.words, *keys, "'"]))
    return "".join(sorted(letter for letter in used if not letter.isdecimal()))


def newest(db: Session) -> BallotRecord | None:
    return db.scalar(select(BallotRecord).order_by(BallotRecord.number.desc()).limit(1))


def unfinished(db: Session) -> BallotRecord | None:
    """Return the ballot that is open, if there is one."""
    record = newest(db)
    return record if record and record.closed is None else None


def message(record: BallotRecord) -> Ballot:
    return Ballot(id=record.id, prefixes=json.loads(record.prefixes))


def open_ballot(db: Session, release: Bundle, now: float, seed: int | None = None) -> BallotRecord:
    """Begin a search. Only a simulation gives a seed, which makes its result repeatable."""
    last = newest(db)
    record = BallotRecord(
        number=last.number + 1 if last else 1,
        id=secrets.token_hex(16) if seed is None else _id_from(str(seed)),
        prefixes=json.dumps(prefix_lengths(len(alphabet_of(release)))),
        opened=now,
    )
    db.add(record)
    return record


def renew(record: BallotRecord) -> None:
    """Make a ballot that holds no answers a new one, which every device may answer."""
    record.id = _id_from(record.id)


def add(record: BallotRecord, group: GroupSum, now: float) -> None:
    counts = (_counts(record) + group.total.values).astype(_COUNT)
    record.counts = base64.b64encode(zlib.compress(counts.tobytes(), 1)).decode()
    record.answers += group.total.voters
    record.voters += min(group.counts.lessons, group.total.voters)
    record.first_sum = record.first_sum or now


def close(db: Session, record: BallotRecord, release: Bundle, now: float) -> int:
    """Store the words that the ballot has found, and return their number.

    The counts are deleted, because they could still be searched for a word that few people type.
    """
    ballot, alphabet = message(record), alphabet_of(release)
    found = read_words(ballot, _counts(record), record.answers, alphabet) if record.voters else []
    found = [each for each in found if is_word(each.word)]
    for word, typists in found:
        row = db.get(FoundWord, word) or FoundWord(word=word, typists=0, voters=0)
        row.typists, row.voters = min(typists, record.voters), record.voters
        db.add(row)
    record.counts, record.closed = "", now
    return len(found)


def _counts(record: BallotRecord) -> Whole:
    if not record.counts:
        return np.zeros(size_of(message(record)), _COUNT)
    return np.frombuffer(zlib.decompress(base64.b64decode(record.counts)), _COUNT)


def _id_from(text: str) -> str:
    return digest(text.encode())[:32]
