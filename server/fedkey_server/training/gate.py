"""Whether a candidate may be released."""

from collections.abc import Sequence
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_common.jsonl import read_lines
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.scoring import hits


class Guard:
    """Text that the server holds, and that no device can speak for."""

    def __init__(self, path: Path, base: Bundle, more: Sequence[str]) -> None:
        self._messages = [*(line.strip() for _, line in read_lines(path)), *more]
        self._base = {task: hits(base, task, self._messages) for task in Task}
        for task, questions in self._base.items():
            if not len(questions):
                raise InputError(f"{path}: the guard text has no {task} to score.")

    def change(self, candidate: Bundle, task: Task) -> float:
        """In top-3 accuracy, from the base."""
        return float(hits(candidate, task, self._messages).mean() - self._base[task].mean())


def objection(
    wins: int, losses: int, guard_change: float, guard_margin: float, noise: float = 0
) -> str | None:
    """`noise` is the variance that differential privacy has added to losses - wins."""
    # Between equal models, losses - wins has a standard deviation of √(wins + losses).
    if losses - wins > (max(0, wins + losses) + noise) ** 0.5:
        return "worse than the last release on the devices' held-back text"
    if guard_change < -guard_margin:
        return "too far below the first release on the guard text"
    return None
