"""A device's client that calls an aggregator in the same process, without HTTP."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import httpx

from fedkey_device.federated.client import Client, M, TooEarly, refusal_kind
from fedkey_protocol.messages import (
    CheckIn,
    Keys,
    Message,
    Release,
    Revealed,
    Selection,
    Shares,
    Step,
)
from fedkey_protocol.steps import ADVERTISE, SHARE, SUBMIT, UNMASK
from fedkey_server.aggregator import Aggregator
from fedkey_server.errors import Refusal
from fedkey_server.web.statuses import status_of

_EXCHANGES = ADVERTISE, SHARE, SUBMIT, UNMASK
_PROMPTS = {exchange.prompt_path: exchange.step for exchange in _EXCHANGES}
_ANSWERS = {exchange.answer_path: exchange.step for exchange in _EXCHANGES}


class DirectClient(Client):
    """Its requests take no time, but it holds each upload back for `training_seconds`."""

    def __init__(self, aggregator: Aggregator, account: str, training_seconds: float) -> None:
        unused = httpx.Client(base_url="http://localhost", transport=httpx.BaseTransport())
        super().__init__(unused, aggregator.key, clock=aggregator.steady)
        self._aggregator, self._account = aggregator, account
        self.training_seconds = training_seconds
        self._trained_for = ""  # the id of a plan

    def release(self) -> Release:
        return self._aggregator.latest.release

    def file(self, sha256: str) -> bytes:
        with _refusals():
            return self._aggregator.download(sha256)

    def get(self, path: str, kind: type[M]) -> M:
        if path == "status":
            return cast(M, self._aggregator.status())
        _, plan_id, prompt = path.split("/")
        with _refusals(), self._aggregator.round(plan_id) as round_:
            group, seat = round_.seat(self._account, step := _PROMPTS[prompt])
        if step is Step.SHARE:
            return cast(M, group.roster)
        if step is Step.UNMASK:
            return cast(M, group.unmask_request())
        if self._trained_for != plan_id:
            self._trained_for = plan_id
            raise TooEarly("the phone is training", self.training_seconds)
        return cast(M, group.inbox(seat))

    def put(self, path: str, body: Message | bytes) -> None:
        _, plan_id, answer = path.split("/")
        if isinstance(body, bytes):
            self._aggregator.note_upload(self._account)
        with _refusals(), self._aggregator.round(plan_id) as round_:
            if isinstance(body, Keys):
                return round_.advertise(self._account, body)
            group, seat = round_.seat(self._account, _ANSWERS[answer])
            if isinstance(body, Shares):
                group.take_shares(seat, body)
            elif isinstance(body, Revealed):
                group.take_revealed(seat, body)
            else:
                group.take_upload(seat, cast(bytes, body))

    def _select(self, request: CheckIn) -> Selection:
        with _refusals():
            return self._aggregator.check_in(
                self._account, request.tasks, request.less, request.stay
            )


@contextmanager
def _refusals() -> Iterator[None]:
    """Raise what a device would make of the aggregator's refusal, had it come over HTTP."""
    try:
        yield
    except Refusal as refusal:
        raise refusal_kind(status_of(refusal))(str(refusal), refusal.retry_after or 0) from None
