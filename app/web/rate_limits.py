"""Enforces the server's limits of request rate and of memory in flight."""

import math
import threading
import time
from collections import Counter

from flask import Flask, g, request

from app import limits
from app.web.access_control import is_loopback
from runner.errors import BusyError

_WINDOW_SECONDS = 60
_SMALL_REQUEST_BYTES = limits.MEGABYTE // 4


def add_rate_limits(app: Flask) -> None:
    rate = RateLimit(limits.MAX_REMOTE_REQUESTS_PER_MINUTE, "requests")
    budget = ByteBudget(limits.MAX_BYTES_IN_FLIGHT)
    app.extensions["link_rate_limit"] = RateLimit(limits.MAX_LINKS_PER_MINUTE, "links")

    @app.before_request
    def admit_request() -> None:
        if not is_loopback(request.remote_addr):
            rate.consume(request.remote_addr)
        # Small requests are bounded by the number of threads, and must not wait for large ones.
        if _SMALL_REQUEST_BYTES < (size := _get_body_size()) <= limits.MAX_REQUEST_BYTES:
            budget.reserve(size)
            g.reserved = size
            # A client that disconnects silently during an upload must not keep its reservation.
            if connection := request.environ.get("gunicorn.socket"):
                connection.settimeout(limits.STALLED_UPLOAD_SECONDS)

    @app.teardown_request
    def release_reservation(error: BaseException | None) -> None:
        if size := g.pop("reserved", 0):
            budget.release(size)


def _get_body_size() -> int:
    if "HTTP_TRANSFER_ENCODING" not in request.environ:
        return request.content_length or 0
    body = request.get_data()
    # Werkzeug cuts a chunked body at the limit silently, and refuses it only on reading past that.
    request.stream.read(1)
    return len(body)


class RateLimit:
    """Allows each client `per_minute` uses in each fixed one-minute window."""

    def __init__(self, per_minute: int, unit: str) -> None:
        self._per_minute = per_minute
        self._unit = unit
        self._counts = Counter[str | None]()
        self._window_end = 0.0
        self._lock = threading.Lock()

    def consume(self, client: str | None) -> None:
        now = time.monotonic()
        with self._lock:
            if now >= self._window_end:
                self._counts.clear()
                self._window_end = now + _WINDOW_SECONDS
            self._counts[client] += 1
            if self._counts[client] > self._per_minute:
                retry_seconds = math.ceil(self._window_end - now)
                raise BusyError(
                    "rate_limited",
                    f"perex takes {self._per_minute:,} {self._unit} a minute. "
                    f"Try again in {retry_seconds} s.",
                    retry_seconds=retry_seconds,
                    per_minute=self._per_minute,
                )


class ByteBudget:
    """Bounds the size of all the requests in progress together, and so the memory that they take."""

    def __init__(self, size: int) -> None:
        self._available = size
        self._lock = threading.Lock()

    def reserve(self, size: int) -> None:
        with self._lock:
            if size > self._available:
                raise BusyError(
                    "too_many_large_requests",
                    "perex is working on other large requests. Try again in a few seconds.",
                )
            self._available -= size

    def release(self, size: int) -> None:
        with self._lock:
            self._available += size
