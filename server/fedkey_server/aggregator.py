"""The aggregator's state: a round in memory for each task, over what is committed on disk."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from threading import RLock

from sqlalchemy import Engine, select
from sqlalchemy.orm import Session

from fedkey_models.bundle import Bundle
from fedkey_models.errors import InputError
from fedkey_models.folders import exclusively
from fedkey_models.layout import Task
from fedkey_protocol.messages import Plan
from fedkey_server import releases
from fedkey_server.accounts import Accounts
from fedkey_server.database import open_database
from fedkey_server.errors import Refusal
from fedkey_server.file_store import FileStore
from fedkey_server.gate import Guard
from fedkey_server.learning import Learner
from fedkey_server.rounds import Round
from fedkey_server.settings import Settings
from fedkey_server.tables import Progress

log = logging.getLogger(__name__)


@contextmanager
def open_aggregator(
    settings: Settings, first: Bundle | None, clock: Callable[[], float]
) -> Iterator["Aggregator"]:
    """`first` is the first release of a new data folder; by default, the base bundle."""
    engine = open_database(settings.data)
    try:
        with exclusively(settings.data):
            yield Aggregator(engine, settings, first, clock)
    finally:
        engine.dispose()


class Aggregator:
    def __init__(
        self, engine: Engine, settings: Settings, first: Bundle | None, clock: Callable[[], float]
    ) -> None:
        self.engine, self.settings, self.clock = engine, settings, clock
        self.accounts = Accounts(engine, settings, clock)
        self._store, self._lock = FileStore(settings.data / "files"), RLock()
        self._rounds: dict[Task, Round] = {}
        with Session(engine) as db, db.begin():
            if not releases.manifests(db):
                releases.publish(db, self._store, first or Bundle.load(), clock())
            manifests = releases.manifests(db)
            if first and first.manifest != manifests[0]:
                raise InputError(
                    f"{settings.data}: began with another model. Leave out --model to go on "
                    "from its last release, or choose another --data."
                )
            base = releases.load(self._store, manifests[0])
            self.release = releases.load(self._store, manifests[-1])
            self._released = {name for manifest in manifests for name in manifest.files.values()}
            guard = Guard(settings.guard, base)
            self._learners = {
                task: Learner(task, settings.rule, chosen, base, guard, self._store)
                for task, chosen in settings.tasks.items()
            }
            db.add_all([it.start() for t, it in self._learners.items() if not db.get(Progress, t)])
        for task in self._learners:
            self.open_round(task)

    def plan(self, task: Task) -> Plan | None:
        """Of the task's round; None if it has no more."""
        with self._lock:
            return self._rounds[task].plan if task in self._rounds else None

    def open_round(self, task: Task) -> None:
        """Begin the round after the last committed one, in place of any attempt at it."""
        with self._lock, Session(self.engine) as db:
            self._rounds.pop(task, None)
            if plan := self._learners[task].next_plan(db.get_one(Progress, task), self.release):
                self._rounds[task] = Round(plan, self.settings.tasks[task].cohort, self.settings)

    @contextmanager
    def round(self, plan_id: str) -> Iterator[Round]:
        with self._lock:
            found = [round_ for round_ in self._rounds.values() if round_.plan.id == plan_id]
            if not found:
                raise Refusal(HTTPStatus.GONE, "the round is over")
            yield found[0]

    def download(self, name: str) -> bytes:
        """A file of a release or of an open plan. The master weights are not among them."""
        with self._lock:
            plans = [round_.plan for round_ in self._rounds.values()]
            if name in self._released or any(name in (p.training, p.candidate) for p in plans):
                return self._store.get(name)
        raise Refusal(HTTPStatus.NOT_FOUND, "no such file")

    def training_weights(self, task: Task) -> bytes:
        with self._lock, Session(self.engine) as db:
            return self._store.get(db.get_one(Progress, task).training)

    def tick(self) -> None:
        """Move each round on by a step, if it is due."""
        with self._lock:
            for task, round_ in list(self._rounds.items()):
                if round_.tick(self.clock()):
                    try:
                        self._commit(task, round_)
                    finally:
                        self.open_round(task)

    def _commit(self, task: Task, round_: Round) -> None:
        """Files are written first, so the one transaction decides whether the round happened."""
        record = round_.record()
        with Session(self.engine, expire_on_commit=False) as db, db.begin():
            progress = db.get_one(Progress, task)
            decision, release = self._learners[task].learn(progress, round_.sums, self.release)
            db.add_all(filter(None, [record, decision]))
            if release is not self.release:
                releases.publish(db, self._store, release, self.clock())
            rows = db.scalars(select(Progress))
            in_use = {name for p in rows for name in (p.master, p.training, p.candidate) if name}
        self.release = release
        self._released.update(release.manifest.files.values())
        self._store.keep_only(in_use | self._released)
        outcome = record.abandoned or f"a sum of {record.submitted} devices"
        log.info(f"{task} round {record.number}: {outcome}")
        if decision:
            log.info(
                f"{task} candidate of round {decision.round}: {decision.refused or 'released'}"
            )
