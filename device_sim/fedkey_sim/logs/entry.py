"""One typed message."""

from datetime import datetime
from typing import NamedTuple


class Entry(NamedTuple):
    user: str
    time: datetime | None
    text: str
