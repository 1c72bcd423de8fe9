"""The loop of an unattended device: follow the releases, check in, and join rounds.

The loop outlives whatever goes wrong with the network or the aggregator, and pauses for longer
after each failure in a row. It touches no disk, and all its waiting goes through the client's
`sleep`, so a load test can run a thousand of them. `phone.py` adds a real device's folder.
"""

import random
from collections.abc import Callable

from fedkey_common.errors import InputError
from fedkey_device.federated.client import LeftOut, LoggedOut, Refused
from fedkey_device.federated.round import Device
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Later, Status

IDLE_SECONDS = 60.0  # between attempts, while there is nothing that the device could join
LEAST_PAUSE, FIRST_PAUSE, LONGEST_PAUSE = 0.2, 2.0, 600.0  # in seconds


class KeptLastModel(Exception):  # noqa: N818
    """A release could not be installed, so the device keeps the model that it has."""


class Idle(Exception):  # noqa: N818
    """The device has no task to offer. The message says why."""


class DeviceLoop:
    """Runs one device. `report` is told, in a few words, whenever the device's state changes."""

    def __init__(self, device: Device, report: Callable[[str], None] = lambda news: None) -> None:
        self.device, self._client, self._report = device, device.client, report
        self._last_news = ""

    def run(self, rounds: int | None = None) -> None:
        """Run until that many rounds are finished, or for ever.

        Raise LoggedOut if the token is no longer valid. Raise Idle if a number of rounds was asked
        for and the device has nothing to join them with.
        """
        finished, pause = 0, FIRST_PAUSE
        while rounds is None or finished < rounds:
            try:
                finished += self.try_round()
                pause = FIRST_PAUSE
            except LoggedOut:
                raise
            except Idle as reason:
                if rounds is not None:
                    raise
                self._wait(f"not joining: {reason}", IDLE_SECONDS)
            except LeftOut as reason:
                self._wait(f"left the round: {reason}", random.uniform(LEAST_PAUSE, 1))
            except (Refused, PeerError, KeptLastModel, InputError) as reason:
                asked = reason.retry_after if isinstance(reason, Refused) else 0
                self._wait(str(reason), max(asked, random.uniform(pause / 2, pause)))
                pause = min(2 * pause, LONGEST_PAUSE)

    def try_round(self) -> bool:
        """Check in once, and join the round if selected. Return whether a round was finished."""
        self.update()
        self.prepare_text()
        status = self._client.get("status", Status)
        if not (tasks := self.device.tasks(status)):
            raise Idle("this device has too little text for any task; give it a longer log")
        plan = self._client.check_in([*tasks])
        if isinstance(plan, Later):
            seconds = max(LEAST_PAUSE, random.uniform(plan.earliest, plan.latest))
            self._wait(f"not selected: {plan.reason}", seconds)
            return False
        self.update()  # A release may have come out since the first look.
        task = status.tasks.get(plan.task)
        waiting = f"; {task.state}, so it waits" if task and task.online < task.needed else ""
        self._say(f"{plan.task} round {plan.number}: selected{waiting}")
        self.device.join(plan)
        self._say(f"{plan.task} round {plan.number}: finished")
        return True

    def update(self) -> None:
        """Switch to the latest release."""
        self.device.update()

    def prepare_text(self) -> None:
        """Bring `device.text` up to date before a check-in, or raise Idle. Here it is fixed."""

    def _wait(self, reason: str, seconds: float) -> None:
        self._say(reason)
        self._client.sleep(seconds)

    def _say(self, news: str) -> None:
        if news != self._last_news:
            self._report(news)
        self._last_news = news
