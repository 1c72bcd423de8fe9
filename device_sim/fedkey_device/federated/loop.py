"""The loop of an unattended device: come to each meeting, follow the releases, and join rounds.

The loop outlives whatever goes wrong with the network or the aggregator, and pauses for longer
after each failure in a row. It touches no disk. A visit yields the seconds to wait, and only `run`
sleeps, so a benchmark can play many devices on a simulated clock. `timetable.py` decides when to
visit, and `phone.py` adds a real device's folder.
"""

import math
import random
from collections.abc import Callable, Generator

from fedkey_common.errors import InputError
from fedkey_device.federated.client import LeftOut, LoggedOut, Outdated, Refused
from fedkey_device.federated.round import Device
from fedkey_device.federated.timetable import OUTDATED_SECONDS, Timetable
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Later, Plan, Status

LEAST_PAUSE, FIRST_PAUSE, LONGEST_PAUSE = 0.2, 2.0, 600.0  # in seconds

Waits = Generator[float, None, None]


class KeptLastModel(Exception):  # noqa: N818
    """A release could not be installed, so the device keeps the model that it has."""


class Idle(Exception):  # noqa: N818
    """The device has no task to offer. The message says why."""


class _Dismissed(Exception):  # noqa: N818
    """The aggregator has told the device to come back for the next meeting."""


class DeviceLoop:
    """Runs one device. `report` is told, in a few words, whenever the device's state changes.

    Without `meets`, the device ignores the meetings and stays online, as a load test's devices do.
    """

    def __init__(
        self,
        device: Device,
        report: Callable[[str], None] = lambda news: None,
        meets: bool = True,
    ) -> None:
        self.device, self._client, self._report = device, device.client, report
        self.timetable, self._meets = Timetable(), meets
        self.random = random.Random()  # spreads the device's requests over time
        self.finished = 0  # rounds
        self._last_news = ""

    def run(self, rounds: int | None = None) -> None:
        """Run until that many more rounds are finished, or for ever.

        Raise LoggedOut if the token is no longer valid. If a number of rounds was asked for and
        the device cannot join any, raise Idle or Outdated.
        """
        goal = math.inf if rounds is None else self.finished + rounds
        while self.finished < goal:
            if seconds := self.timetable.wait(self._client.clock()):
                self._say(f"offline for {math.ceil(seconds / 60)} min, until the next meeting")
                self._client.sleep(seconds)
            for pause in self.visit(goal):
                self._client.sleep(pause)

    def visit(self, goal: float = math.inf) -> Waits:
        """Join rounds until it is time to leave, or until `finished` has reached the goal."""
        clock, timetable = self._client.clock, self.timetable
        began, pause = clock(), FIRST_PAUSE
        try:
            while self.finished < goal:
                stay = timetable.stay(began, clock()) if self._meets else None
                if stay == 0:
                    return
                try:
                    yield from self._try_round(stay)
                    pause = FIRST_PAUSE
                except (LoggedOut, Outdated):
                    raise
                except LeftOut as reason:
                    self._say(f"left the round: {reason}")
                    yield self.random.uniform(LEAST_PAUSE, 1)
                except (Refused, PeerError, KeptLastModel, InputError) as reason:
                    self._say(str(reason))
                    asked = reason.retry_after if isinstance(reason, Refused) else 0
                    yield max(asked, self.random.uniform(pause / 2, pause))
                    pause = min(2 * pause, LONGEST_PAUSE)
        except _Dismissed:
            return
        except (Idle, Outdated) as reason:
            if goal < math.inf:
                raise
            self._say(f"not joining: {reason}")
            if isinstance(reason, Outdated):
                timetable.postpone(OUTDATED_SECONDS, clock())
        finally:
            timetable.end_visit(began, clock())

    def update(self) -> None:
        """Switch to the latest release."""
        self.device.update()

    def prepare_text(self) -> None:
        """Bring `device.text` up to date before a check-in, or raise Idle. Here it is fixed."""

    def _try_round(self, stay: float | None) -> Waits:
        """Check in once, and join the round if selected."""
        asked = self._client.clock()
        self.update()
        self.prepare_text()
        status = self._client.get("status", Status)
        tasks, less = self.device.tasks(status), self.device.less(status)
        if stay:  # A download may have taken some of the time.
            stay = max(0.0, stay - (self._client.clock() - asked))
        # A device with too little text checks in too, to be counted and to hear of the meetings.
        answer = self._client.check_in([*tasks], less, stay)
        if self._client.meetings:
            self.timetable.hear(self._client.meetings, self._client.clock())
        if not tasks and not less:
            raise Idle("this device has too little text for any task; give it a longer log")
        if isinstance(answer, Later):
            self._say(f"not selected: {answer.reason}")
            if answer.leave:
                raise _Dismissed
            yield max(LEAST_PAUSE, self.random.uniform(answer.earliest, answer.latest))
        else:
            yield from self._join(answer, status)

    def _join(self, plan: Plan, status: Status) -> Waits:
        self.update()  # A release may have come out since the first look.
        task = status.tasks.get(plan.task)
        waiting = f"; {task.state}, so it waits" if task and task.online < task.needed else ""
        name = "ballot for new words" if plan.ballot else f"{plan.task} round {plan.number}"
        self._say(f"{name}: selected{waiting}")
        try:
            yield from self.device.waits(plan)
        finally:
            self.timetable.work = self.device.work_seconds
        self.finished += 1
        self._say(f"{name}: finished")

    def _say(self, news: str) -> None:
        if news != self._last_news:
            self._report(news)
        self._last_news = news
