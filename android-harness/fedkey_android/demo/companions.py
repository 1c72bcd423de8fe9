"""Simulated devices that join rounds beside a real phone, because a secure sum needs twelve."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from threading import Event, Thread

from fedkey_device.federated.client import Client
from fedkey_device.federated.loop import DeviceLoop
from fedkey_device.federated.pinning import connect
from fedkey_device.federated.round import Device
from fedkey_device.store import round_text
from fedkey_models.format.layout import Task
from fedkey_protocol.enrolment import Invite
from fedkey_sim.benchmark import is_held_out
from fedkey_sim.logs import by_user, read_logs

NAME = "simulated-"
MESSAGES = 300  # in each device's history
LONGEST_PAUSE = 1.0  # in seconds, so that the person with the phone does not wait long


class _DemoOver(Exception):  # noqa: N818
    """The demo is over, so the device's thread must end."""


class _NextWordDevice(Device):
    """A device that joins no other task's rounds, as the phone may have no text for them."""

    def has_text(self, task: Task, asked: int) -> bool:
        return task is Task.WORD and super().has_text(task, asked)


def histories(count: int) -> list[list[str]]:
    """Return the messages of `count` users of the default log, none of whom is held out."""
    users = by_user(read_logs([])).items()
    long = (own[:MESSAGES] for user, own in users if own[MESSAGES:] and not is_held_out(user))
    return list(islice(long, count))


def enrol(stack: ExitStack, invite: Invite, name: str) -> Client:
    """Return the client of a new account. Its connection closes with `stack`."""
    client = Client(stack.enter_context(connect(invite)), invite.key)
    client.enrol(invite.invite, name)
    return client


@contextmanager
def company(invites: Sequence[Invite], texts: Sequence[Sequence[str]]) -> Iterator[None]:
    """Run a device for each invite, each in its own thread, which joins every next-word round."""
    dismissed = Event()

    def sleep(seconds: float) -> None:
        if dismissed.wait(min(seconds, LONGEST_PAUSE)):
            raise _DemoOver

    with ExitStack() as stack:
        for n, (invite, text) in enumerate(zip(invites, texts, strict=True)):
            client = enrol(stack, invite, f"{NAME}{n + 1:02}")
            client.sleep = sleep
            device = _NextWordDevice(client, round_text(text))
            thread = Thread(target=_attend, args=[device], daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(dismissed.set)
        yield


def _attend(device: Device) -> None:
    with suppress(_DemoOver):
        DeviceLoop(device, meets=False).run()
