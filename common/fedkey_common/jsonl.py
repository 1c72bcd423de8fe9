"""Reading a file's lines and JSON Lines rows. Errors name the line and never quote its text."""

import gzip
import json
import lzma
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from fedkey_common.errors import InputError

MAX_LINE = 1 << 20  # characters
MAX_DEPTH = 100  # levels of nesting in JSON or XML
TOO_LONG = f"longer than the limit of {MAX_LINE:,} characters"
TOO_DEEP = f"nested too deeply: the limit is {MAX_DEPTH} levels"
DAMAGED = (EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile)  # raised by a damaged archive


def numbered_lines(file: IO[str], name: object) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. Refuse an overlong line before it is read in full."""
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise InputError(f"{name}, line {number}: {TOO_LONG}.")
        yield number, line


def read_lines(path: Path, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line that is not blank. Unpack a `.xz` or `.gz` file."""
    try:
        with _open(path, errors) as file:
            yield from ((n, line) for n, line in numbered_lines(file, path) if line.strip())
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except DAMAGED:
        raise InputError(f"{path}: not a whole {path.suffix[1:]} archive.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def _open(path: Path, errors: str) -> IO[str]:
    if path.suffix.lower() == ".xz":
        return lzma.open(path, "rt", encoding="utf-8-sig", errors=errors)
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", errors=errors)
    return path.open(encoding="utf-8-sig", errors=errors)


def parse_row(line: str, name: object, number: int) -> dict[str, Any]:
    """Return the JSON object on a line. The file's `name` and the line's `number` go in errors."""
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {number}, column {error.pos + 1}: not JSON ({error.msg}). "
            "Each line must be one JSON object."
        ) from None
    except RecursionError:
        raise InputError(f"{name}, line {number}: {TOO_DEEP}.") from None
    except ValueError:
        raise InputError(f"{name}, line {number}: a number is too long.") from None
    if not isinstance(row, dict):
        raise InputError(f"{name}, line {number}: each line must be one JSON object.")
    if is_too_deep(row, line):
        raise InputError(f"{name}, line {number}: {TOO_DEEP}.")
    return row


def is_too_deep(value: Any, spelling: str) -> bool:
    """Return whether a value, parsed from the JSON text `spelling`, is nested past MAX_DEPTH."""
    if len(spelling) <= 2 * MAX_DEPTH or spelling.count("[") + spelling.count("{") <= MAX_DEPTH:
        return False
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list))
        level = [item for items in inner for item in items]
    return any(type(item) in (dict, list) for item in level)
