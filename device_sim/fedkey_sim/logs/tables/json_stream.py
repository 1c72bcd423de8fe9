"""Reads the messages in a JSON document of any size, one at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from fedkey_common.errors import InputError
from fedkey_common.jsonl import MAX_DEPTH, MAX_LINE, TOO_DEEP, TOO_LONG, is_too_deep

LISTS = {"messages", "data", "rows", "records", "items"}
CHAT_KEYS = {"id", "type"}
_SPACE = re.compile(r"[ \t\n]*")
_DECODER = json.JSONDecoder()

Item = tuple[int, Any, dict[str, Any]]  # a line number, a message, and the chat that it is in


class JsonStream:
    """Walks the outer structure, and leaves each message to the standard decoder."""

    def __init__(self, file: IO[str], name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at, self._ended = "", 0, False
        self._lines, self._counted = 1, 0

    def items(self) -> Iterator[Item]:
        """Yield the items of an outermost list, a top-level list in `LISTS`, or any "messages"."""
        while self._peek():
            yield from self._walk(True, {}, 0)

    def _walk(self, wanted: bool, chat: dict[str, Any], depth: int) -> Iterator[Item]:
        opening = self._peek()
        if opening not in ("[", "{"):
            self._value()
        elif depth >= MAX_DEPTH:
            raise self._error(TOO_DEEP)
        elif opening == "[":
            for _ in self._members("]"):
                if wanted:
                    yield self._line(), self._value(), chat
                else:
                    yield from self._walk(False, chat, depth + 1)
        else:
            chat = {}
            for _ in self._members("}"):
                if self._peek() != '"':
                    raise self._error("not JSON (Expecting a name in double quotes)")
                key = self._value().lower()
                self._take(":")
                if key in CHAT_KEYS:
                    chat[key] = self._value()
                else:
                    listed = key in LISTS and (depth == 0 or key == "messages")
                    yield from self._walk(listed, chat, depth + 1)

    def _members(self, closing: str) -> Iterator[None]:
        self._at += 1
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._take(",")
        self._at += 1

    def _take(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            raise self._error(f"not JSON (Expecting {mark!r})" if found else "cut short")
        self._at += 1

    def _peek(self) -> str:
        """Return the next character, with enough text buffered after it for the longest value."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._ended or len(self._text) - self._at > MAX_LINE + 16:
                return self._text[self._at : self._at + 1]
            self._line()
            more = self._file.read(2 * MAX_LINE)
            self._text, self._ended = self._text[self._at :] + more, not more
            self._at = self._counted = 0

    def _value(self) -> Any:
        self._peek()
        start = self._at
        try:
            value, end = _DECODER.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            reached = len(self._text) if error.msg.startswith("Unterminated") else error.pos
            if reached - start > MAX_LINE:
                raise self._error(f"a value is {TOO_LONG}") from None
            self._at = error.pos
            cut = reached >= len(self._text)
            raise self._error("cut short" if cut else f"not JSON ({error.msg})") from None
        except RecursionError:
            raise self._error(TOO_DEEP) from None
        except ValueError:
            raise self._error("a number is too long") from None
        if end - start > MAX_LINE:
            raise self._error(f"a value is {TOO_LONG}")
        if is_too_deep(value, self._text[start:end]):
            raise self._error(TOO_DEEP)
        self._at = end
        return value

    def _line(self) -> int:
        self._lines += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._lines

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self._name}, line {self._line()}: {cause}.")
