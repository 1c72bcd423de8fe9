"""Accounts, progress, rounds, decisions and releases."""

from typing import Any

from alembic import op
from sqlalchemy import Column, Double, Integer, String
from sqlalchemy.types import Boolean

revision = "0001"
down_revision = None


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def upgrade() -> None:
    op.create_table(
        "service",
        Column("key", String, primary_key=True),
        *_optional(String, "url", "metrics_token"),
        *_required(Boolean, "pinned"),
    )
    op.create_table(
        "invites",
        Column("hash", String, primary_key=True),
        *_required(Double, "expires"),
        *_optional(String, "resets"),
    )
    op.create_table(
        "accounts",
        Column("name", String, primary_key=True),
        Column("invite", String, unique=True),
        Column("token", String, unique=True),
        *_required(String, "role", "password", "recovery"),
        *_optional(String, "secret"),
        *_required(Integer, "last_code", "sums"),
        *_required(Double, "created"),
        *_optional(Double, "logged_in"),
    )
    op.create_table(
        "progress",
        Column("task", String, primary_key=True),
        *_required(String, "master", "training", "stamp"),
        *_optional(String, "candidate"),
        *_required(Integer, "round", "unjudged", "refusals", "sums"),
        *_required(Integer, "candidate_round", "scored_rounds", "wins", "losses"),
        *_required(Boolean, "paused"),
    )
    op.create_table(
        "rounds",
        Column("task", String, primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("release", Integer, nullable=False, index=True),
        *_required(Double, "time"),
        *_required(Integer, "selected", "advertised", "shared", "submitted", "revealed"),
        *_required(Integer, "scored", "hits", "shown", "picked"),
        *_optional(String, "abandoned"),
    )
    op.create_table(
        "decisions",
        Column("task", String, primary_key=True),
        Column("round", Integer, primary_key=True),
        *_required(Integer, "wins", "losses"),
        *_required(Double, "guard_change"),
        *_optional(String, "refused"),
    )
    op.create_table(
        "releases",
        Column("number", Integer, primary_key=True, autoincrement=False),
        *_required(Double, "time"),
        *_required(String, "origin", "manifest", "base"),
    )
