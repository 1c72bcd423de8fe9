"""The checks on every request before a route sees it: its token, its rate and its size."""

import asyncio
import logging
import re
import time
from contextlib import suppress
from itertools import accumulate

from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fedkey_protocol.errors import PeerError
from fedkey_protocol.steps import ADVERTISE, SHARE, SUBMIT, UNMASK
from fedkey_server.accounts.throttle import Throttle, network_of
from fedkey_server.aggregator import Aggregator
from fedkey_server.errors import BrokeProtocol, Refusal, StorageFailed, TooLarge, TooSlow
from fedkey_server.storage.storage import FAILURES, describe
from fedkey_server.web.prometheus import PrometheusMetrics
from fedkey_server.web.statuses import refusal_response

log = logging.getLogger(__name__)

MAX_BODY, MAX_NESTING, BODY_SECONDS = 1 << 17, 8, 30
# Requests per minute. Many phones share a carrier's address, so those with tokens count by account.
BY_ACCOUNT, BY_ADDRESS = 600, 300
MALFORMED = {400, 413, 422}

_ANSWERS = "|".join(exchange.answer_path for exchange in (ADVERTISE, SHARE, SUBMIT, UNMASK))
_ROUND = re.compile(f"/v1/rounds/([^/]+)/({_ANSWERS})")
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_DEPTH = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]


class RequestChecks:
    """Puts the caller's `account` and `address`, and the `body`, into the request's scope.

    It also answers refusals, and expels a device from a round for a malformed answer.
    """

    def __init__(self, app: ASGIApp, aggregator: Aggregator, metrics: PrometheusMetrics) -> None:
        self._app, self._aggregator, self._metrics = app, aggregator, metrics
        self._rate = Throttle(60, "too many requests", aggregator.steady)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, began = Request(scope, receive), time.monotonic()
        scope["account"] = None
        step = _ROUND.fullmatch(scope["path"]) if scope["method"] == "PUT" else None

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                if step and scope["account"] and message["status"] in MALFORMED:
                    await run_in_threadpool(self._expel, step[1], scope["account"])
                message["headers"] = [*message["headers"], *_HEADERS]
                if all(name != b"cache-control" for name, _ in message["headers"]):
                    message["headers"].append((b"cache-control", b"no-store"))
                route = getattr(scope.get("route"), "name", "none")
                self._metrics.answered(route, message["status"], time.monotonic() - began)
            await send(message)

        try:
            if scope["path"] != "/healthz":
                await self._admit(request)
            # An upload has an exact size, which its route checks before it reads.
            if not (step and step[2] == SUBMIT.answer_path):
                scope["body"] = body = await _small_body(request)
                receive = _replay(body, receive)
            return await self._app(scope, receive, answer)
        except Refusal as error:
            # Copy the error: its traceback would keep this frame, and a whole round, in a cycle.
            refusal = type(error)(str(error), error.retry_after)
        except PeerError as error:
            refusal = BrokeProtocol(str(error))
        except (ClientDisconnect, TimeoutError):
            refusal = TooSlow("the body did not arrive in time")
        except FAILURES as error:
            log.error(f"storage failed: {describe(error)}")
            self._aggregator.request_failed.set()
            refusal = StorageFailed("the aggregator cannot save", 10)
        await refusal_response(refusal)(scope, receive, answer)

    async def _admit(self, request: Request) -> None:
        scope = request.scope
        scope["address"] = network_of(scope["client"][0] if scope.get("client") else "")
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            owner, at_once = self._aggregator.accounts.owner, self._aggregator.storage.reads_at_once
            scope["account"] = owner(token) if at_once else await run_in_threadpool(owner, token)
        if self._aggregator.hooks.throttle:
            if scope["account"]:
                self._rate.charge(("account", scope["account"]), BY_ACCOUNT)
            else:
                self._rate.charge(("address", scope["address"]), BY_ADDRESS)

    def _expel(self, plan_id: str, account: str) -> None:
        with suppress(Refusal), self._aggregator.round(plan_id) as round_:
            round_.expel(account)


async def _small_body(request: Request) -> bytes:
    """Return the request's body, or raise TooLarge if it is too long or too deeply nested."""
    _check_length(int(request.headers.get("content-length", 0)))
    body, more = bytearray(), True
    async with asyncio.timeout(BODY_SECONDS):
        while more:  # `request.stream()` does the same at several times the cost
            if (message := await request.receive())["type"] == "http.disconnect":
                raise ClientDisconnect
            body += message.get("body", b"")
            more = message.get("more_body", False)
            _check_length(len(body))
    if _is_too_deep(body):
        raise TooLarge(f"JSON may be nested at most {MAX_NESTING} deep")
    return bytes(body)


def _check_length(length: int) -> None:
    if length > MAX_BODY:
        raise TooLarge(f"a body may have at most {MAX_BODY} bytes")


def _is_too_deep(body: bytearray) -> bool:
    if body.count(b"[") + body.count(b"{") <= MAX_NESTING:  # as in every message of a device
        return False
    brackets = re.sub(rb"[^\[\]{}]+", b"", _STRING.sub(b"", body))
    return any(depth > MAX_NESTING for depth in accumulate(map(_DEPTH.__getitem__, brackets)))


def _replay(body: bytes, receive: Receive) -> Receive:
    """Return a `receive` that first gives the body that has already been read."""
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return pending.pop() if pending else await receive()

    return again
