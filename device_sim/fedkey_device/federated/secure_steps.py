"""The four steps of the secure sum over HTTP, whatever is summed."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress

from fedkey_device.federated.client import Client, LeftOut, M, TooEarly
from fedkey_protocol.messages import Plan, Roster, Shares, Step, UnmaskRequest
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.vectors import UploadEncoding, Vector


def sum_steps(
    client: Client,
    plan: Plan,
    secure: SecureDevice,
    contribute: Callable[[], tuple[UploadEncoding, Vector]],
    summed: Callable[[], None] = lambda: None,  # called once the upload is known to be in the sum
) -> Iterator[Step | float]:
    """Yields each step when it is done, and the seconds to wait while others are at work."""
    path = f"rounds/{plan.id}"
    client.put(f"{path}/keys", secure.keys)
    yield Step.ADVERTISE

    roster = yield from _await(client, f"{path}/roster", Roster)
    client.put(f"{path}/shares", secure.share(roster))
    yield Step.SHARE

    inbox = yield from _await(client, f"{path}/inbox", Shares)
    client.put(f"{path}/upload", secure.submit(inbox, *contribute()))
    yield Step.SUBMIT

    request = yield from _await(client, f"{path}/survivors", UnmaskRequest)
    revealed = secure.unmask(request)
    summed()
    with suppress(LeftOut):  # the others' shares were enough
        client.put(f"{path}/revealed", revealed)
    yield Step.UNMASK


def _await(client: Client, path: str, kind: type[M]) -> Generator[float, None, M]:
    while True:
        try:
            return client.get(path, kind)
        except TooEarly as error:
            yield max(1.0, error.retry_after)
