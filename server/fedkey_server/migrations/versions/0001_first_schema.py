"""Accounts, progress, rounds, decisions and releases."""

from typing import Any

from alembic import op
from sqlalchemy import Column, Double, ForeignKey, Integer, String
from sqlalchemy.types import Boolean

revision = "0001"
down_revision = None


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "invites",
        Column("hash", String, primary_key=True),
        *_required(Double, "expires"),
        *_required(Boolean, "spent"),
    )
    op.create_table(
        "accounts",
        Column("name", String, primary_key=True),
        Column("invite", String, ForeignKey("invites.hash"), nullable=False, unique=True),
        *_required(String, "password", "secret"),
        *_required(Integer, "last_code"),
        Column("token", String, unique=True),
    )
    op.create_table(
        "progress",
        Column("task", String, primary_key=True),
        *_required(String, "master", "training"),
        Column("candidate", String),
        *_required(Integer, "round", "unjudged", "refusals"),
        *_required(Integer, "candidate_round", "scored_rounds", "wins", "losses"),
    )
    op.create_table(
        "rounds",
        Column("task", String, primary_key=True),
        Column("number", Integer, primary_key=True),
        *_required(Integer, "advertised", "shared", "submitted", "revealed"),
        Column("abandoned", String),
    )
    op.create_table(
        "decisions",
        Column("task", String, primary_key=True),
        Column("round", Integer, primary_key=True),
        *_required(Integer, "wins", "losses"),
        *_required(Double, "guard_change"),
        Column("refused", String),
    )
    op.create_table(
        "releases",
        Column("number", Integer, primary_key=True),
        *_required(Double, "time"),
        *_required(String, "manifest"),
    )
