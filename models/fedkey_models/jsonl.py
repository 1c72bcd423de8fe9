"""Rows of a JSON Lines file, with errors that give the place and never the text."""

import json
import lzma
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import IO, Any

from fedkey_models.errors import InputError

MAX_LINE = 1 << 20  # characters


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """The place and text of each line that is not blank. A `.xz` file is unpacked."""
    try:
        with _open(path) as file:
            for number in count(1):
                line = file.readline(MAX_LINE + 1)
                if not line:
                    return
                place = f"{path}, line {number}"
                if len(line) > MAX_LINE:
                    raise InputError(f"{place}: longer than the limit of {MAX_LINE:,} characters.")
                if line.strip():
                    yield place, line
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except (lzma.LZMAError, EOFError):
        raise InputError(f"{path}: not a whole xz archive.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def _open(path: Path) -> IO[str]:
    if path.suffix == ".xz":
        return lzma.open(path, "rt", encoding="utf-8-sig")
    return path.open(encoding="utf-8-sig")


def read_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The place and object of each line. Keys are trimmed and in lower case."""
    for place, line in read_lines(path):
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{place}, column {error.colno}: not JSON ({error.msg}). "
                "Each line must be one JSON object."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(f"{place}: nested too deeply, or a number is too long.") from None
        if not isinstance(row, dict):
            raise InputError(f"{place}: each line must be one JSON object.")
        yield place, {key.strip().lower(): value for key, value in row.items()}
