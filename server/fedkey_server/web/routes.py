"""The routes for accounts, downloads and checking in."""

from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse
from pydantic_core import from_json

from fedkey_protocol.enrolment import Authenticator, Login, Registration, Token
from fedkey_protocol.messages import PROTOCOL, CheckIn, Hex32, Latest, Selection, Status
from fedkey_server.errors import OtherVersion
from fedkey_server.web.dependencies import Caller, Server, hashing

BYTES = "application/octet-stream"
CHUNK = 1 << 16
router = APIRouter(prefix="/v1")
quick = APIRouter(prefix="/v1")  # its routes take the short cut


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


@quick.get("/status")
def status(server: Server) -> Status:
    """Return what each task is doing, and how much text it asks for."""
    return server.status()


@quick.get("/releases/latest")
def latest_release(server: Server, account: Caller, protocol: int = 1) -> Latest:
    """Return the latest release. An outdated app gets it too, and may never get further."""
    if protocol < PROTOCOL:
        server.note_outdated(account)
    return server.latest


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


def _same_version(server: Server, account: Caller, request: Request) -> None:
    """Refuse another version of the protocol first, as its other fields may differ too."""
    version = None
    with suppress(ValueError, AttributeError):  # such a body is refused as malformed
        version = from_json(request["body"]).get("protocol", 1)
    if isinstance(version, int) and version < PROTOCOL:
        server.note_outdated(account)
        raise OtherVersion("this app is too old to train: please update it. Typing still works")
    if isinstance(version, int) and version > PROTOCOL:
        raise OtherVersion("the aggregator is older than this app: ask its operator to upgrade it")


@quick.post("/check-ins", dependencies=[Depends(_same_version)])
def check_in(server: Server, account: Caller, body: CheckIn) -> Selection:
    """Ask for a place in a round of any of these tasks."""
    return server.check_in(account, body.tasks, body.less, body.stay)
