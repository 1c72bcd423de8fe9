"""The attendance of meetings, and the mark on an account that spoils sums."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, false

revision = "0003"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("accounts", Column("left_out", Boolean, nullable=False, server_default=false()))
    totals = "came", "most", "short_of_text", "outdated", "rounds", "failed"
    op.create_table(
        "meetings",
        Column("start", BigInteger, primary_key=True, autoincrement=False),
        *(Column(name, Integer, nullable=False) for name in totals),
    )
