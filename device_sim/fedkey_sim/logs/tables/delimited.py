"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from fedkey_common.errors import InputError
from fedkey_common.jsonl import MAX_LINE, TOO_LONG
from fedkey_sim.logs.context import Context
from fedkey_sim.logs.entry import Found, Skip
from fedkey_sim.logs.sources import LogSource
from fedkey_sim.logs.tables.columns import NamedRow, find_columns, read_rows
from fedkey_sim.reading import Reading

SEPARATORS = ",;\t|"
SUFFIXES = (".csv", ".tsv", ".tab")


@dataclass(frozen=True)
class DelimitedTable:
    """The separator and header that were found in a file, with a reader for its rows."""

    separator: str
    header_line: int  # 0 if there is no header, and the columns are named by their numbers
    names: tuple[str, ...]
    quoted: bool = True

    def read(self, source: LogSource, context: Context) -> Iterator[Found]:
        table = self
        if self.separator == "\t":
            # Spreadsheets quote a TSV's cells. In most programs' TSV, a quotation mark is text.
            try:
                for _ in self._cells(source):
                    pass
            except InputError:
                table = replace(self, quoted=False)
        return read_rows(source, partial(table._rows, source), context)

    def _rows(self, source: LogSource) -> Iterator[NamedRow | Skip]:
        width, header = len(self.names), list(self.names)
        for line, cells in self._cells(source):
            cells = list(map(str.strip, cells if width > 1 else [self.separator.join(cells)]))
            if line == self.header_line or not any(cells):
                continue
            if line < self.header_line or (cells == header and self.header_line):
                yield Skip.HEADING
            elif any(cells[width:]):
                raise InputError(
                    f"{source.name}, line {line}: {len(cells)} cells, but the table has {width} "
                    f"columns. Put a message that holds {self.separator!r} in quotation marks."
                )
            else:
                yield NamedRow(line, self.names, cells + [""] * (width - len(cells)))

    def _cells(self, source: LogSource) -> Iterator[tuple[int, list[str]]]:
        start, size = 1, 0

        def lines() -> Iterator[str]:
            nonlocal size
            for _, line in source.lines():
                if (size := size + len(line)) > MAX_LINE:
                    raise InputError(
                        f"{source.name}, line {start}: the row is {TOO_LONG}. "
                        "Is a quotation mark left open?"
                    )
                yield line

        csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
        reader = csv.reader(
            lines(),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=len(self.names) > 1,
            strict=True,  # otherwise an unclosed quotation mark would swallow the rows after it
        )
        try:
            for cells in reader:
                yield start, cells
                start, size = reader.line_num + 1, 0
        except csv.Error:
            raise InputError(
                f"{source.name}, line {start}: a cell opens with a quotation mark and does not end "
                'with one. Inside a quoted cell, write the mark twice: "".'
            ) from None


def find_table(lines: list[str], suffix: str, reading: Reading) -> DelimitedTable | None:
    """Find a table in a file's first lines. Its header is the line with the most known columns."""
    expected = suffix in SUFFIXES or reading.text_column is not None
    best, most = None, (0, 0)
    for separator in SEPARATORS:
        rows = _split(lines, separator)
        for place, (line, names) in enumerate(rows):
            if not (columns := find_columns(names, reading)):
                continue
            named = sum(column is not None for column in columns)
            below = [cells for _, cells in rows[place + 1 :] if any(cells)]
            even = 2 * sum(len(cells) == len(names) for cells in below) >= len(below)
            # Chat text can have a line that reads "message" too.
            plausible = even and len(names) > 1 and (named > 1 or (line == 1 and len(below) > 1))
            if (expected or plausible) and (named, even) > most:
                best, most = DelimitedTable(separator, line, names), (named, even)
    if not best and (reading.text_column or "").isdecimal():
        width, separator = max((_width(lines, separator), separator) for separator in SEPARATORS)
        return DelimitedTable(separator, 0, tuple(str(n + 1) for n in range(width)))
    return best


def looks_like_table(lines: list[str]) -> bool:
    """Return whether all the lines have the same number of cells, which sentences seldom do."""
    for separator in SEPARATORS:
        rows = [cells for _, cells in _split(lines, separator) if any(cells)]
        tight = separator == "\t" or not any(f"{separator} " in line for line in lines[:2])
        if tight and len(rows) > 2 and {len(cells) for cells in rows} == {len(rows[0])} != {1}:
            return True
    return False


def _width(lines: list[str], separator: str) -> int:
    return min((len(cells) for _, cells in _split(lines, separator) if any(cells)), default=0)


def _split(lines: list[str], separator: str) -> list[tuple[int, tuple[str, ...]]]:
    reader, rows, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), [], 1
    with suppress(csv.Error):
        for cells in reader:
            rows.append((start, tuple(map(str.strip, cells))))
            start = reader.line_num + 1
    return rows
