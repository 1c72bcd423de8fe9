"""What differential privacy has spent, by account and in all."""

from alembic import op
from sqlalchemy import Column, Double, Integer

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("accounts", Column("spent", Double, nullable=False, server_default="0"))
    for name, kind in ("spent", Double), ("budget", Double), ("bare_sums", Integer):
        op.add_column("service", Column(name, kind, nullable=False, server_default="0"))
    op.execute("UPDATE service SET bare_sums = (SELECT COALESCE(SUM(sums), 0) FROM progress)")
