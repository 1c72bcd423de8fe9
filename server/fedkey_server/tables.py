"""The database's tables. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, mapped_column


class Table(MappedAsDataclass, DeclarativeBase, kw_only=True):
    pass


class Invite(Table):
    __tablename__ = "invites"

    hash: Mapped[str] = mapped_column(primary_key=True)
    expires: Mapped[float]
    spent: Mapped[bool] = mapped_column(default=False)


class Account(Table):
    __tablename__ = "accounts"

    name: Mapped[str] = mapped_column(primary_key=True)
    invite: Mapped[str] = mapped_column(ForeignKey("invites.hash"), unique=True)
    password: Mapped[str]  # Argon2id
    secret: Mapped[str]  # for TOTP, encrypted
    last_code: Mapped[int] = mapped_column(default=0)  # its time step; 0 until activated
    token: Mapped[str | None] = mapped_column(unique=True, default=None)  # SHA-256


class Progress(Table):
    """Where a task stands. Models are named by their hash in the file store."""

    __tablename__ = "progress"

    task: Mapped[str] = mapped_column(primary_key=True)
    master: Mapped[str]
    training: Mapped[str]  # the master weights, in int8
    round: Mapped[int] = mapped_column(default=0)
    unjudged: Mapped[int] = mapped_column(default=0)  # training rounds since the last candidate
    refusals: Mapped[int] = mapped_column(default=0)  # in a row
    candidate: Mapped[str | None] = mapped_column(default=None)
    candidate_round: Mapped[int] = mapped_column(default=0)
    scored_rounds: Mapped[int] = mapped_column(default=0)
    wins: Mapped[int] = mapped_column(default=0)
    losses: Mapped[int] = mapped_column(default=0)


class RoundRecord(Table):
    """How many devices completed each step."""

    __tablename__ = "rounds"

    task: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    advertised: Mapped[int]
    shared: Mapped[int]
    submitted: Mapped[int]
    revealed: Mapped[int]
    abandoned: Mapped[str | None]  # the reason


class Decision(Table):
    __tablename__ = "decisions"

    task: Mapped[str] = mapped_column(primary_key=True)
    round: Mapped[int] = mapped_column(primary_key=True)  # after which the candidate was frozen
    wins: Mapped[int]
    losses: Mapped[int]
    guard_change: Mapped[float]  # in top-3 accuracy, from the first release
    refused: Mapped[str | None]  # the reason


class Release(Table):
    __tablename__ = "releases"

    number: Mapped[int] = mapped_column(primary_key=True, init=False)
    time: Mapped[float]
    manifest: Mapped[str]
