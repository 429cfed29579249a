"""Errors of requests that end without reaching a model."""

from http import HTTPStatus
from typing import Any

from models.common.errors import PerexError


class BusyError(PerexError):
    """A queue or a rate limit is full. The same request can be retried after `retry_seconds`."""

    status = HTTPStatus.TOO_MANY_REQUESTS

    def __init__(self, code: str, message: str, /, retry_seconds: int = 2, **params: Any) -> None:
        super().__init__(code, message, retry_seconds=retry_seconds, **params)
        self.retry_seconds = retry_seconds


class CancelledError(PerexError):
    """The client cancelled the request."""

    status = HTTPStatus.CONFLICT

    def __init__(self) -> None:
        super().__init__("cancelled", "The request was cancelled.")
