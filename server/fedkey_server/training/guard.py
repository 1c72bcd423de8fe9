"""The guard text, on which the aggregator scores each candidate for itself."""

from collections.abc import Sequence
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_common.jsonl import read_lines
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.languages import pack_for
from fedkey_models.scoring import hits


class Guard:
    """Text that only the server scores, so that no cheating device can falsify the result."""

    def __init__(self, path: Path | None, base: Bundle, more: Sequence[str]) -> None:
        """Read the messages in `path`, or else those of the base's language pack."""
        path = path or pack_for(base.manifest.language).guard
        self._messages = [*(line.strip() for _, line in read_lines(path)), *more]
        self._base = {task: hits(base, task, self._messages) for task in base.tasks}
        for task, questions in self._base.items():
            if not len(questions):
                raise InputError(f"{path}: the guard text has no {task} to score.")

    def change(self, candidate: Bundle, task: Task) -> float:
        """Return the candidate's top-3 accuracy on the guard text, less that of the base."""
        return float(hits(candidate, task, self._messages).mean() - self._base[task].mean())
