"""The ballots for new words, and the words that they have found."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, String

revision = "0005"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "ballots",
        Column("number", Integer, primary_key=True, autoincrement=False),
        *(Column(name, String, nullable=False) for name in ("id", "prefixes", "counts")),
        Column("opened", Double, nullable=False),
        *(Column(name, Double) for name in ("first_sum", "closed")),
        *(Column(name, Integer, nullable=False) for name in ("answers", "voters")),
    )
    op.create_table(
        "found_words",
        Column("word", String, primary_key=True),
        *(Column(name, Integer, nullable=False) for name in ("typists", "voters")),
        Column("rejected", Boolean, nullable=False),
    )
