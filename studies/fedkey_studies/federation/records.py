"""What a federation keeps in its folder beside the aggregator's data: its settings and rounds."""

import csv
import json
from pathlib import Path
from typing import Any

from fedkey_common.files import write_atomically
from fedkey_models.format.flat import OWN
from fedkey_server.aggregator import Aggregator
from fedkey_sim.fleet.training import RoundResult
from fedkey_sim.report.round_table import ROUNDS, RoundRow, write_rounds

SETTINGS = "federation.json"
AGGREGATOR = "aggregator"  # its data folder


def begin_or_resume(folder: Path, settings: dict[str, Any], may_grow: bool) -> None:
    """Record what the result depends on, or raise ValueError if the folder holds another run.

    With `may_grow`, the run in the folder may have been set to fewer rounds.
    """
    path = folder / SETTINGS
    if not path.exists() and any((folder / name).exists() for name in (ROUNDS, AGGREGATOR)):
        raise ValueError(f"{folder} holds a run that is no federation's. Use another folder.")
    begun = json.loads(path.read_bytes()) if path.exists() else settings
    if may_grow and begun["rounds"] < settings["rounds"]:
        begun["rounds"] = settings["rounds"]
    if changed := [name for name, value in settings.items() if begun.get(name, value) != value]:
        raise ValueError(
            f"{folder} holds a run that differs in: {', '.join(changed)}. Use another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(settings, indent=1).encode())


class RoundTable:
    """A row for each committed round. With a folder, its `rounds.csv` is kept up to date."""

    def __init__(self, aggregator: Aggregator, folder: Path | None) -> None:
        self._aggregator, self._path = aggregator, folder and folder / ROUNDS
        self.rows: list[RoundRow] = []
        if self._path and self._path.exists():
            saved = csv.DictReader(self._path.read_text("utf-8").splitlines())
            cells = ({name: cell or None for name, cell in row.items()} for row in saved)
            self.rows = list(map(RoundRow.model_validate, cells))[: aggregator.last_round(OWN)]
        self.add(None)  # A run may have been stopped between a round's commit and its row.

    def add(self, result: RoundResult | None) -> None:
        """Add the round that has just been committed. Without its result, its bytes are unknown."""
        settings, sent, received = self._aggregator.settings, None, None
        if result:
            sent = sum(outcome.sent for outcome in result.outcomes)
            received = sum(outcome.received for outcome in result.outcomes)
        for record in self._aggregator.history.rounds(OWN)[len(self.rows) :]:
            closing = bool(settings.tasks[OWN].rounds_past_the_end(record.number))
            row = RoundRow.of(
                record, record.selected, sent, received, settings.privacy, closing=closing
            )
            self.rows.append(row)
        if self._path:
            write_rounds(self._path, self.rows)
