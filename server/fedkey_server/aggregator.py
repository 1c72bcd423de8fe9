"""The running aggregator: a round in memory for each task, over what is committed on disk.

Requests arrive on several threads, and hold the lock briefly to record a device's answer. One
thread calls `tick`, which closes the steps that are due and commits finished rounds. If a tick
fails, the open rounds are dropped, and devices are turned away until a trial save works.
"""

import logging
import math
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from threading import Event, RLock

from fedkey_common.run_folder import exclusively
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Latest, Plan, Selection, State, Status, Step, TaskStatus
from fedkey_protocol.vectors import UploadEncoding
from fedkey_server.accounts.accounts import Accounts
from fedkey_server.clocks import Clock, NeverBackwards
from fedkey_server.errors import NotFound, NotInRound
from fedkey_server.history import History
from fedkey_server.hooks import NO_HOOKS, SimulationHooks
from fedkey_server.overview import Overview, overview_of
from fedkey_server.privacy import ledger
from fedkey_server.rounds import spoilers
from fedkey_server.rounds.attendance import Standing
from fedkey_server.rounds.reception import OpenRounds, Reception
from fedkey_server.rounds.round import Experience, Round, RoundEvent
from fedkey_server.settings import Settings
from fedkey_server.storage.file_store import DamagedFileError
from fedkey_server.storage.storage import FAILURES, Storage
from fedkey_server.training import releases
from fedkey_server.training.own_model import OwnModelState
from fedkey_server.training.state import TrainingState, begin
from fedkey_server.words.poll import Poll

log = logging.getLogger(__name__)

RETRIES_BETWEEN_CHECKS = 6  # the pause between checks of the storage, in `retry_seconds`


@contextmanager
def open_aggregator(
    settings: Settings,
    first: Bundle | None,
    clock: Clock,
    steady: Clock | None = None,
    hooks: SimulationHooks = NO_HOOKS,
) -> Iterator["Aggregator"]:
    """Lock the data folder, and yield its aggregator.

    A new folder's first release is `first`, or else the base bundle. `clock` gives dates. `steady`
    times deadlines and rate limits, and by default follows `clock` without its backward steps.
    """
    with closing(Storage(settings.data, settings.database)) as storage, exclusively(settings.data):
        begin(storage, first, settings.privacy, clock())
        storage.scrub()  # a kill may have come between a deletion and its scrub
        aggregator = Aggregator(storage, settings, clock, steady, hooks)
        try:
            yield aggregator
        finally:
            with suppress(*FAILURES):
                aggregator.save_attendance(at_once=True)


