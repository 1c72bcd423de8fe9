"""The table printer that every command uses."""

import re
from collections.abc import Iterable, Sequence

# Control characters could move the cursor or restyle the terminal, and direction overrides could
# reorder the rest of a row.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_UNLIMITED_WIDTH = 100_000


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, align_right: bool = False
) -> None:
    """Print a table to standard output, or nothing if there are no rows.

    A cell is shown as plain text, so it may hold whatever a user typed. No cell is cut short: on
    a narrow terminal it wraps, and in a pipe or a file each row stays on one line. `align_right`
    aligns every column but the first to the right, which suits figures.
    """
    # Imported here, so that the commands that print no table start sooner.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for number, name in enumerate(header):
        right = align_right and number > 0
        table.add_column(
            Text(_escaped(name)), justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_escaped(cell)) for cell in row))
    if table.row_count:
        console = Console()
        if not console.is_terminal:
            console.width = _UNLIMITED_WIDTH
        console.print(table)


def _escaped(text: str) -> str:
    """Return the text with each control character spelt out, as in `\\x1b`."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
