"""What a reader yields: a typed message, or the reason for leaving something out."""

from datetime import datetime
from enum import Enum
from typing import NamedTuple


class Entry(NamedTuple):
    """One typed message. Its time is None if the log gives none."""

    user: str
    time: datetime | None
    text: str


class Skip(Enum):
    """A reason for leaving something out. The value is its wording in the summary."""

    NOTICE = "notices and calls"
    MEDIA = "media and other attachments without text"
    PLACEHOLDER = "notices and placeholders that carry an author"
    DELETED = "deleted messages"
    FORWARDED = "forwarded messages"
    BOT = "messages of bots"
    REACTION = "reactions"
    NOT_SENT = "messages that the phone's owner did not send"
    NO_TEXT = "rows without text"
    NO_USER = "rows without a user"
    HEADING = "title and heading lines"
    OTHER_USER = "messages of other people than --user"


Found = Entry | Skip
