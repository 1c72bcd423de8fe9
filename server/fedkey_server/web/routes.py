"""The routes for accounts, downloads and checking in."""

from collections.abc import AsyncIterator
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from fedkey_protocol.enrolment import Authenticator, Login, Registration, Token
from fedkey_protocol.messages import CheckIn, Hex32, Latest, Selection, Status
from fedkey_server.web.dependencies import Caller, Server, hashing

BYTES = "application/octet-stream"
CHUNK = 1 << 16
router = APIRouter(prefix="/v1")


@router.post("/accounts", status_code=201)
async def register(server: Server, request: Request, body: Registration) -> Authenticator:
    """Take up an invite. The account works from its first correct code."""
    return await hashing(request, partial(server.accounts.register, body))


@router.post("/tokens", status_code=201)
async def log_in(server: Server, request: Request, body: Login) -> Token:
    """Exchange a password and a one-time code for a device token."""
    return await hashing(request, partial(server.accounts.log_in, body))


@router.delete("/account", status_code=204)
def delete_account(server: Server, account: Caller) -> None:
    server.accounts.delete(account)


@router.get("/status")
def status(server: Server) -> Status:
    """Return what each task is doing, and how much text it asks for."""
    return server.status()


@router.get("/releases/latest")
async def latest_release(server: Server, _: Caller) -> Latest:
    return server.committed.latest


@router.get("/files/{sha256}", response_class=Response, responses={200: {"content": {BYTES: {}}}})
def download(server: Server, _: Caller, request: Request, sha256: Hex32) -> Response:
    """Return a file that a release, a manifest or a plan names."""
    data = memoryview(server.download(sha256))
    headers = {"etag": f'"{sha256}"', "cache-control": "public, max-age=31536000, immutable"}
    if headers["etag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)

    async def chunks() -> AsyncIterator[memoryview]:
        """Yield slices, as a whole file would be copied into each slow connection's buffer."""
        for start in range(0, len(data), CHUNK):
            yield data[start : start + CHUNK]

    return StreamingResponse(chunks(), 200, headers | {"content-length": str(len(data))}, BYTES)


@router.post("/check-ins")
def check_in(server: Server, account: Caller, body: CheckIn) -> Selection:
    """Ask for a place in a round of any of these tasks."""
    return server.check_in(account, body.tasks)
