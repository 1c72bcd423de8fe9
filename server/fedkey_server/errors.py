"""Why a request is turned down."""

from http import HTTPStatus


class Refusal(Exception):  # noqa: N818
    def __init__(self, status: HTTPStatus, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.status, self.retry_after = status, retry_after
