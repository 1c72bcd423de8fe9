"""What was read of a log, and what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from fedkey_sim.logs.entry import Entry, Found, Skip

FILES_SHOWN = 3


class Summary:
    """Counts a log's entries and skipped items while they stream past."""

    def __init__(self) -> None:
        self.formats: Counter[str] = Counter()  # the number of files of each format
        self.users: Counter[str] = Counter()  # the number of messages of each user
        self.days: set[date | None] = set()
        self.skipped: Counter[Skip] = Counter()
        self.skipped_files: defaultdict[str, list[str]] = defaultdict(list)  # by reason
        self.notes: dict[str, None] = {}  # an ordered set

    def count(self, found: Iterable[Found]) -> Iterator[Entry]:
        """Count everything that was found, and yield only the entries."""
        for item in found:
            if isinstance(item, Entry):
                self.users[item.user] += 1
                self.days.add(item.time.date() if item.time else None)
                yield item
            else:
                self.skipped[item] += 1

    def note(self, text: str) -> None:
        self.notes[text] = None

    def lines(self) -> list[str]:
        formats = (f"{name} ({n:,} files)" if n > 1 else name for name, n in self.formats.items())
        days = [day for day in self.days if day]
        dates = f"{min(days)} to {max(days)}" if days else "none"
        return [
            f"Format:   {', '.join(formats)}",
            f"Users:    {len(self.users):,}",
            f"Messages: {self.users.total():,}",
            f"Dates:    {dates}{'; some messages have none' if days and None in self.days else ''}",
            *(f"Skipped:  {line}" for line in self.left_out() or ["nothing"]),
            *(f"Note:     {note}" for note in self.notes),
        ]

    def left_out(self) -> list[str]:
        lines = [f"{reason.value}: {n:,}" for reason, n in self.skipped.most_common()]
        for reason, names in self.skipped_files.items():
            more = ", ..." if len(names) > FILES_SHOWN else ""
            lines.append(f"{reason}: {len(names):,} ({', '.join(names[:FILES_SHOWN])}{more})")
        return lines
