"""What the readers of one log share."""

from collections import defaultdict
from dataclasses import dataclass, field

from fedkey_sim.logs.sources import LogSource
from fedkey_sim.logs.summary import Summary
from fedkey_sim.reading import Reading


class Names:
    """Gives each account one name, so a renamed person stays one user and namesakes stay apart."""

    def __init__(self) -> None:
        self._of: dict[str, str] = {}
        self._taken: set[str] = set()

    def of(self, account: str, name: str | None = None) -> str:
        """Return the name under which the account was first seen."""
        if account not in self._of:
            name = name or account
            self._of[account] = f"{name} ({account})" if name in self._taken else name
            self._taken.add(name)
        return self._of[account]

    def known(self, account: str) -> str | None:
        return self._of.get(account)


@dataclass(frozen=True)
class Context:
    """The user's options, and what has been learnt from the files that were read so far."""

    reading: Reading
    summary: Summary = field(default_factory=Summary)
    names: defaultdict[str, Names] = field(default_factory=lambda: defaultdict(Names))  # by app
    bots: set[str] = field(default_factory=set)  # the accounts that belong to bots

    def owner(self, source: LogSource) -> str:
        """Return the user of a file that has no user names in it: the file's own name."""
        return self.names["files"].of(source.name, source.stem)
