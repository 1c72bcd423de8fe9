"""Simulated devices that keep a real phone company: a sum needs twelve."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from threading import Event, Thread

import pyotp

from fedkey_device.federated.client import Client, Refused
from fedkey_device.federated.pinning import connect
from fedkey_device.federated.round import Device
from fedkey_device.store import round_text
from fedkey_models.format.layout import Task
from fedkey_protocol.enrolment import Invite
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Plan
from fedkey_sim.benchmark import is_held_out
from fedkey_sim.logs import by_user, read_logs

NAME = "simulated-"
MESSAGES, PAUSE_SECONDS = 300, 1.0


class _Dismissed(Exception):  # noqa: N818
    """The company is no longer needed."""


def histories(count: int) -> list[list[str]]:
    """Of users of the default log who may be trained on."""
    users = by_user(read_logs([])).items()
    long = (own[:MESSAGES] for user, own in users if own[MESSAGES:] and not is_held_out(user))
    return list(islice(long, count))


def enrol(stack: ExitStack, invite: Invite, name: str) -> Client:
    client, password = Client(stack.enter_context(connect(invite)), invite.key), secrets.token_hex()
    secret = client.register(invite.invite, name, password).secret
    client.log_in(name, password, pyotp.TOTP(secret).now())
    return client


@contextmanager
def company(invites: Sequence[Invite], texts: Sequence[Sequence[str]]) -> Iterator[None]:
    """A device for each invite joins every next-word round. Too few, they wait for one more."""
    dismissed = Event()

    def sleep(seconds: float) -> None:
        if dismissed.wait(seconds):
            raise _Dismissed

    with ExitStack() as stack:
        for n, (invite, text) in enumerate(zip(invites, texts, strict=True)):
            client = enrol(stack, invite, f"{NAME}{n + 1:02}")
            client.sleep = sleep
            thread = Thread(target=_attend, args=[Device(client, round_text(text))], daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(dismissed.set)
        yield


def _attend(device: Device) -> None:
    with suppress(_Dismissed):
        while True:
            with suppress(Refused, PeerError):  # as when a round gave up waiting for the phone
                if isinstance(plan := device.client.check_in([Task.WORD]), Plan):
                    device.update()
                    device.join(plan)
            device.client.sleep(PAUSE_SECONDS)
