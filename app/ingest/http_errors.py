"""The errors that HTTP statuses stand for."""

import time
from http import HTTPStatus
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from app.limits import MAX_RETRY_AFTER_SECONDS
from app.text.dates import parse_date
from models.common.errors import InputError

if TYPE_CHECKING:
    from app.ingest.http_client import HttpResponse

_ACCESS_DENIED = frozenset({HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN})


class TransientFetchError(InputError):
    """A failure that a later attempt may not have."""

    @property
    def retry_after_seconds(self) -> float:
        """The server's Retry-After, at most MAX_RETRY_AFTER_SECONDS, or 0 if it sent none."""
        return float(self.params.get("retry_after_seconds", 0))


def raise_for_status(response: HttpResponse) -> None:
    """Raise InputError unless `response.status` is 2xx; for 408, 429 and 5xx, TransientFetchError."""
    status, host = response.status, (urlsplit(response.url).hostname or "").removeprefix("www.")
    if HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
        return
    if status in _ACCESS_DENIED:
        message = f"{host} does not let perex read this link (error {status}). Open it in a browser."
        raise InputError("access_denied", message, host=host, status=status)
    if status == HTTPStatus.GONE:
        message = f"{host} has removed this link for good (error {status}). Look for its new address."
        raise InputError("resource_gone", message, host=host, status=status)
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        code, message = (
            "host_rate_limited",
            f"{host} asks for fewer requests (error {status}). Try again later.",
        )
    else:
        code, message = "http_status", f"{host} answered with error {status}. Check the link in a browser."
        if status != HTTPStatus.REQUEST_TIMEOUT and status < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise InputError(code, message, host=host, status=status)
    seconds = _parse_retry_after(response.headers.get("Retry-After", "").strip())
    raise TransientFetchError(code, message, host=host, status=status, retry_after_seconds=seconds)


def _parse_retry_after(value: str) -> int:
    if value.isdecimal():
        seconds = float(value)
    else:
        seconds = retry_time.timestamp() - time.time() if (retry_time := parse_date(value)) else 0
    return round(max(0, min(seconds, MAX_RETRY_AFTER_SECONDS)))
