"""What the dashboard and `fedkey admin releases` say of each release."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fedkey_models.format.layout import Task
from fedkey_server.storage.tables import Release, RoundRecord
from fedkey_server.training import releases


@dataclass(frozen=True)
class Share:
    part: int = 0
    whole: int = 0

    @property
    def value(self) -> float | None:
        """Devices report both numbers, so a cheat or noise can put either out of range."""
        return min(1, max(0, self.part / self.whole)) if self.whole > 0 else None

    def __str__(self) -> str:
        return "–" if self.value is None else f"{self.value:.1%} of {self.whole:,}"


@dataclass(frozen=True)
class ReleaseFigures:
    """From the sums of the rounds that opened while it was the latest."""

    release: Release
    words: Share  # top-3 accuracy on the devices' held-back text
    emoji: Share
    picked: Share  # of the suggestion strips shown


def by_release(db: Session, count: int | None) -> list[ReleaseFigures]:
    """Newest first."""
    rows, it = releases.newest(db, count), RoundRecord
    totals = select(it.release, it.task, *map(func.sum, (it.hits, it.scored, it.picked, it.shown)))
    found = db.execute(totals.where(it.release >= rows[-1].number).group_by(it.release, it.task))
    sums = {(release, task): counts for release, task, *counts in found}
    figures = []
    for row in rows:
        words, emoji = (sums.get((row.number, task), [0] * 4) for task in (Task.WORD, Task.EMOJI))
        figures.append(ReleaseFigures(row, Share(*words[:2]), Share(*emoji[:2]), Share(*words[2:])))
    return figures
