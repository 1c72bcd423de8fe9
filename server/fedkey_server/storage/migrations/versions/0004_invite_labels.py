"""The labels of invites, and the number of predictions behind the gate's wins and losses."""

from alembic import op
from sqlalchemy import Column, Integer, String

revision = "0004"
down_revision = "0002"


def upgrade() -> None:
    for table in ("invites", "accounts"):
        op.add_column(table, Column("label", String, nullable=False, server_default=""))
    op.add_column("accounts", Column("invite_id", String))
    op.add_column("rounds", Column("compared", Integer))
