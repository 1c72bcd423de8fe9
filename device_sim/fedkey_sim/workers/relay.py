"""Carries HTTP requests from workers on other machines to the aggregator.

The requests travel through the process that calls the workers, so the aggregator listens only on
loopback wherever its devices run.
"""

from typing import NamedTuple

import httpx

from fedkey_sim.workers.pool import ask

Headers = list[tuple[bytes, bytes]]


class Asked(NamedTuple):
    method: str
    path: bytes
    headers: Headers
    body: bytes


class Answered(NamedTuple):
    status: int
    headers: Headers
    body: bytes


class Relayed(httpx.BaseTransport):
    """The worker's HTTP transport, which hands each request to the calling process."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        asked = Asked(request.method, request.url.raw_path, request.headers.raw, request.read())
        if not (answer := ask(asked)):
            raise httpx.ConnectError("the aggregator did not answer")
        return httpx.Response(
            answer.status, headers=answer.headers, stream=httpx.ByteStream(answer.body)
        )


def relay(http: httpx.Client, asked: Asked) -> Answered | None:
    """Send a worker's request to the server of `http`, whatever host the worker meant."""
    url = http.base_url.copy_with(raw_path=asked.path)
    try:
        response = http.request(asked.method, url, headers=asked.headers, content=asked.body)
    except httpx.TransportError:
        return None
    return Answered(response.status_code, response.headers.raw, response.content)
