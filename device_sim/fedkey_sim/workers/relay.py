"""HTTP from workers on other machines, carried to the aggregator by the process that calls them.

So the aggregator listens on loopback alone, wherever its devices are.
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
    """The worker's end."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        asked = Asked(request.method, request.url.raw_path, request.headers.raw, request.read())
        if not (it := ask(asked)):
            raise httpx.ConnectError("the aggregator did not answer")
        return httpx.Response(it.status, headers=it.headers, stream=httpx.ByteStream(it.body))


def relay(http: httpx.Client, asked: Asked) -> Answered | None:
    """To the client's own server, and to no other."""
    url = http.base_url.copy_with(raw_path=asked.path)
    try:
        response = http.request(asked.method, url, headers=asked.headers, content=asked.body)
    except httpx.TransportError:
        return None
    return Answered(response.status_code, response.headers.raw, response.content)
