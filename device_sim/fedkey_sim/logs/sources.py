"""Reads one file of a log as text, whether it is on disk or inside an archive."""

import codecs
import io
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO

from fedkey_common.errors import InputError
from fedkey_common.jsonl import MAX_LINE, numbered_lines

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class LogSource:
    """A file that can be opened any number of times."""

    name: str  # its path, which may lead through archives
    open: Opener  # each call gives a stream of its own, as some readers make two passes
    encoding: str
    named: bool  # whether the user named it, or it was only found in a folder or an archive

    @property
    def _unpacked(self) -> PurePath:
        path = PurePath(os.fsencode(self.name).decode(errors="replace"))
        return path.with_suffix("") if path.suffix.lower() in (".gz", ".xz") else path

    @property
    def stem(self) -> str:
        return self._unpacked.stem

    @property
    def suffix(self) -> str:
        return self._unpacked.suffix.lower()

    def start(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    @contextmanager
    def text(self, errors: str = "strict") -> Iterator[IO[str]]:
        try:
            with self.open() as file, io.TextIOWrapper(file, self.encoding, errors) as text:
                yield text
        except UnicodeError as error:
            found = isinstance(error, UnicodeDecodeError) and errors == "strict"
            raise self.undecodable(self._first_bad_line() if found else 1) from None

    def lines(self) -> Iterator[tuple[int, str]]:
        with self.text() as file:
            yield from numbered_lines(file, self.name)

    def head(self, size: int) -> str:
        """Return the first characters, with a replacement for any that cannot be decoded."""
        with self.text("replace") as file:
            return file.read(size)

    def undecodable(self, line: int) -> InputError:
        return InputError(
            f"{self.name}, line {line}: not {self.encoding.removesuffix('-sig').upper()} text. "
            "Save it as UTF-8, or name its encoding: --encoding cp1252 for a western Windows "
            'program, --encoding utf-16 for "Unicode text".'
        )

    def _first_bad_line(self) -> int:
        number = 1
        with self.text("replace") as file:
            while chunk := file.read(MAX_LINE):
                before, bad, _ = chunk.partition("\ufffd")
                number += before.count("\n")
                if bad:
                    break
        return number


def codec_for(encoding: str) -> str:
    """Return the codec for an encoding. The one for UTF-8 skips a byte order mark."""
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name
