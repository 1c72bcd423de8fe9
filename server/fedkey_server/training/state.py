"""The training state: what is committed on disk, as the running aggregator last read it.

A round writes twice. `spend` charges the privacy budgets before any sum is unmasked, and `commit`
stores the result. The operator's commands run in another process. They change the `stamp` in a
task's row, which makes `refresh` read everything again.
"""

import logging
from collections.abc import Callable

from sqlalchemy import select

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle, digest
from fedkey_models.format.flat import OWN
from fedkey_models.format.layout import Task
from fedkey_models.format.validation import check
from fedkey_protocol import messages
from fedkey_protocol.rules.base import Master
from fedkey_protocol.signing import sign
from fedkey_server.clocks import Clock
from fedkey_server.hooks import SimulationHooks
from fedkey_server.privacy import ledger
from fedkey_server.privacy.mechanism import Privacy
from fedkey_server.rounds.group_sums import GroupSum, fingerprint
from fedkey_server.rounds.round import Round
from fedkey_server.settings import Settings
from fedkey_server.storage import pairing
from fedkey_server.storage.keyring import create_keys
from fedkey_server.storage.storage import Storage
from fedkey_server.storage.tables import Decision, Progress, ReleaseRecord, RoundRecord, Service
from fedkey_server.training import releases
from fedkey_server.training.candidates import TaskTrainer
from fedkey_server.training.guard import Guard
from fedkey_server.words.poll import Poll

log = logging.getLogger(__name__)

FLOAT_BYTES = 4
DATABASE_ROOM = 1 << 17  # bytes; a round adds a few pages to the write-ahead log


def begin(storage: Storage, first: Bundle | None, privacy: Privacy | None, now: float) -> None:
    """Set up a new data folder, or check that an existing folder began with the bundle `first`."""
    storage.check()
    if not storage.service():
        bundle = first or Bundle.load()
        if OWN not in bundle.tasks:  # which only a study can pass, and no keyboard runs
            check(bundle)
        pairing.expect_new_database(storage.data)
        create_keys(storage.data)
        service = Service(key=storage.keys.key)
        with storage.models_lock, storage.write() as db:
            db.add(service)
            releases.begin_again(db, storage, bundle, "the first release", None, now)
        storage.record_position()
    with storage.models_lock, storage.read() as db:
        releases.check_needed_files(db, storage)
    with storage.write() as db:
        service = db.scalars(select(Service)).one()
        ledger.check_promise(service, privacy)
        service.budget = privacy.budget if privacy else 0
        if first and digest(first.manifest.encode()) != db.get_one(ReleaseRecord, 1).manifest:
            raise InputError(
                f"{storage.data}: began with another model. Leave out --model to go on from its "
                "last release, change that with `fedkey admin import`, or choose another --data."
            )
    releases.add_first_weights(storage, now)


