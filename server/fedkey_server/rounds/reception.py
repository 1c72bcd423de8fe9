"""The answer to a check-in: a place in a round, a time to ask again, or the next meeting.

A round is never refused for being outside a meeting. Meetings only tell a phone when others will be
there, and when to stop waiting for them. The caller holds the aggregator's lock.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from fedkey_models.format.layout import Task
from fedkey_protocol.messages import (
    ROUND_SECONDS,
    Later,
    Meetings,
    Selected,
    Selection,
    State,
    Step,
)
from fedkey_protocol.signing import sign
from fedkey_server.accounts.accounts import count_enrolled
from fedkey_server.clocks import Clock
from fedkey_server.privacy import ledger
from fedkey_server.rounds import spoilers
from fedkey_server.rounds.attendance import Attendance, Standing
from fedkey_server.rounds.meetings import Timetable, is_open
from fedkey_server.rounds.round import Round
from fedkey_server.rounds.selection import Presence
from fedkey_server.settings import Settings
from fedkey_server.storage.storage import Storage

LONGEST_RETRY = 900.0  # seconds between a device's check-ins
PATIENCE_SECONDS = 300.0  # outside a meeting, devices wait this long after the last arrival
RECOUNT_SECONDS = 60.0  # how often the fleet's size is read from the database


@dataclass
class OpenRounds:
    """What the aggregator is doing now. It changes this, and the reception reads it."""

    rounds: dict[Task, Round] = field(default_factory=dict)  # the longest open first
    committing: Task | None = None
    cannot_save: bool = False


class Reception:
    def __init__(
        self,
        storage: Storage,
        settings: Settings,
        floor: int,  # the fewest devices in a sum
        current: OpenRounds,
        clock: Clock,
        steady: Clock,
    ) -> None:
        self._storage, self._settings, self._floor = storage, settings, floor
        self._current, self._clock, self._steady = current, clock, steady
        self.presence = Presence()
        self.attendance = Attendance(storage, 60 * settings.meeting_minutes, clock)
        self._timetable, self._counted_at = Timetable.for_fleet(0, 1), -math.inf
        with storage.read() as db:
            self.left_out = spoilers.left_out(db)

    def check_in(
        self, account: str, offered: Collection[Task], less: Mapping[Task, int], stay: float | None
    ) -> Selection:
        """Answer a device that has all the text for the `offered` tasks, and `less` for others."""
        meetings = self.timetable().meetings(account, self._clock())
        answer = self._answer(account, offered, less, stay, meetings)
        if isinstance(answer, Round):
            signature = sign(self._storage.keys.signing, answer.plan)
            selected = Selected(plan=answer.plan, signature=signature)
            return Selection(selected=selected, meetings=meetings)
        if isinstance(answer, Later):
            return Selection(later=answer, meetings=meetings)
        if stay is None:
            later = Later(reason=answer, earliest=LONGEST_RETRY / 2, latest=LONGEST_RETRY)
        else:
            self.presence.leave(account)
            later = Later(reason=answer, earliest=meetings.next, latest=meetings.next, leave=True)
        return Selection(later=later, meetings=meetings)

    def state(self, task: Task) -> State:
        round_, now = self._current.rounds.get(task), self._steady()
        if self._current.cannot_save:
            return State.CANNOT_SAVE
        if task is self._current.committing or (round_ and round_.step is not Step.ADVERTISE):
            return State.SUMMING
        if round_ is None:
            return State.PAUSED
        if self._is_viable(task, now):
            return State.GATHERING
        spent = self.presence.online(task, now) + self.presence.spent(now) >= self.quorum(task)
        return State.BUDGET_SPENT if spent else State.TOO_FEW_DEVICES

    def quorum(self, task: Task) -> int:
        return self._settings.quorum(self._settings.tasks[task].cohort, self._floor)

    def text_needed(self, task: Task) -> int:
        """Return the training examples that a device needs now.

        That is the wanted amount if a whole cohort of the online devices has it. Otherwise it falls
        until they do, or until every device that is above its own floor can join.
        """
        wanted = self._settings.tasks[task]
        if not wanted.follows_fleet:
            return wanted.min_lessons
        return self.presence.text_of(task, wanted.cohort, wanted.min_lessons, self._steady())

    def enrolled(self) -> int:
        with self._storage.read() as db:
            return count_enrolled(db)

    def timetable(self) -> Timetable:
        if self._steady() - self._counted_at >= RECOUNT_SECONDS:
            cohort = max(task.cohort for task in self._settings.tasks.values())
            minutes, self._counted_at = self._settings.meeting_minutes, self._steady()
            self._timetable = Timetable.for_fleet(self.enrolled(), cohort, minutes)
        return self._timetable

    def _answer(
        self,
        account: str,
        offered: Collection[Task],
        less: Mapping[Task, int],
        stay: float | None,
        meetings: Meetings,
    ) -> Round | Later | State:
        """Return the device's round, or when to ask again, or the reason that it need not wait."""
        now = self._steady()
        if self._is_left_out(account):
            self.attendance.note(account, Standing.LEFT_OUT)
            return State.LEFT_OUT
        if not self._has_budget(account):
            self.presence.note_spent(account, now + LONGEST_RETRY)
            self.attendance.note(account, Standing.NO_BUDGET)
            return State.BUDGET_SPENT
        leaves = math.inf if stay is None else now + stay
        tasks = self._admit(account, offered, less, now, leaves)
        if not tasks:
            return State.TOO_LITTLE_TEXT
        if leaves < now + ROUND_SECONDS:
            return State.NEXT_MEETING
        running = [task for task in tasks if self._is_running(task)]
        viable = [task for task in running if self._is_viable(task, now)]
        # A phone at a meeting gets no place until enough are there, so no download is in vain.
        wanted = viable or (running[:1] if stay is None else [])
        for round_ in self._rounds_for(account, tasks, wanted):
            if self._has_budget(account, beside=round_) and round_.select(account, now, leaves):
                if len(tasks) > 1:
                    round_.gathering.had_a_choice.add(account)
                return round_
        later = self._later((viable or running or tasks)[0], now)
        if stay is None:
            return later
        if not running:
            return later.reason
        more_may_come = is_open(meetings) or now - self.presence.last_arrival < PATIENCE_SECONDS
        if (more_may_come or viable) and later.earliest <= stay - ROUND_SECONDS:
            return later.model_copy(update={"latest": min(later.latest, stay - ROUND_SECONDS)})
        return State.NEXT_MEETING

    def _admit(
        self,
        account: str,
        offered: Collection[Task],
        less: Mapping[Task, int],
        now: float,
        leaves: float,
    ) -> list[Task]:
        """Count the device as present, and return the tasks that it has enough text for."""
        known = self._settings.tasks
        less = {t: n for t, n in less.items() if t not in offered and n >= known[t].least_lessons}
        tasks = [task for task in known if task in offered or task in less]
        if tasks:
            back_by = now + self._longest_wait(tasks[0], now)
            self.presence.note(account, tasks, back_by, less, leaves - ROUND_SECONDS, now)
        tasks = [task for task in tasks if task in offered or less[task] >= self.text_needed(task)]
        together = max((self.presence.online(task, now) for task in tasks), default=0)
        standing = Standing.READY if tasks else Standing.SHORT_OF_TEXT
        self.attendance.note(account, standing, tasks, together)
        return tasks

    def _is_left_out(self, account: str) -> bool:
        if account in self.left_out:  # the operator may have let it back in
            with self._storage.read() as db:
                self.left_out = spoilers.left_out(db)
        return account in self.left_out

    def _has_budget(self, account: str, beside: Round | None = None) -> bool:
        """Return whether the account's privacy budget allows one more sum.

        If that sum is the round `beside`, the account's places in other rounds count as spent.
        """
        if not (privacy := self._settings.privacy):
            return True
        others = (it for it in self._current.rounds.values() if beside and it is not beside)
        held = sum(other.may_yet_reveal(account) for other in others)
        return privacy.allows(ledger.spent_by(self._storage, account), 1 + held)

    def _rounds_for(self, account: str, tasks: list[Task], wanted: list[Task]) -> list[Round]:
        """Return the rounds of the `wanted` tasks and those in which it has a place, best first.

        A small fleet must not be split between two rounds that both then lack devices. So a round
        in which the account has a place comes first, then the one that others with a choice have
        joined, and then the one whose turn it is. Devices with text for one task only have no say,
        or their task would always come first.
        """
        choices = [
            (round_, holds)
            for task, round_ in self._current.rounds.items()
            if task in tasks and ((holds := round_.gathering.holds(account)) or task in wanted)
        ]
        choices.sort(key=lambda it: (not it[1], -len(it[0].gathering.had_a_choice)))
        return [round_ for round_, _ in choices]

    def _is_running(self, task: Task) -> bool:
        return task in self._current.rounds or task is self._current.committing

    def _is_viable(self, task: Task, now: float) -> bool:
        return self.presence.online(task, now) >= self.quorum(task)

    def _later(self, task: Task, now: float) -> Later:
        """Return when to check in again."""
        earliest, latest = self._settings.retry_seconds, self._longest_wait(task, now)
        return Later(reason=self.state(task), earliest=earliest, latest=latest)

    def _longest_wait(self, task: Task, now: float) -> float:
        """The more devices there are for each place, the longer they may wait."""
        least = self._settings.retry_seconds
        crowd = self.presence.online(task, now) / self._settings.tasks[task].cohort
        return max(least, min(LONGEST_RETRY, least * (2 + 2 * crowd)))
