"""The running aggregator: a round in memory for each task, over what is committed on disk.

Requests arrive on many threads, and hold the lock briefly to record a device's answer. One thread
calls `tick`, which closes the steps that are due and commits finished rounds. If a tick fails, the
open rounds are dropped, and devices are turned away until a trial save works.
"""

import logging
import math
import shutil
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from threading import Event, RLock

from fedkey_common.run_folder import exclusively
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import (
    Later,
    Plan,
    Selected,
    Selection,
    State,
    Status,
    Step,
    TaskStatus,
)
from fedkey_protocol.signing import sign
from fedkey_protocol.vectors import UploadEncoding
from fedkey_server.accounts.accounts import Accounts
from fedkey_server.clocks import Clock, NeverBackwards
from fedkey_server.errors import NotFound, NotInRound
from fedkey_server.history import History
from fedkey_server.hooks import NO_HOOKS, SimulationHooks
from fedkey_server.privacy import ledger
from fedkey_server.rounds.round import Round, RoundEvent
from fedkey_server.rounds.selection import Presence
from fedkey_server.settings import Settings
from fedkey_server.storage.file_store import DamagedFileError
from fedkey_server.storage.storage import FAILURES, Storage
from fedkey_server.training import releases
from fedkey_server.training.own_model import OwnModelState
from fedkey_server.training.state import TrainingState, begin

log = logging.getLogger(__name__)

