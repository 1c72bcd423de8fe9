"""Discord's own data package: one person's messages, in a CSV or JSON file for each channel.

The files lie at `PACKAGE/Messages/c123/messages.json`. The name of the middle folder depends on
the account's language and on the package's age, and older channels have no `c`.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from fedkey_sim.logs.apps.discord import as_shown
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.sources import LogSource
from fedkey_sim.reading import Reading

NAME = "Discord's data package"
_COLUMNS = {"id", "timestamp", "contents", "attachments"}
_CHANNEL = re.compile(r"c?\d+/messages\.(?:json|csv)")


def has_columns(names: Iterable[str]) -> bool:
    return {name.lower() for name in names} == _COLUMNS


def path_of(source: LogSource) -> PurePath:
    return PurePath(os.path.abspath(source.name))


def messages_folder(source: LogSource) -> PurePath | None:
    """Return the folder of all the channels, if the file lies where a channel's messages do."""
    path = path_of(source)
    return path.parent.parent if _CHANNEL.fullmatch("/".join(path.parts[-2:])) else None


def read(
    read_rows: Callable[[LogSource, Context], Iterator[Found]], source: LogSource, context: Context
) -> Iterator[Found]:
    """Read a channel with the reader of its table or JSON. The user is named after the package."""
    if folder := messages_folder(source):
        user = context.names["files"].of(str(folder), folder.parent.stem)
    else:
        user = context.owner(source)
    # A separate context keeps that reader's user name and its notes on columns out of the summary.
    for found in read_rows(source, Context(Reading(date_order=context.reading.date_order))):
        if isinstance(found, Entry):
            yield Entry(user, found.time, as_shown(found.text, {}))
        else:
            yield Skip.MEDIA if found is Skip.NO_TEXT else found
