"""Reading the list of people to invite: plain lines, or a table that a spreadsheet has saved.

A list is a table if one of its first rows has a heading such as "name" or "email". Whatever
stands above that row is a title. In any other list, each row is one person's label.
"""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from fedkey_common.errors import InputError

MAX_BYTES, MAX_PEOPLE, MAX_LABEL = 20_000_000, 100_000, 200
TITLE_ROWS = 20  # the header is among this many rows that are not empty
SEPARATORS = ",;\t|"
# The headings of the columns that a label is taken from, best first. The parts of one entry are
# joined, and each part lists its spellings, without case, spaces or punctuation.
HEADINGS = [
    ["label labels"],
    ["fullname displayname"],
    ["firstname givenname forename first name", "lastname familyname surname last"],
    ["name names person people participant participants invitee invitees member members"],
    ["firstname givenname forename first"],
    ["lastname familyname surname last"],
    ["email emails emailaddress emailaddresses mail"],
    ["username user nickname"],
    ["phone phonenumber mobile"],
]
_KNOWN = {spelling for entry in HEADINGS for part in entry for spelling in part.split()}
# An empty line, a comment, Excel's note of the separator, or the fence around pasted text.
_NOT_A_PERSON = re.compile(r"$|# |sep=.?$|```")
# Control characters and direction overrides could disguise a label in a terminal or on paper.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\u200b]")


@dataclass(frozen=True)
class People:
    """Whom to invite. A table's other columns are copied to the CSV, and are never stored."""

    labels: list[str]
    headings: list[str] = field(default_factory=list)
    details: list[list[str]] = field(default_factory=list)  # for each person, under the headings
    remarks: list[str] = field(default_factory=list)  # how the list was read, for the operator

    @classmethod
    def labelled(cls, labels: Sequence[str]) -> Self:
        return cls([_checked(_tidy(label), "--label") for label in labels])


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_people(path: Path, column: str | None = None, encoding: str = "utf-8") -> People:
    text = _read_text(path, encoding)
    headings = {_plain(column)} if column else _KNOWN
    try:
        # The separator is the one that reveals the most headings in a row.
        separator = max(SEPARATORS, key=lambda tried: _header(text, tried, headings)[0])
        (found, _, width), line = _header(text, separator, headings)
        if found and width > 1:
            rows = [row for row in _rows(text, separator) if row.line >= line]
            people = _table(path, rows, column)
        elif found or not column:
            people = _lines(path, text, line)
        else:
            raise InputError(f"{path}: none of its first rows has the heading {column!r}.")
    except csv.Error as error:
        raise InputError(f"{path}: not a whole CSV: {error}. Check its quotation marks.") from None
    if not 0 < len(people.labels) <= MAX_PEOPLE:
        raise InputError(
            f"{path}: lists {len(people.labels):,} people. A list has from 1 to {MAX_PEOPLE:,}."
        )
    first, last = people.labels[0], people.labels[-1]
    people.remarks.append(f"People in the list: {len(people.labels):,}, {first!r} to {last!r}.")
    if repeated := [label for label, times in Counter(people.labels).items() if times > 1]:
        people.remarks.append(
            f"Labels that are listed more than once: {len(repeated):,}, such as {repeated[0]!r}. "
            "Each row gets its own invite."
        )
    return people


def _read_text(path: Path, encoding: str) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: past the limit of {MAX_BYTES:,} bytes.")
    unreadable = InputError(
        f'{path}: not {encoding} text. Save it as "CSV UTF-8", or name its encoding: '
        '--encoding cp1252 for a Windows CSV, --encoding utf-16 for "Unicode text".'
    )
    try:
        text = data.decode(codecs.lookup(encoding).name)
    except LookupError:
        raise InputError(f"--encoding: there is no text encoding {encoding!r}.") from None
    except UnicodeError:
        raise unreadable from None
    if "\0" in text:
        raise unreadable
    return text.removeprefix("\ufeff")


def _rows(text: str, separator: str, strict: bool = True, most: int | None = None) -> list[_Row]:
    """Return the rows that may be a title, a header or a person."""
    # A space after a closing quotation mark is harmless, but the strict reader would refuse it.
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text, newline=None))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    rows: list[_Row] = []
    for read in reader:
        cells = [_tidy(cell) for cell in read]
        while cells and not cells[-1]:
            cells.pop()
        if not _NOT_A_PERSON.match("".join(cells)):
            rows.append(_Row(reader.line_num, cells))
        if len(rows) == most:
            break
    return rows


