"""The XML of SMS Backup & Restore. Only what the phone's owner sent is their typing."""

import re
from collections.abc import Iterator
from typing import IO, NoReturn
from xml.parsers import expat

from fedkey_common.errors import InputError
from fedkey_common.jsonl import MAX_DEPTH, MAX_LINE, TOO_DEEP, TOO_LONG
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.dates.times import from_unix
from fedkey_sim.logs.entry import Entry, Found, Skip
from fedkey_sim.logs.sources import LogSource

SENT = "2"
CHUNK = 1 << 16
_REFERENCES = re.compile(r"(?:&#(?:\d{1,7}|x[0-9a-fA-F]{1,6});)+")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MEDIA = re.compile(r'(?<=\sdata=")[^"]+')
# How iPhones and Google Messages send a reaction as a text.
_REACTION = re.compile(
    r"(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned|Reacted \S+ to"
    r'|\u200a?\u200b\S+\u200b to) (?:[“"].*[”"]\u200a?|an image|a movie|an attachment)',
    re.DOTALL,
)


def read(source: LogSource, context: Context) -> Iterator[Found]:
    backup = _Backup(source.name, context.owner(source))
    with source.text() as file:
        for tags in _whole_tags(file):
            yield from backup.feed(tags)
    if not backup.closed:  # not an error: an interrupted backup is often the only copy
        context.summary.note(f"{source.name} is cut short. The whole messages in it were read.")


def _whole_tags(file: IO[str]) -> Iterator[str]:
    """Yield the text in pieces that end between tags, dropping most of its embedded media."""
    rest = ""
    while chunk := file.read(CHUNK):
        rest += chunk
        cut = len(rest) if len(rest) > MAX_LINE else max(0, rest.rfind("<"))
        yield rest[:cut]
        rest = rest[cut:]
        if rest.startswith("<part "):
            rest = _MEDIA.sub("", rest)
    yield rest


def _legal(references: re.Match[str]) -> str:
    """Return a run of character references in a form that XML allows.

    The app writes an emoji as two surrogates, and writes control characters. XML allows neither.
    """
    numbers = references[0][2:-1].split(";&#")
    codes = (int(n[1:], 16) if n[0] == "x" else int(n) for n in numbers)
    text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(f"&#{ord(character)};" for character in _NOT_IN_XML.sub(" ", text))


class _Backup:
    """A streaming parser: `feed` takes the next piece of XML and returns the messages in it."""

    def __init__(self, name: str, owner: str) -> None:
        self._name, self._owner = name, owner
        self._found: list[Found] = []
        self._mms: dict[str, str] = {}
        self._parts: list[str] = []
        self._depth = self._fed = 0
        self.closed = False
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.StartDoctypeDeclHandler = lambda *_: self._refuse(
            "a DOCTYPE, which can declare XML entities, is refused. A backup has none"
        )

    def feed(self, tags: str) -> list[Found]:
        tags = _REFERENCES.sub(_legal, _NOT_IN_XML.sub(" ", tags))
        try:
            self._parser.Parse(tags)
        except expat.ExpatError as error:
            self._refuse(f"not XML ({expat.ErrorString(error.code)})")
        if self._fed > MAX_LINE:
            self._refuse(f"an element is {TOO_LONG}")
        self._fed += len(tags)
        found, self._found = self._found, []
        return found

    def _start(self, tag: str, fields: dict[str, str]) -> None:
        self._depth, self._fed = self._depth + 1, 0
        if self._depth > MAX_DEPTH:
            self._refuse(TOO_DEEP)
        if tag == "sms":
            self._add(fields, "type", fields.get("body", ""))
        elif tag == "mms":
            self._mms, self._parts = fields, []
        elif tag == "part" and fields.get("ct") == "text/plain":
            self._parts += [] if fields.get("text", "null") == "null" else [fields["text"]]

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self.closed = not self._depth
        if tag == "mms":
            self._add(self._mms, "msg_box", "\n".join(self._parts))

    def _add(self, fields: dict[str, str], box: str, text: str) -> None:
        if box not in fields:
            self._refuse(f'a message has no "{box}", which tells whether it was sent')
        if fields[box] != SENT:
            self._found.append(Skip.NOT_SENT)
        elif not text or _REACTION.fullmatch(text):
            self._found.append(Skip.REACTION if text else Skip.MEDIA)
        else:
            try:
                self._found.append(Entry(self._owner, from_unix(fields["date"]), text))
            except (KeyError, ValueError, OverflowError):
                self._refuse('"date" is missing, or is not Unix time')

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self._name}, line {self._parser.CurrentLineNumber}: {cause}.") from None
