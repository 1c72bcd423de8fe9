"""What routes are given: the aggregator, the caller, and a queue for hashing passwords."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from anyio import to_thread
from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from fedkey_server.aggregator import Aggregator
from fedkey_server.errors import NotAuthenticated, RateLimited

T = TypeVar("T")
HASHING_AT_ONCE, HASHING_QUEUE = 1, 32  # a hash takes 64 MiB and a whole core


def caller_of(request: Request) -> str:
    """Return the account that the middleware found, or raise NotAuthenticated."""
    if not (account := request["account"]):
        raise NotAuthenticated("unknown or revoked token; log in again")
    return str(account)


async def _aggregator(request: Request) -> Aggregator:
    """FastAPI would call a plain function on a thread."""
    aggregator: Aggregator = request.app.state.aggregator
    return aggregator


async def _account(
    request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]
) -> str:
    """HTTPBearer is for the OpenAPI document."""
    return caller_of(request)


Server = Annotated[Aggregator, Depends(_aggregator)]
Caller = Annotated[str, Depends(_account)]


async def hashing(request: Request, work: Callable[[str], T]) -> T:
    """Run `work(address)` on a thread of its own, so that a flood of logins delays no round."""
    # The limiter's own count of waiters lags behind a burst of requests, so they are counted here.
    state = request.app.state
    if state.logins >= HASHING_AT_ONCE + HASHING_QUEUE:
        raise RateLimited("too many logins at once", 5)
    state.logins += 1
    try:
        return await to_thread.run_sync(work, request["address"], limiter=state.hashing)
    finally:
        state.logins -= 1
