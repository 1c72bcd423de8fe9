"""The protocol of a benchmark's side: a process that does its work once for each input line.

The side's function is given the folder that holds the work. One repetition of the work is a turn,
and the side answers each turn with one JSON line of figures.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Figures = dict[str, float]
JOB, WEIGHTS = "job.json", "weights.safetensors"


def job(folder: Path) -> Any:
    return json.loads((folder / JOB).read_text())


def batches_file(number: int, seat: int) -> str:
    return f"round-{number}-device-{seat}.safetensors"


def update_file(side: str, seat: int) -> str:
    return f"{side}-update-{seat}.safetensors"


class Turns:
    def __init__(self) -> None:
        self._answers = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # Whatever a library prints must not be read as an answer.

    def pause(self, figures: Figures) -> bool:
        """Report the last turn's figures, or readiness. Return whether another turn is wanted."""
        print(json.dumps(figures), file=self._answers, flush=True)
        return bool(sys.stdin.readline())

    def take(self, work: Callable[[], Figures]) -> None:
        """Call `work` for each turn. Its processor time is reported unless it gives `seconds`."""
        figures: Figures = {}
        while self.pause(figures):
            began = time.process_time()
            figures = work()
            figures.setdefault("seconds", time.process_time() - began)
