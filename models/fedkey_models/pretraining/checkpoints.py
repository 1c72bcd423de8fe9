"""A folder of checkpoints that is kept after its run has ended."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_common.run_folder import exclusively
from fedkey_models.pretraining.settings import PretrainSettings


@contextmanager
def kept_folder(folder: Path, identity: dict[str, Any]) -> Iterator[Path]:
    """Lock the folder for the run that `identity` describes. Refuse another run's folder."""
    record = folder / "run.json"
    if not record.exists():
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder}: not an empty folder. Choose another --checkpoints.")
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(record, json.dumps(identity).encode())
    # A setting that the record lacks did not exist yet, so the run had its default.
    begun = asdict(PretrainSettings()) | json.loads(record.read_bytes())
    if changed := [name for name, value in identity.items() if begun.get(name) != value]:
        raise InputError(
            f"{folder}: holds the checkpoints of a run that differs in: {', '.join(changed)}. "
            "Repeat its command, or choose another --checkpoints."
        )
    with exclusively(folder):
        yield folder
