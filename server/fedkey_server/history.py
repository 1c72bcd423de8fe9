"""What an aggregator has committed, for code outside the server, which never opens its storage."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from safetensors.numpy import load
from sqlalchemy import func, select

from fedkey_models.bundle import Bundle, Guarantee
from fedkey_models.format.layout import Task
from fedkey_protocol.rules.base import Master
from fedkey_server.privacy import ledger
from fedkey_server.privacy.mechanism import Privacy
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import Account, Decision, Progress, ReleaseRecord, RoundRecord
from fedkey_server.training import releases

__all__ = ["Account", "Decision", "History", "RoundRecord", "open_history"]


class History:
    """A read-only view of the storage. The rows that it returns are copies."""

    def __init__(self, storage: Storage, privacy: Privacy | None = None) -> None:
        self._storage, self._privacy = storage, privacy

    @property
    def key(self) -> str:
        """The hash of the aggregator's signing key, which devices pin."""
        return self._storage.keys.key

    def rounds(self, task: Task) -> list[RoundRecord]:
        """Return the task's rounds, oldest first, including the abandoned ones."""
        with self._storage.read() as db:
            return list(db.scalars(select(RoundRecord).filter_by(task=task).order_by("number")))

    def decisions(self, task: Task) -> list[Decision]:
        """Return the gate's decisions on the task's candidates, oldest first."""
        with self._storage.read() as db:
            return list(db.scalars(select(Decision).filter_by(task=task).order_by("round")))

    def accounts(self) -> list[Account]:
        """Return every account, in order of name."""
        with self._storage.read() as db:
            return list(db.scalars(select(Account).order_by(Account.name)))

    def release_count(self) -> int:
        with self._storage.read() as db:
            return db.scalar(select(func.count(ReleaseRecord.number))) or 0

    def releases(self, count: int) -> list[Bundle]:
        """Return the last `count` releases, oldest first. Their files must still be kept."""
        with self._storage.models_lock, self._storage.read() as db:
            rows = reversed(releases.newest(db, count))
            return [releases.load(self._storage, row.manifest) for row in rows]

    def server_state(self, task: Task) -> tuple[int, Master]:
        """Return the number of the task's last round, and the weights and moments after it."""
        with self._storage.models_lock, self._storage.read() as db:
            progress = db.get_one(Progress, task)
            return progress.round, Master(**load(self._storage.masters.get(progress.master)))

    def guarantee(self) -> Guarantee | None:
        """Return the differential privacy guarantee that covers every sum so far, if any does."""
        with self._storage.read() as db:
            return ledger.guarantee(db, self._privacy)


@contextmanager
def open_history(data: Path) -> Iterator[History]:
    """Read the SQLite data folder of an aggregator, which may be running in another process."""
    with closing(Storage(data)) as storage:
        yield History(storage)
