"""The FastAPI application: its routes, and the form of its errors."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from fedkey_server.aggregator import Aggregator
from fedkey_server.web import dashboard, join, prometheus, round_routes, routes
from fedkey_server.web.dependencies import HASHING_AT_ONCE
from fedkey_server.web.middleware import RequestChecks
from fedkey_server.web.short_cut import ShortCut
from fedkey_server.web.statuses import malformed_response

THREADS = 4  # they share one interpreter lock, so more would only slow the event loop


class Problem(BaseModel):
    detail: str


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = THREADS
    yield


def create_app(aggregator: Aggregator, url: str = "") -> FastAPI:
    """Return the aggregator's application. `url` is the address that devices and browsers use."""
    app = FastAPI(
        title="fedkey aggregator",
        version=version("fedkey"),
        # The documentation pages would load scripts from another site.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=_lifespan,
        responses={"4XX": {"model": Problem, "description": "Refused; see docs/protocol.md."}},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.aggregator, app.state.uploading = aggregator, Counter()
    app.state.encrypted = url.startswith("https")
    app.state.hashing, app.state.logins = CapacityLimiter(HASHING_AT_ONCE), 0
    quick = routes.quick, round_routes.quick
    others = round_routes, routes, dashboard, join, prometheus
    for router in (*(module.router for module in others), *quick):
        app.include_router(router)
    app.state.metrics = prometheus.PrometheusMetrics(aggregator)
    app.add_middleware(ShortCut, aggregator, quick)  # The one that is added last runs first.
    app.add_middleware(RequestChecks, aggregator, app.state.metrics)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        return malformed_response(error)

    return app
