"""The aggregator's HTTP API, as a device calls it."""

from http import HTTPStatus
from typing import TypeVar

import httpx
from pydantic import ValidationError

from fedkey_models.bundle import Manifest, digest
from fedkey_models.errors import first_problem
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Authenticator, Login, Message, Registration, Token

M = TypeVar("M", bound=Message)


class Refused(Exception):  # noqa: N818
    """The aggregator turned a request down."""


class LeftOut(Refused):
    """The round went on, or ended, without this device."""


class TooEarly(Refused):
    """The step has not opened yet."""


_REFUSALS: dict[int, type[Refused]] = {HTTPStatus.GONE: LeftOut, HTTPStatus.TOO_EARLY: TooEarly}


class Client:
    def __init__(self, http: httpx.Client, token: str | None = None) -> None:
        self._http, self.token = http, token
        self.sent = self.received = 0  # bytes, in bodies

    def register(self, invite: str, name: str, password: str) -> Authenticator:
        request = Registration(invite=invite, name=name, password=password)
        return _parse(Authenticator, self._call("POST", "accounts", request))

    def log_in(self, name: str, password: str, code: str) -> None:
        request = Login(name=name, password=password, code=code)
        self.token = _parse(Token, self._call("POST", "tokens", request)).token

    def manifest(self) -> Manifest:
        return Manifest.parse(self._call("GET", "releases/latest"), "the latest release")

    def file(self, sha256: str) -> bytes:
        data = self._call("GET", f"files/{sha256}")
        if digest(data) != sha256:
            raise PeerError("a download is damaged")
        return data

    def get(self, path: str, kind: type[M]) -> M:
        return _parse(kind, self._call("GET", path))

    def put(self, path: str, body: Message | bytes) -> None:
        self._call("PUT", path, body)

    def _call(self, method: str, path: str, body: Message | bytes = b"") -> bytes:
        headers = {"authorization": f"Bearer {self.token}"} if self.token else {}
        if isinstance(body, Message):
            body, headers["content-type"] = body.model_dump_json().encode(), "application/json"
        response = self._http.request(method, f"/v1/{path}", content=body, headers=headers)
        self.sent += len(body)
        self.received += len(response.content)
        if response.is_client_error:
            kind = _REFUSALS.get(response.status_code, Refused)
            raise kind(f"{response.status_code}: {response.text[:200]}")
        return response.raise_for_status().content


def _parse(kind: type[M], data: bytes) -> M:
    try:
        return kind.model_validate_json(data)
    except ValidationError as error:
        raise PeerError(f"a malformed {kind.__name__}: {first_problem(error)}") from None