class Aggregator:
    """Selects devices and runs their rounds. Code outside the server reads its `history`."""

    def __init__(
        self,
        storage: Storage,
        settings: Settings,
        clock: Clock,
        steady: Clock | None = None,
        hooks: SimulationHooks = NO_HOOKS,
    ) -> None:
        self.storage, self.settings, self.clock, self.hooks = storage, settings, clock, hooks
        self.history = History(storage, settings.privacy)
        self.steady = steady or NeverBackwards(clock)
        self.accounts = Accounts(storage, hooks, clock, self.steady)
        self.training = (
            OwnModelState(storage, settings, hooks, clock, hooks.own_model)
            if hooks.own_model
            else TrainingState(storage, settings, hooks, clock)
        )
        self._lock, self._current, self._experience = RLock(), OpenRounds(), Experience()
        self._rounds = self._current.rounds
        self._reception = Reception(
            storage, settings, hooks.min_survivors, self._current, clock, self.steady
        )
        self._next_check = -math.inf
        self.request_failed = Event()  # when set, the next tick checks the storage
        self._file = lru_cache(maxsize=8)(storage.files.get)
        releases.tidy(storage, settings.keep_releases)
        for task in self.tasks:
            self.open_round(task)

    @property
    def key(self) -> str:
        """The hash of the aggregator's signing key, which devices pin."""
        return self.history.key

    def full_encoding(self, task: Task, size: int) -> UploadEncoding:
        """Return the encoding of an update of `size` values in a full cohort's largest group."""
        cohort, rule = self.settings.tasks[task].cohort, self.hooks.rule(self.settings.rule)
        largest_group = math.ceil(cohort / self.settings.groups_for(cohort))
        return UploadEncoding(size, rule.largest, largest_group)

    @property
    def tasks(self) -> list[Task]:
        """The tasks that are in the settings, and that the latest release has a model for."""
        return self.training.tasks

    @property
    def release(self) -> Bundle:
        return self.training.release

    @property
    def latest(self) -> Latest:
        """The signed announcement of the latest release, as devices receive it."""
        return self.training.latest

    @property
    def poll(self) -> Poll:
        """The ballots for new words. A simulation calls and closes its own."""
        return self.training.poll

    def last_round(self, task: Task) -> int:
        """Return the number of the task's last committed round."""
        return self.training.progress[task].round

    def plan(self, task: Task) -> Plan | None:
        """Return the plan of the task's open round, or None."""
        with self._lock:
            return self._rounds[task].plan if task in self._rounds else None

    def training_weights(self, task: Task) -> bytes:
        """Return the weights file that devices train from, which may not be released yet."""
        return self.storage.files.get(self.training.progress[task].training)

    def download(self, name: str) -> bytes:
        """Return the file with this hash, or raise NotFound."""
        try:
            return self._file(name)
        except DamagedFileError as error:
            if name in self.storage.files:
                log.error(str(error))
        raise NotFound("no such file")

    def open_round(
        self, task: Task, resting: Collection[str] = (), earlier: Round | None = None
    ) -> None:
        """Begin the round after the last committed one, replacing any attempt that is open.

        The accounts in `resting` sit it out. `earlier` is an attempt whose roster is drawn again.
        """
        with self._lock:
            self._rounds.pop(task, None)
            if plan := self.training.next_plan(task):
                release, cohort = self.training.latest.release, self.settings.tasks[task].cohort
                self._rounds[task] = Round(
                    plan,
                    release.number,
                    cohort,
                    self.settings,
                    self.hooks,
                    self._experience,
                    resting,
                    earlier,
                )

    @contextmanager
    def round(self, plan_id: str) -> Iterator[Round]:
        """Yield the open round with this plan, under the lock, or raise NotInRound."""
        with self._lock:
            found = [round_ for round_ in self._rounds.values() if round_.plan.id == plan_id]
            if not found:
                raise NotInRound("the round is over")
            yield found[0]

    @contextmanager
    def if_free(self) -> Iterator[bool]:
        """Yield whether a request can be answered with no wait. If so, the lock is held."""
        is_free = self.storage.reads_at_once and self._lock.acquire(blocking=False)
        try:
            yield is_free
        finally:
            if is_free:
                self._lock.release()

    def status(self) -> Status:
        with self._lock:
            return Status(tasks={task: self._status(task) for task in self.tasks})

    def check_in(
        self,
        account: str,
        offered: Collection[str],
        less: Mapping[str, int] | None = None,
        stay: float | None = None,
    ) -> Selection:
        """Give the account a place in a round, or say when to come back. See `messages.CheckIn`."""
        tasks = [task for task in self.tasks if task in offered]
        amounts = {task: less[task] for task in self.tasks if less and task in less}
        if offered and not tasks and not amounts:
            raise NotFound("this aggregator runs none of these tasks")
        with self._lock:
            return self._reception.check_in(account, tasks, amounts, stay)

    def note_outdated(self, account: str) -> None:
        """Count a device that speaks an older version of the protocol."""
        with self._lock:
            self._reception.attendance.note(account, Standing.OUTDATED)

    def note_upload(self, account: str) -> None:
        """Record how long the device took to train, even if its upload comes too late."""
        with self._lock:
            self._experience.upload_times.note(account, self.steady())

    def overview(self) -> Overview:
        with self._lock, self.storage.read() as db:
            suspects, date = self._experience.search.suspects, self.clock()
            return overview_of(db, self._reception, self.settings, self.tasks, suspects, date)

    def save_attendance(self, at_once: bool = False) -> None:
        with self._lock:
            records = self._reception.attendance.take_unsaved(at_once)
        self._reception.attendance.save(records)

    def out_of_budget(self) -> set[str]:
        """Return the accounts whose privacy budget allows no further round."""
        if not self.settings.privacy:
            return set()
        with self.storage.read() as db:
            return ledger.out_of_budget(db, self.settings.privacy)

    def tick(self) -> None:
        """Follow the operator's commands, and move each round on by a step if that is due."""
        if self._current.cannot_save and self.steady() < self._next_check:
            return
        try:
            self._check_storage()
            for task in self.training.refresh():
                self.open_round(task)
            if self._current.cannot_save:
                self._current.cannot_save = False
                log.info("saving works again")
            for task in self.tasks:
                self._advance(task)
            self.save_attendance()
        except BaseException:
            with self._lock:
                self._rounds.clear()
                self._current.committing, self._current.cannot_save = None, True
            self._put_off_next_check()
            self.training.distrust()
            with suppress(*FAILURES):
                releases.tidy(self.storage, self.settings.keep_releases)
            raise

    def _check_storage(self) -> None:
        """If there is reason to doubt that a round can be saved, find out before phones work."""
        is_due = self.steady() >= self._next_check
        if (
            self._current.cannot_save
            or self.request_failed.is_set()
            or (is_due and self._lacks_room())
        ):
            self.request_failed.clear()
            self._put_off_next_check()
            self.training.rehearse()
        if is_due and self.storage.scrub_is_due:
            self._put_off_next_check()
            self.storage.scrub()

    def _lacks_room(self) -> bool:
        with self._lock:
            if any(round_.step is Step.SUBMIT for round_ in self._rounds.values()):
                return False  # unfinished uploads take up room, which is free again for the save
        return shutil.disk_usage(self.storage.data).free < sum(self.training.sizes_of_a_save())

    def _put_off_next_check(self) -> None:
        self._next_check = self.steady() + RETRIES_BETWEEN_CHECKS * self.settings.retry_seconds

    def _advance(self, task: Task) -> None:
        with self._lock:
            round_ = self._rounds.get(task)
            if round_ is None:
                return
            busy = round_.gathering.keys if round_.step is Step.ADVERTISE else round_.active
            self._reception.presence.renew(busy, self.steady())
            if (event := round_.tick(self.steady())) is None:
                return
            if event is RoundEvent.UNMASKING:
                try:
                    round_.privacy = self.training.spend(task, round_.contributors())
                    return
                except BaseException:
                    del self._rounds[task]  # before any device can see the step
                    raise
            if event is RoundEvent.REDRAW:
                return self.open_round(task, earlier=round_)
            # A service waits for devices as long as it takes. A run with a last round cannot.
            if event is RoundEvent.STARVED and self.settings.tasks[task].rounds is None:
                fields = {"task": task, "devices": len(round_.gathering.keys)}
                log.info(f"{task}: {State.TOO_FEW_DEVICES}", extra={"fields": fields})
                return self.open_round(task)
            del self._rounds[task]
            self._current.committing = task
        self.training.commit(task, round_)
        self._learn_from(round_)
        with self._lock:
            # Devices that have just finished would be the first to check in, round after round.
            # So they rest, if enough others are online.
            online = self._reception.presence.online(task, self.steady())
            spare = online - round_.gathering.places
            self.open_round(task, round_.active if spare >= len(round_.active) else ())
            self._current.committing = None
        releases.tidy(self.storage, self.settings.keep_releases)

    def _learn_from(self, round_: Round) -> None:
        """Give back the budget that a spoilt sum did not use, and leave out known spoilers."""
        with self._lock:
            self._experience.search.saw_dropouts = round_.had_dropouts
            found = self._experience.search.record(round_.outcomes)
            finished = any(not outcome.spoilt for outcome in round_.outcomes)
            self._reception.attendance.note_round(finished)
        if round_.privacy and round_.unread:
            with self.storage.write() as db:
                ledger.refund(db, round_.unread, round_.privacy)
        if not found:
            return
        with self.storage.write() as db:
            spoilers.leave_out(db, found)
        with self._lock:
            self._reception.left_out.update(found)
            for account in found:
                self._reception.presence.leave(account)
                for other in self._rounds.values():
                    other.expel(account)
        log.warning("a device keeps spoiling sums, and is left out; the dashboard names it")

    def _status(self, task: Task) -> TaskStatus:
        return TaskStatus(
            state=self._reception.state(task),
            round=self.training.progress[task].round + 1,
            online=self._reception.presence.online(task, self.steady()),
            needed=self._reception.quorum(task),
            min_lessons=self.settings.tasks[task].min_lessons,
        )
