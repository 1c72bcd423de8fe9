"""A round's routes. In each step a device GETs the prompt and PUTs its answer."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from tempfile import TemporaryFile
from typing import IO

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from fedkey_protocol import digests
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Keys, Message, Revealed, Roster, Shares, Step, UnmaskRequest
from fedkey_protocol.steps import ADVERTISE, SHARE, SUBMIT, UNMASK
from fedkey_server.errors import RateLimited, TooLarge
from fedkey_server.web.dependencies import Caller, Server
from fedkey_server.web.routes import BYTES
from fedkey_server.web.short_cut import JSON, briefly

UPLOADS_AT_ONCE = 3  # for one account, since a retry may overtake a connection that has gone dead
router = APIRouter(prefix="/v1/rounds/{plan_id}")
quick = APIRouter(prefix=router.prefix)  # its routes take the short cut


def _check_digest(body: bytes, headers: Mapping[str, str]) -> None:
    if not digests.is_intact(body, headers.get(digests.HEADER)):
        raise PeerError("the message was damaged on its way")


def _intact(request: Request, _: Caller) -> None:
    _check_digest(request["body"], request.headers)


def _with_digest(prompt: Message) -> Response:
    body = prompt.model_dump_json().encode()
    headers = {digests.HEADER: digests.content_digest(body)}
    return Response(body, headers=headers, media_type=JSON)


@quick.put(f"/{ADVERTISE.answer_path}", status_code=204, dependencies=[Depends(_intact)])
def advertise(server: Server, account: Caller, plan_id: str, keys: Keys) -> None:
    with server.round(plan_id) as round_:
        round_.advertise(account, keys)


@quick.get(f"/{SHARE.prompt_path}", response_model=Roster)
def roster(server: Server, account: Caller, plan_id: str) -> Response:
    with server.round(plan_id) as round_:
        group, _ = round_.seat(account, Step.SHARE)
        return _with_digest(group.roster)


@quick.put(f"/{SHARE.answer_path}", status_code=204, dependencies=[Depends(_intact)])
def share(server: Server, account: Caller, plan_id: str, shares: Shares) -> None:
    with server.round(plan_id) as round_:
        if not round_.has_answered(account, Step.SHARE):
            group, seat = round_.seat(account, Step.SHARE)
            group.take_shares(seat, shares)


@quick.get(f"/{SUBMIT.prompt_path}", response_model=Shares)
def inbox(server: Server, account: Caller, plan_id: str) -> Response:
    with server.round(plan_id) as round_:
        group, seat = round_.seat(account, Step.SUBMIT)
        return _with_digest(group.inbox(seat))


@router.put(
    f"/{SUBMIT.answer_path}",
    status_code=204,
    openapi_extra={"requestBody": {"required": True, "content": {BYTES: {}}}},
)
async def submit(server: Server, account: Caller, plan_id: str, request: Request) -> None:
    """Take a device's padded vector. The body is read only if the device has a seat."""

    def expected() -> int | None:
        server.note_upload(account)
        with server.round(plan_id) as round_:
            if round_.has_answered(account, Step.SUBMIT):
                return None
            return round_.seat(account, Step.SUBMIT)[0].encoding.wire_bytes

    def take(spool: IO[bytes]) -> None:
        spool.seek(0)
        _check_digest(upload := spool.read(), request.headers)
        with server.round(plan_id) as round_:
            if not round_.has_answered(account, Step.SUBMIT):
                group, seat = round_.seat(account, Step.SUBMIT)
                group.take_upload(seat, upload)

    if (size := await briefly(server, expected)) is None:
        return
    _check_size(int(request.headers.get("content-length", size)), size, whole=True)
    uploading: Counter[str] = request.app.state.uploading
    if uploading[account] >= UPLOADS_AT_ONCE:
        raise RateLimited("this device is already uploading", 5)
    uploading[account] += 1
    try:
        # Half an upload would spoil the sum, so each waits in a nameless file until it is whole.
        with TemporaryFile(dir=server.settings.data) as spool:
            async with asyncio.timeout(server.settings.deadlines[Step.SUBMIT]):
                async for chunk in request.stream():
                    _check_size(spool.tell() + len(chunk), size, whole=False)
                    spool.write(chunk)
            await run_in_threadpool(take, spool)
    finally:
        uploading[account] -= 1
        if not uploading[account]:
            del uploading[account]


def _check_size(found: int, size: int, whole: bool) -> None:
    if found > size:
        raise TooLarge(f"an upload must have {size} bytes")
    if whole and found < size:
        raise PeerError(f"an upload must have {size} bytes")


@quick.get(f"/{UNMASK.prompt_path}", response_model=UnmaskRequest)
def survivors(server: Server, account: Caller, plan_id: str) -> Response:
    with server.round(plan_id) as round_:
        group, _ = round_.seat(account, Step.UNMASK)
        return _with_digest(group.unmask_request())


@quick.put(f"/{UNMASK.answer_path}", status_code=204, dependencies=[Depends(_intact)])
def unmask(server: Server, account: Caller, plan_id: str, revealed: Revealed) -> None:
    with server.round(plan_id) as round_:
        group, seat = round_.seat(account, Step.UNMASK)
        group.take_revealed(seat, revealed)
