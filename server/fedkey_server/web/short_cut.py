"""A short cut past FastAPI, for the requests that every device makes again and again.

For each request, FastAPI searches its routers, solves the route's dependencies anew and hands the
route to a thread. That costs several times as much as a check-in itself. The routes of the short
cut are declared like any others, and so are in the OpenAPI document. But their parameters are
looked at only once, and they run on the event loop unless they would have to wait.

Such a route is a plain function that does little work, and does not write to the database. Its
parameters may be the `Server`, the `Caller`, the `Request`, a `Message` in the body, and values in
the URL. It returns a `Message`, a `Response` or nothing. Its dependencies are functions of the same
kind, which check the request and run first.
"""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import Parameter, isclass, signature
from typing import Any, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from fedkey_protocol.messages import Message
from fedkey_server.aggregator import Aggregator
from fedkey_server.web.dependencies import Caller, Server, caller_of
from fedkey_server.web.statuses import malformed_response

T = TypeVar("T")
JSON = "application/json"


async def briefly(server: Aggregator, work: Callable[[], T]) -> T:
    """Do short work with the aggregator: at once if nothing can hold it up, or else on a thread."""
    with server.if_free() as is_free:
        if is_free:
            return work()
    return await run_in_threadpool(work)


class ShortCut:
    """Middleware that answers for the routes of `routers`, and passes other requests on."""

    def __init__(self, app: ASGIApp, server: Aggregator, routers: Sequence[APIRouter]) -> None:
        self._app, self._server = app, server
        routes = [it for router in routers for it in router.routes if isinstance(it, APIRoute)]
        self._routes = [(route, _handler(server, route)) for route in routes]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route, handle in self._routes:
            is_its_method = scope.get("method") in (route.methods or ())
            if is_its_method and (match := route.path_regex.match(scope["path"])):
                scope["route"], scope["path_params"] = route, match.groupdict()
                response = await briefly(self._server, partial(handle, Request(scope)))
                return await response(scope, receive, send)
        await self._app(scope, receive, send)


def _handler(server: Aggregator, route: APIRoute) -> Callable[[Request], Response]:
    checks = [check.dependency for check in route.dependencies if check.dependency]
    calls = [
        (function, [_reader(server, it) for it in signature(function).parameters.values()])
        for function in (*checks, route.endpoint)
    ]

    def handle(request: Request) -> Response:
        try:
            for function, readers in calls:
                answer = function(*[read(request) for read in readers])
        except RequestValidationError as error:
            return malformed_response(error)
        if isinstance(answer, Message):
            return Response(answer.model_dump_json(), media_type=JSON)
        return answer or Response(status_code=route.status_code or 200)

    return handle


def _reader(server: Aggregator, parameter: Parameter) -> Callable[[Request], Any]:
    """Return a function that finds this parameter's value in a request."""
    name, kind = parameter.name, parameter.annotation
    if kind is Request:
        return lambda request: request
    if kind is Server:
        return lambda request: server
    if kind is Caller:
        return caller_of
    if isclass(kind) and issubclass(kind, Message):
        return lambda request: _checked("body", kind.model_validate_json, request["body"])
    validate = TypeAdapter(kind).validate_python

    def from_url(request: Request) -> Any:
        value = request.path_params.get(name) or request.query_params.get(name, parameter.default)
        return _checked(name, validate, value)

    return from_url


def _checked(place: str, validate: Callable[[Any], T], value: Any) -> T:
    try:
        return validate(value)
    except ValidationError as error:
        problems = [problem | {"loc": (place, *problem["loc"])} for problem in error.errors()]
        raise RequestValidationError(problems) from None
