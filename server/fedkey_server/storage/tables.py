"""The database's tables. A change here needs a migration in `migrations/versions`."""

import secrets
from enum import StrEnum

from sqlalchemy import BigInteger
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, mapped_column


class TableBase(MappedAsDataclass, DeclarativeBase, kw_only=True):
    pass


class Role(StrEnum):
    USER = "user"  # has a device
    OPERATOR = "operator"  # sees the dashboard


class Service(TableBase):
    """The single row that describes the aggregator itself."""

    __tablename__ = "service"

    key: Mapped[str] = mapped_column(primary_key=True)  # the hash of the signing key
    url: Mapped[str | None] = mapped_column(default=None)  # where it was last served
    pinned: Mapped[bool] = mapped_column(default=False)  # whether its certificate is self-signed
    metrics_token: Mapped[str | None] = mapped_column(default=None)  # SHA-256
    bare_sums: Mapped[int] = mapped_column(default=0)  # rounds unmasked without noise
    budget: Mapped[float] = mapped_column(default=0.0)  # each account's privacy budget
    spent: Mapped[float] = mapped_column(default=0.0)  # the most by any account, even a deleted one


class InviteRecord(TableBase):
    __tablename__ = "invites"

    hash: Mapped[str] = mapped_column(primary_key=True)
    expires: Mapped[float]
    resets: Mapped[str | None] = mapped_column(default=None)  # the account that it resets, if any
    label: Mapped[str] = mapped_column(default="")  # the operator's note of whom it is for


class Account(TableBase):
    __tablename__ = "accounts"

    name: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[str]
    created: Mapped[float]
    password: Mapped[str]  # Argon2id
    invite: Mapped[str | None] = mapped_column(unique=True, default=None)  # until the first code
    secret: Mapped[str | None] = mapped_column(default=None)  # for TOTP, encrypted
    recovery: Mapped[str] = mapped_column(default="")  # the SHA-256 of each unused code
    last_code: Mapped[int] = mapped_column(default=0)  # the TOTP time step last used
    token: Mapped[str | None] = mapped_column(unique=True, default=None)  # SHA-256
    logged_in: Mapped[float | None] = mapped_column(default=None)
    sums: Mapped[int] = mapped_column(default=0)  # the number of sums that hold its update
    spent: Mapped[float] = mapped_column(default=0.0)  # of its privacy budget
    # The id and the label of the invite that it came from. They are deleted with the account.
    invite_id: Mapped[str | None] = mapped_column(default=None)
    label: Mapped[str] = mapped_column(default="")
    left_out: Mapped[bool] = mapped_column(default=False)  # of rounds, for spoiling their sums

    @property
    def state(self) -> str:
        if self.secret is None:
            return "reset"
        if not self.last_code:
            return "awaiting its first code"
        return "logged in" if self.token else "logged out"


class Progress(TableBase):
    """Where a task's training stands. Models are named by their hash in a file store.

    The columns from `unjudged` to `losses` hold the gate's state, which `GateState` explains.
    """

    __tablename__ = "progress"

    task: Mapped[str] = mapped_column(primary_key=True)
    master: Mapped[str]  # the server's state: float weights and the optimiser's moments
    training: Mapped[str]  # the same weights in int8, which devices train from
    round: Mapped[int] = mapped_column(default=0)
    unjudged: Mapped[int] = mapped_column(default=0)
    refusals: Mapped[int] = mapped_column(default=0)
    candidate: Mapped[str | None] = mapped_column(default=None)
    candidate_round: Mapped[int] = mapped_column(default=0)
    scored_rounds: Mapped[int] = mapped_column(default=0)
    wins: Mapped[int] = mapped_column(default=0)
    losses: Mapped[int] = mapped_column(default=0)
    sums: Mapped[int] = mapped_column(default=0)  # rounds that began to unmask
    paused: Mapped[bool] = mapped_column(default=False)
    # An operator's command changes it, and the running aggregator then starts the round afresh.
    stamp: Mapped[str] = mapped_column(default_factory=secrets.token_hex)


class RoundRecord(TableBase):
    """How many devices completed each step, and the counts in their sum."""

    __tablename__ = "rounds"

    task: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    time: Mapped[float]
    release: Mapped[int] = mapped_column(index=True)  # the latest when the round opened
    selected: Mapped[int]
    advertised: Mapped[int]
    shared: Mapped[int]
    submitted: Mapped[int]
    revealed: Mapped[int]
    abandoned: Mapped[str | None]  # the reason
    scored: Mapped[int]
    hits: Mapped[int]
    shown: Mapped[int]
    picked: Mapped[int]
    # The part of `scored` from the groups whose wins and losses the gate counted, if it is known.
    compared: Mapped[int | None] = mapped_column(default=None)


class Decision(TableBase):
    """The gate's verdict on one candidate."""

    __tablename__ = "decisions"

    task: Mapped[str] = mapped_column(primary_key=True)
    round: Mapped[int] = mapped_column(primary_key=True)  # after which the candidate was frozen
    wins: Mapped[int]
    losses: Mapped[int]
    guard_change: Mapped[float]  # in top-3 accuracy, from the first release
    refused: Mapped[str | None]  # the reason


class ReleaseRecord(TableBase):
    __tablename__ = "releases"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    time: Mapped[float]
    origin: Mapped[str]  # where it came from, in words
    manifest: Mapped[str]  # its hash
    base: Mapped[str]  # the manifest of the first or imported release that it descends from


class MeetingRecord(TableBase):
    """What happened from the start of one meeting to the start of the next, in totals only."""

    __tablename__ = "meetings"

    start: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)  # a date
    came: Mapped[int] = mapped_column(default=0)  # different devices
    most: Mapped[int] = mapped_column(default=0)  # the most at one time that could train one task
    short_of_text: Mapped[int] = mapped_column(default=0)
    outdated: Mapped[int] = mapped_column(default=0)
    rounds: Mapped[int] = mapped_column(default=0)  # that gave a sum
    failed: Mapped[int] = mapped_column(default=0)  # rounds that were abandoned


class BallotRecord(TableBase):
    """One search for new words, with the pooled sums of its rounds. It does not say who voted."""

    __tablename__ = "ballots"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    id: Mapped[str]  # by which devices know the ballot
    prefixes: Mapped[str]  # their lengths, as JSON
    opened: Mapped[float]
    first_sum: Mapped[float | None] = mapped_column(default=None)  # its time
    closed: Mapped[float | None] = mapped_column(default=None)
    counts: Mapped[str] = mapped_column(default="")  # compressed; deleted when the ballot closes
    answers: Mapped[int] = mapped_column(default=0)  # in the counts, the blank ones included
    voters: Mapped[int] = mapped_column(default=0)  # the answers that were not blank


class FoundWord(TableBase):
    """A word that a ballot has found. It is accepted if the latest release lists it."""

    __tablename__ = "found_words"

    word: Mapped[str] = mapped_column(primary_key=True)
    typists: Mapped[int]  # an estimate, from the last ballot that found the word
    voters: Mapped[int]  # in that ballot
    rejected: Mapped[bool] = mapped_column(default=False)
