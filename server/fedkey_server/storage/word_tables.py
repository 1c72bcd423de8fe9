"""The tables of the search for new words. Nothing in them says who has voted."""

from sqlalchemy.orm import Mapped, mapped_column

from fedkey_server.storage.tables import TableBase


class BallotRecord(TableBase):
    """One search for new words, with the pooled sums of its rounds."""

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
