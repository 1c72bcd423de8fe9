"""A device's four steps of the secure sum, over HTTP. They do not depend on what is summed."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import Any

from fedkey_device.federated.client import Client, LeftOut, M, TooEarly
from fedkey_protocol.messages import Plan, Step
from fedkey_protocol.secure_sum.device import SecureDevice
from fedkey_protocol.steps import ADVERTISE, SHARE, SUBMIT, UNMASK, Answer, Exchange
from fedkey_protocol.vectors import UploadEncoding, Vector


def sum_steps(
    client: Client,
    plan: Plan,
    secure: SecureDevice,
    contribute: Callable[[], tuple[UploadEncoding, Vector]],
    summed: Callable[[], None] = lambda: None,
) -> Iterator[Step | float]:
    """Yield each step once it is done, and the seconds to wait while the next is not yet open.

    The caller does the waiting, so one thread can run many devices. `contribute` is called when it
    is time to upload, and `summed` once the upload is known to be in the sum.
    """

    def await_prompt(exchange: Exchange[M, Any]) -> Generator[float, None, M]:
        while True:
            try:
                return client.get(f"rounds/{plan.id}/{exchange.prompt_path}", exchange.prompt)
            except TooEarly as error:
                yield max(1.0, error.retry_after)

    def send(exchange: Exchange[Any, Answer], answer: Answer) -> None:
        client.put(f"rounds/{plan.id}/{exchange.answer_path}", answer)

    send(ADVERTISE, secure.keys)
    yield Step.ADVERTISE

    roster = yield from await_prompt(SHARE)
    send(SHARE, secure.share(roster))
    yield Step.SHARE

    inbox = yield from await_prompt(SUBMIT)
    send(SUBMIT, secure.submit(inbox, *contribute()))
    yield Step.SUBMIT

    request = yield from await_prompt(UNMASK)
    revealed = secure.unmask(request)
    summed()
    with suppress(LeftOut):  # The other devices' shares were enough, and the round has ended.
        send(UNMASK, revealed)
    yield Step.UNMASK
