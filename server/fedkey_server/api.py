"""The HTTP routes. Each step of a round is a GET of what to answer and a PUT of the answer."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from fedkey_models.bundle import Manifest
from fedkey_models.layout import Task
from fedkey_protocol import messages
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Step
from fedkey_server.aggregator import Aggregator
from fedkey_server.errors import Refusal

BYTES = "application/octet-stream"
router = APIRouter(prefix="/v1")


async def _aggregator(request: Request) -> Aggregator:
    aggregator: Aggregator = request.app.state.aggregator
    return aggregator


async def _address(request: Request) -> str:
    return request.client.host if request.client else ""


Server = Annotated[Aggregator, Depends(_aggregator)]
Address = Annotated[str, Depends(_address)]


def _account(
    server: Server, bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]
) -> str:
    return server.accounts.owner(bearer.credentials)


Caller = Annotated[str, Depends(_account)]


@router.post("/accounts", status_code=201)
def register(
    server: Server, address: Address, request: messages.Registration
) -> messages.Authenticator:
    """Take up an invite. The account works from its first correct code."""
    return server.accounts.register(request, address)


@router.post("/tokens", status_code=201)
def log_in(server: Server, address: Address, request: messages.Login) -> messages.Token:
    """Exchange a password and a one-time code for a device token."""
    return server.accounts.log_in(request, address)


@router.get("/releases/latest")
def latest_release(server: Server, _: Caller) -> Manifest:
    return server.release.manifest


@router.get("/files/{sha256}", response_class=Response)
def download(server: Server, _: Caller, sha256: messages.Hex32) -> Response:
    """A file that a manifest or a plan names."""
    return Response(server.download(sha256), media_type=BYTES)


@router.get("/tasks/{task}/plan")
def plan(server: Server, _: Caller, task: Task) -> messages.Plan:
    if current := server.plan(task):
        return current
    raise Refusal(HTTPStatus.GONE, "this task has no more rounds")


@router.put("/rounds/{plan_id}/keys", status_code=204)
def advertise(server: Server, account: Caller, plan_id: str, keys: messages.Keys) -> None:
    """Check in."""
    with server.round(plan_id) as round_:
        round_.check_in(account, keys, server.clock())


@router.get("/rounds/{plan_id}/roster")
def roster(server: Server, account: Caller, plan_id: str) -> messages.Roster:
    with server.round(plan_id) as round_:
        group, _ = round_.seat(account, Step.SHARE)
        return group.roster


@router.put("/rounds/{plan_id}/shares", status_code=204)
def share(server: Server, account: Caller, plan_id: str, shares: messages.Shares) -> None:
    with server.round(plan_id) as round_:
        group, seat = round_.seat(account, Step.SHARE)
        group.take_shares(seat, shares)


@router.get("/rounds/{plan_id}/inbox")
def inbox(server: Server, account: Caller, plan_id: str) -> messages.Shares:
    with server.round(plan_id) as round_:
        group, seat = round_.seat(account, Step.SUBMIT)
        return group.inbox(seat)


@router.put(
    "/rounds/{plan_id}/upload",
    status_code=204,
    openapi_extra={"requestBody": {"required": True, "content": {BYTES: {}}}},
)
async def submit(server: Server, account: Caller, plan_id: str, request: Request) -> None:
    """The padded vector. It is read only from a device that has a seat."""

    def expected() -> int:
        with server.round(plan_id) as round_:
            return round_.seat(account, Step.SUBMIT)[0].lanes.wire_bytes

    def take() -> None:
        with server.round(plan_id) as round_:
            group, seat = round_.seat(account, Step.SUBMIT)
            group.take_upload(seat, upload)

    size = await run_in_threadpool(expected)
    if request.headers.get("content-length") != str(size):
        raise PeerError(f"an upload must have {size} bytes")
    upload = await request.body()
    await run_in_threadpool(take)


@router.get("/rounds/{plan_id}/survivors")
def survivors(server: Server, account: Caller, plan_id: str) -> messages.UnmaskRequest:
    with server.round(plan_id) as round_:
        group, _ = round_.seat(account, Step.UNMASK)
        return group.unmask_request()


@router.put("/rounds/{plan_id}/revealed", status_code=204)
def unmask(server: Server, account: Caller, plan_id: str, revealed: messages.Revealed) -> None:
    with server.round(plan_id) as round_:
        group, seat = round_.seat(account, Step.UNMASK)
        group.take_revealed(seat, revealed)
