"""WhatsApp's exported chats: `[stamp] name: text` on iOS, `stamp - name: text` on Android."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from fedkey_common.errors import InputError
from fedkey_common.jsonl import MAX_LINE, TOO_LONG
from fedkey_sim.logs.apps.whatsapp_text import LTR, RTL, is_notice, typed_on_android, typed_on_ios
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.dates.days import Dates
from fedkey_sim.logs.dates.stamps import DIRECTION_MARKS, read_clock, split_stamp, without_marks
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.sources import LogSource

_IOS = re.compile(rf"[{DIRECTION_MARKS}]{{0,4}}\[([^\]]{{9,60}})\] ")
_ANDROID = re.compile(r"([^\[\]]{9,60}?)\s[-–]\s")
_AUTHOR = re.compile(r"(.{1,200}?)[\xa0\u202f]?:(?:\s|$)")


class FirstLine(NamedTuple):
    """The first line of a message or a notice."""

    date: str
    clock: timedelta | None
    layout: object  # how the time stamp is punctuated; a chat's stamps all have the same layout
    author: str | None
    text: str
    marked: bool  # whether a direction mark opens the line, which is how iOS marks an attachment


def _start(line: str, style: re.Pattern[str]) -> FirstLine | None:
    if not (stamp := style.match(line)) or not (parts := split_stamp(stamp[1])):
        return None
    if not (clock := read_clock(parts[1])):
        return None
    author = _AUTHOR.match(line, stamp.end())
    text = line[(author or stamp).end() :]
    name = _name(author[1]) if author and not is_notice(author[1], text) else None
    return FirstLine(parts[0], *clock, name, text, line[0] in DIRECTION_MARKS)


@lru_cache(maxsize=4096)
def _name(author: str) -> str:
    """Return the author's name, without the tilde that iOS gives people who are not contacts."""
    return " ".join(without_marks(author).removeprefix("~").split())


def _first_start(line: str) -> FirstLine | None:
    return _start(line, _IOS) or _start(line, _ANDROID)


def begins_chat(lines: list[str]) -> bool:
    start = _first_start(next(filter(str.strip, lines), ""))
    return start is not None and (start.clock is not None or bool(start.author))


def holds_chat(lines: list[str]) -> bool:
    """Return whether a chat starts further down, as after a title or a message that was cut."""
    starts = filter(None, map(_first_start, lines))
    return sum(bool(start.author) and start.clock is not None for start in starts) >= 2


class _Chat:
    def __init__(self, source: LogSource) -> None:
        self._source = source
        starts = ((line, _first_start(line)) for _, line in source.lines())
        line, first = next((line, start) for line, start in starts if start)
        self._layout = first.layout
        self.style = _IOS if _start(line, _IOS) else _ANDROID
        # iOS puts a direction mark before text that WhatsApp wrote. The language decides which.
        self.mark = RTL if RTL in line.removesuffix(first.text) + first.text[:1] else LTR

    def lines(self) -> Iterator[tuple[int, str, FirstLine | None]]:
        """Yield each line's number, its text, and its parts if it is the first line of a message.

        A line that only looks like a first line, as in a typed timetable, continues the message.
        """
        for number, line in self._source.lines():
            start = _start(line, self.style)
            if start and start.layout != self._layout and (start.clock is None or not start.author):
                start = None
            yield number, line, start

    def dates(self) -> Iterator[tuple[int, str]]:
        return ((n, start.date) for n, _, start in self.lines() if start and start.author)

    def messages(self) -> Iterator[tuple[int, FirstLine | None, str]]:
        first, current, lines, size = 1, None, [""], 0
        for number, line, start in self.lines():
            if start:
                yield first, current, "".join(lines)
                first, current, lines, size = number, start, [start.text], len(line)
            elif (size := size + len(line)) > MAX_LINE:
                raise InputError(f"{self._source.name}, line {first}: the message is {TOO_LONG}.")
            else:
                lines.append(line)
        yield first, current, "".join(lines)


def read(source: LogSource, context: Context) -> Iterator[Found]:
    chat = _Chat(source)
    dates = Dates(source.name, chat.dates, context.reading.date_order, in_time_order=True)
    for line, start, text in chat.messages():
        if not start:
            yield from (Skip.HEADING for title in text.split("\n") if title.strip())
        elif not start.author:
            yield Skip.NOTICE
        elif start.clock is None:
            raise InputError(
                f"{source.name}, line {line}: the time of day cannot be read. "
                "Set the phone to the 24-hour clock, and export the chat again."
            )
        else:
            if chat.style is _IOS:
                typed = typed_on_ios(text.strip(), chat.mark, start.marked)
            else:
                typed = typed_on_android(text.strip())
            if isinstance(typed, Skip):
                yield typed
            else:
                yield Entry(start.author, dates.read(start.date, line) + start.clock, typed)