class TrainingState:
    """Holds each task's progress, the latest `release`, and its signed announcement, `latest`."""

    def __init__(
        self, storage: Storage, settings: Settings, hooks: SimulationHooks, clock: Clock
    ) -> None:
        self._storage, self._settings, self._hooks, self._clock = storage, settings, hooks, clock
        self._base = ""
        self._stamps: dict[str, str] = {}
        self.tasks: list[Task] = []  # those in the settings that the latest release has a model for
        self.progress: dict[Task, Progress] = {}
        self.poll = Poll(storage, settings, clock)
        self.refresh()

    def refresh(self) -> list[Task]:
        """Read what the operator's commands have changed, and return the tasks affected."""
        with self._storage.reader.connect() as connection:
            stamps = dict(connection.execute(select(Progress.task, Progress.stamp)).all())
        known = self._stamps
        if stamps == known:
            return []
        if not stamps or known.keys() - stamps.keys():
            raise InputError(
                f"{self._storage.data}: the database has lost its record of the training. "
                "Stop the aggregator, and restore a backup."
            )
        with self._storage.models_lock, self._storage.read() as db:
            self._storage.forget_keys()
            ledger.check_promise(db.scalars(select(Service)).one(), self._settings.privacy)
            rows = {row.task: row for row in db.scalars(select(Progress))}
            latest = releases.latest(db)
            self._adopt(latest, releases.load(self._storage, latest.manifest))
        wanted = self._settings.tasks
        self.progress |= {task: rows[task] for task in wanted if task in rows}
        self.tasks = [task for task in wanted if task in self.release.tasks]
        self._stamps = {task: row.stamp for task, row in rows.items()}
        return [task for task in wanted if self._stamps.get(task) != known.get(task)]

    def distrust(self) -> None:
        """Make `refresh` read everything again: a commit that raised may still have happened."""
        self._stamps = {}

    def sizes_of_a_save(self) -> list[int]:
        """Return the sizes of the files that a round may write, in bytes."""
        weights = max(len(self.release.files[task.weights_file]) for task in self.release.tasks)
        count = max(self.release.layout(task).size for task in self.release.tasks)
        return [FLOAT_BYTES * len(Master._fields) * count, weights, DATABASE_ROOM]

    def rehearse(self) -> None:
        """Raise what a round would raise now, when it reads its models or saves its result."""
        with self._storage.models_lock, self._storage.read() as db:
            pairing.check(self._storage.data, db)
            releases.check_needed_files(db, self._storage)
        self._storage.rehearse_save(self.sizes_of_a_save())

    def next_plan(self, task: Task) -> messages.Plan | None:
        """Return the plan of the task's next round, or None if the task is not running."""
        if task not in self.tasks or self.progress[task].paused:
            return None
        progress, trainer = self.progress[task], self._trainers[task]
        return self.poll.next_plan(progress) or trainer.next_plan(progress, self.release)

    def spend(self, task: Task, accounts: list[str]) -> Privacy | None:
        """Charge the accounts before their sum is unmasked, so that no crash can hide the cost."""
        with self._storage.write() as db:
            return ledger.charge(db, task, accounts, self._settings.privacy)

    def commit(self, task: Task, round_: Round) -> None:
        """Unmask the round and store its result.

        The files are written first, so one transaction decides whether the round happened.
        """
        if round_.plan.ballot:
            return self.poll.count(round_, self.release)
        sums, record = round_.finish(self._clock())
        with self._storage.models_lock, self._storage.write() as db:
            progress, published = db.get_one(Progress, task), None
            if progress.stamp != self._stamps[task]:
                return  # an operator's command has changed the task since this round opened
            trainer = self._trainers[task]
            decision, release = trainer.learn(progress, sums, self.release)
            db.add_all(filter(None, [record, decision]))
            if decision and not decision.refused:
                origin = f"{task} round {decision.round}"
                release = release.claiming(ledger.guarantee(db, self._settings.privacy))
                published = releases.publish(
                    db, self._storage, release, origin, self._base, record.time
                )
        self.progress[task] = progress
        if published:
            self._adopt(published, release)
        _log_round(record, sums, round_.abandoned)
        if decision:
            _log_decision(decision, self.latest.release.number)
        self.poll.after_round(progress, round_.contributors(), self.release)

    def _adopt(self, row: ReleaseRecord, bundle: Bundle) -> None:
        """Make this release the latest, and judge candidates against its base."""
        settings, storage = self._settings, self._storage
        if row.base != self._base:
            base = bundle if row.base == row.manifest else releases.load(storage, row.base)
            guard = self._guard(base)
            self._trainers = {
                task: TaskTrainer(task, settings, self._hooks, base, guard, storage)
                for task in settings.tasks
            }
            self._base = row.base
        named = messages.Release(number=row.number, manifest=row.manifest)
        self.latest = messages.Latest(release=named, signature=sign(storage.keys.signing, named))
        self.release = bundle

    def _guard(self, base: Bundle) -> Callable[[Bundle, Task], float]:
        if OWN not in base.tasks:
            return Guard(self._settings.guard, base, self._hooks.more_guard).change
        if self._hooks.own_guard is None:
            raise InputError(
                f"{self._storage.data}: holds a researcher's own model, which only the program "
                "that made it can train. Choose another --data."
            )
        return self._hooks.own_guard


def _log_round(record: RoundRecord, sums: list[GroupSum], abandoned_groups: list[str]) -> None:
    parts = [f"a sum of {sum(group.total.voters for group in sums)} devices"]
    parts += [f"a group was abandoned: {reason}" for reason in abandoned_groups]
    fields = {
        "task": record.task,
        "round": record.number,
        "committed": not record.abandoned,
        "sums": [fingerprint(group.total.values) for group in sums],
        "abandoned": abandoned_groups,
    }
    outcome = record.abandoned or "; ".join(parts)
    log.info(f"{record.task} round {record.number}: {outcome}", extra={"fields": fields})


def _log_decision(decision: Decision, latest_release: int) -> None:
    fields = {"task": decision.task, "round": decision.round, "released": not decision.refused}
    verdict = decision.refused or f"release {latest_release}"
    message = f"{decision.task} candidate of round {decision.round}: {verdict}"
    log.info(message, extra={"fields": fields})