LONGEST_RETRY = 900.0  # seconds between a device's check-ins
NO_BUDGET = Later(reason=State.BUDGET_SPENT, earliest=LONGEST_RETRY / 2, latest=LONGEST_RETRY)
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
        yield Aggregator(storage, settings, clock, steady, hooks)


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
        self.committed = (
            OwnModelState(storage, settings, hooks, clock, hooks.own_model)
            if hooks.own_model
            else TrainingState(storage, settings, hooks, clock)
        )
        self._lock, self._presence = RLock(), Presence()
        self._rounds: dict[Task, Round] = {}  # the longest open first
        self._committing: Task | None = None
        self._cannot_save, self._next_check = False, -math.inf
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
        return self.committed.tasks

    @property
    def release(self) -> Bundle:
        return self.committed.release

    def plan(self, task: Task) -> Plan | None:
        """Return the plan of the task's open round, or None."""
        with self._lock:
            return self._rounds[task].plan if task in self._rounds else None

    def training_weights(self, task: Task) -> bytes:
        """Return the weights file that devices train from, which may not be released yet."""
        return self.storage.files.get(self.committed.progress[task].training)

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
            if plan := self.committed.next_plan(task):
                release, cohort = self.committed.latest.release, self.settings.tasks[task].cohort
                self._rounds[task] = Round(
                    plan, release.number, cohort, self.settings, self.hooks, resting, earlier
                )

    @contextmanager
    def round(self, plan_id: str) -> Iterator[Round]:
        """Yield the open round with this plan, under the lock, or raise NotInRound."""
        with self._lock:
            found = [round_ for round_ in self._rounds.values() if round_.plan.id == plan_id]
            if not found:
                raise NotInRound("the round is over")
            yield found[0]

    def status(self) -> Status:
        with self._lock:
            return Status(tasks={task: self._status(task) for task in self.tasks})

    def check_in(self, account: str, offered: Collection[str]) -> Selection:
        """Give the account a place in a round of an offered task, or say when to ask again."""
        tasks = [task for task in self.tasks if task in offered]
        if not tasks:
            raise NotFound("this aggregator runs none of these tasks")
        with self._lock:
            now = self.steady()
            if not self._has_budget(account):
                self._presence.note_spent(account, now + LONGEST_RETRY)
                return Selection(later=NO_BUDGET)
            later = self._later(tasks[0])
            self._presence.note(account, tasks, now + later.latest)
            for round_ in self._rounds_for(account, tasks):
                if self._has_budget(account, beside=round_) and round_.select(account, now):
                    signature = sign(self.storage.keys.signing, round_.plan)
                    return Selection(selected=Selected(plan=round_.plan, signature=signature))
            return Selection(later=later)

    def out_of_budget(self) -> set[str]:
        """Return the accounts whose privacy budget allows no further round."""
        if not self.settings.privacy:
            return set()
        with self.storage.read() as db:
            return ledger.out_of_budget(db, self.settings.privacy)

    def _has_budget(self, account: str, beside: Round | None = None) -> bool:
        """Return whether the account's privacy budget allows one more sum.

        If that sum is the round `beside`, the account's places in other rounds count as spent.
        """
        if not (privacy := self.settings.privacy):
            return True
        others = (other for other in self._rounds.values() if beside and other is not beside)
        held = sum(other.may_yet_reveal(account) for other in others)
        with self.storage.read() as db:
            return privacy.allows(ledger.spent_by(db, account), 1 + held)

    def tick(self) -> None:
        """Follow the operator's commands, and move each round on by a step if that is due."""
        if self._cannot_save and self.steady() < self._next_check:
            return
        try:
            self._check_storage()
            for task in self.committed.refresh():
                self.open_round(task)
            if self._cannot_save:
                self._cannot_save = False
                log.info("saving works again")
            for task in self.tasks:
                self._advance(task)
        except BaseException:
            with self._lock:
                self._rounds.clear()
                self._committing, self._cannot_save = None, True
            self._put_off_next_check()
            self.committed.distrust()
            with suppress(*FAILURES):
                releases.tidy(self.storage, self.settings.keep_releases)
            raise

    def _check_storage(self) -> None:
        """If there is reason to doubt that a round can be saved, find out before phones work."""
        is_due = self.steady() >= self._next_check
        if self._cannot_save or self.request_failed.is_set() or (is_due and self._lacks_room()):
            self.request_failed.clear()
            self._put_off_next_check()
            self.committed.rehearse()
        if is_due and self.storage.scrub_is_due:
            self._put_off_next_check()
            self.storage.scrub()

    def _lacks_room(self) -> bool:
        with self._lock:
            if any(round_.step is Step.SUBMIT for round_ in self._rounds.values()):
                return False  # unfinished uploads take up room, which is free again for the save
        return shutil.disk_usage(self.storage.data).free < sum(self.committed.sizes_of_a_save())

    def _put_off_next_check(self) -> None:
        self._next_check = self.steady() + RETRIES_BETWEEN_CHECKS * self.settings.retry_seconds

    def _advance(self, task: Task) -> None:
        with self._lock:
            round_ = self._rounds.get(task)
            if round_ is None or (event := round_.tick(self.steady())) is None:
                return
            if event is RoundEvent.UNMASKING:
                try:
                    return self.committed.spend(task, round_.contributors())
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
            self._committing = task
        self.committed.commit(task, round_)
        with self._lock:
            # Devices that have just finished would be the first to check in, round after round.
            # So they rest, if enough others are online.
            spare = self._presence.online(task, self.steady()) - round_.gathering.places
            self.open_round(task, round_.active if spare >= len(round_.active) else ())
            self._committing = None
        releases.tidy(self.storage, self.settings.keep_releases)

    def _rounds_for(self, account: str, tasks: list[Task]) -> list[Round]:
        """Return the rounds that the account may join, best first.

        A small fleet must not be split between two rounds that both then lack devices. So a round
        in which the account has a place comes first, and then the fullest round.
        """
        running = [task for task in tasks if task in self._rounds or task is self._committing]
        now = self.steady()
        viable = [t for t in running if self._presence.online(t, now) >= self._quorum(t)]
        held = [t for t, round_ in self._rounds.items() if account in round_.gathering.selected]
        wanted = {*(viable or running[:1]), *(task for task in held if task in tasks)}
        return sorted(
            (round_ for task, round_ in self._rounds.items() if task in wanted),
            key=lambda round_: (
                account not in round_.gathering.selected and account not in round_.gathering.only,
                -len(round_.gathering.selected),
            ),
        )

    def _quorum(self, task: Task) -> int:
        return self.settings.quorum(self.settings.tasks[task].cohort, self.hooks.min_survivors)

    def _later(self, task: Task) -> Later:
        """Return when to check in again. The more devices per place, the wider the window."""
        status, least = self._status(task), self.settings.retry_seconds
        crowd = status.online / self.settings.tasks[task].cohort
        latest = max(least, min(LONGEST_RETRY, least * (2 + 2 * crowd)))
        return Later(reason=status.state, earliest=least, latest=latest)

    def _status(self, task: Task) -> TaskStatus:
        progress, round_ = self.committed.progress[task], self._rounds.get(task)
        online = self._presence.online(task, self.steady())
        if self._cannot_save:
            state = State.CANNOT_SAVE
        elif task is self._committing or (round_ and round_.step is not Step.ADVERTISE):
            state = State.SUMMING
        elif round_ is None:
            state = State.PAUSED
        elif online >= self._quorum(task):
            state = State.GATHERING
        else:
            spent = online + self._presence.spent(self.steady()) >= self._quorum(task)
            state = State.BUDGET_SPENT if spent else State.TOO_FEW_DEVICES
        return TaskStatus(
            state=state,
            round=progress.round + 1,
            online=online,
            needed=self._quorum(task),
            min_lessons=self.settings.tasks[task].min_lessons,
        )
