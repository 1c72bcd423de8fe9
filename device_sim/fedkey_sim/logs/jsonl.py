"""A log as JSON Lines: `user`, `time` and `text`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from fedkey_models.errors import InputError
from fedkey_models.jsonl import read_rows
from fedkey_sim.logs.entry import Entry

_TIME: TypeAdapter[datetime | None] = TypeAdapter(datetime | None)


def read_jsonl(path: Path) -> Iterator[Entry]:
    for place, row in read_rows(path):
        if not row:
            continue
        user, text = row.get("user"), row.get("text")
        if type(user) not in (str, int) or not str(user).strip():
            raise InputError(f'{place}: "user" is missing, or is not a name or a number.')
        if type(text) not in (str, int):
            raise InputError(f'{place}: "text" is missing, or is not a string.')
        try:
            time = _TIME.validate_python(row.get("time") or None)
        except ValidationError:
            raise InputError(
                f'{place}: "time" must be ISO 8601, such as 2024-03-31T18:05:00, or Unix time.'
            ) from None
        yield Entry(_whole(str(user).strip()), time, _whole(str(text)))


def _whole(text: str) -> str:
    """JSON can spell half of an emoji, as when an export cuts a message short."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