def _header(text: str, separator: str, headings: set[str]) -> tuple[tuple[int, int, int], int]:
    """Return the likeliest header's score, and its line, which is 0 if there is no header.

    The score is its number of known headings, whether it has several cells, and how many.
    """
    rows = _rows(text, separator, strict=False, most=TITLE_ROWS)
    # A word that recurs in different rows, such as "member" as a role, is a value.
    wide = {tuple(map(_plain, row.cells)) for row in rows if len(row.cells) > 1}
    headings = {word for word in headings if sum(word in cells for cells in wide) < 2}
    best, line = (0, 0, 0), 0
    for row in rows:
        known = len(headings.intersection(map(_plain, row.cells)))
        width = sum(map(bool, row.cells))
        if known and (known, width > 1) > best[:2]:
            best, line = (known, width > 1, width), row.line
    return best, line


def _table(path: Path, rows: list[_Row], column: str | None) -> People:
    header, *body = rows
    names = [_plain(cell) for cell in header.cells]
    sources = [[names.index(_plain(column))]] if column else _label_columns(names)
    used = sources[0]
    others = [place for place, name in enumerate(names) if name and [place] != used]
    people = People([], [header.cells[place] for place in others])
    for line, cells in body:
        if [_plain(cell) for cell in cells] == names:
            continue  # lists that were joined repeat their header
        if len(cells) > len(names):
            raise InputError(
                f"{path}, line {line}: has {len(cells)} cells, but the header has {len(names)}. "
                "Put a cell that holds the separator in quotation marks."
            )
        cells += [""] * (len(names) - len(cells))
        choices = (" ".join(cells[place] for place in places).strip() for places in sources)
        if not (label := next(filter(None, choices), "")):
            raise InputError(
                f"{path}, line {line}: has nothing under {header.cells[used[0]]!r}. "
                "Fill it in, delete the row, or choose another --column."
            )
        people.labels.append(_checked(label, f"{path}, line {line}"))
        people.details.append([cells[place] for place in others])
    taken = " and ".join(repr(header.cells[place]) for place in used)
    people.remarks.append(f"The labels are from {taken}, below line {header.line}.")
    return people


def _label_columns(names: list[str]) -> list[list[int]]:
    """Return the places of the columns that a label can be made from, best first."""

    def place_of(part: str) -> list[int]:
        return [names.index(spelling) for spelling in part.split() if spelling in names][:1]

    found = [[place for part in entry for place in place_of(part)] for entry in HEADINGS]
    return [
        places for places, entry in zip(found, HEADINGS, strict=True) if len(places) == len(entry)
    ]


def _lines(path: Path, text: str, header_line: int) -> People:
    """Read a list in which each row is a label, such as `Lee, Ann`, whatever separates it."""
    separator = max(SEPARATORS, key=text.count)
    try:
        rows = _rows(text, separator)
    except csv.Error:  # the quotation marks belong to the names
        lines = enumerate(map(_tidy, io.StringIO(text, newline=None)), 1)
        rows = [_Row(number, [line]) for number, line in lines if not _NOT_A_PERSON.match(line)]
    header = next((row.cells for row in rows if row.line == header_line), None)
    people = People([])
    if header:
        people.remarks.append(f"The labels are from {header[0]!r}, below line {header_line}.")
    for line, cells in rows:
        if line <= header_line or cells == header:
            continue
        label = ", ".join(filter(None, cells))
        if len(rows) == 1 + bool(header) and len(re.split("[,;]", label)) > 2:
            raise InputError(
                f"{path}, line {line}: seems to list several people. Put each on a line of "
                "their own, or pass one person as --label."
            )
        people.labels.append(_checked(label, f"{path}, line {line}"))
    return people


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _tidy(cell: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", cell)).split())


def _checked(label: str, place: str) -> str:
    if len(label) > MAX_LABEL:
        raise InputError(f"{place}: a label may have at most {MAX_LABEL} characters.")
    return label
