"""The FastAPI application: routes, size limits and the form of errors."""

import math
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from fedkey_models.errors import first_problem
from fedkey_protocol.errors import PeerError
from fedkey_server.aggregator import Aggregator
from fedkey_server.api import router
from fedkey_server.errors import Refusal

MAX_JSON_BYTES = 1 << 17


def create_app(aggregator: Aggregator) -> FastAPI:
    app = FastAPI(
        title="fedkey aggregator",
        version=version("fedkey"),
        # The documentation pages would load scripts from another site.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.aggregator = aggregator
    app.include_router(router)
    app.add_middleware(_limit_json)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.exception_handler(Refusal)
    async def refused(_: Request, error: Refusal) -> JSONResponse:
        wait = {"Retry-After": str(math.ceil(error.retry_after))} if error.retry_after else {}
        return JSONResponse({"detail": str(error)}, error.status, wait)

    @app.exception_handler(PeerError)
    @app.exception_handler(ClientDisconnect)
    async def broke_protocol(_: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        # FastAPI's own answer repeats the input, which may be a password.
        return JSONResponse({"detail": ascii(first_problem(error))[1:-1]}, 422)

    return app


def _limit_json(app: ASGIApp) -> ASGIApp:
    """An upload has an exact size, which its route checks before it reads."""
    limited = RequestBodyLimitMiddleware(app, MAX_JSON_BYTES)

    async def choose(scope: Scope, receive: Receive, send: Send) -> None:
        await (app if scope.get("path", "").endswith("/upload") else limited)(scope, receive, send)

    return choose
