"""The table of attendance. It holds totals, and nothing about any one person."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from fedkey_server.storage.tables import TableBase


class MeetingRecord(TableBase):
    """What happened from the start of one meeting to the start of the next."""

    __tablename__ = "meetings"

    start: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)  # a date
    came: Mapped[int] = mapped_column(default=0)  # different devices
    most: Mapped[int] = mapped_column(default=0)  # the most at one time that could train one task
    short_of_text: Mapped[int] = mapped_column(default=0)
    outdated: Mapped[int] = mapped_column(default=0)
    rounds: Mapped[int] = mapped_column(default=0)  # that gave a sum
    failed: Mapped[int] = mapped_column(default=0)  # rounds that were abandoned
