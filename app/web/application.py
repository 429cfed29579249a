"""Assembles the Flask app: routes, access control, headers and JSON error responses."""

import io
import mimetypes
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any, override

import werkzeug
from flask import Flask, Request, Response, request
from werkzeug.exceptions import HTTPException

from app import limits
from app.engine import start_engine
from app.summary.summarizer import Summarizer
from app.web import digest_routes, story_routes, summary_routes
from app.web.access_control import AccessPolicy
from app.web.endpoint import build_json_response
from app.web.rate_limits import add_rate_limits
from models.common.errors import DiskFullError, PerexError, is_disk_full
from models.common.logs import log_exception
from runner.errors import BusyError

_STATIC_DIRECTORY = Path(__file__).parents[2] / "static"

_SECURITY_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]
_HTTP_ERRORS: dict[int | None, PerexError] = {
    404: PerexError(
        "route_not_found",
        "perex has nothing at this address. The page is at / and the API is described at /api/openapi.json.",
    ),
    405: PerexError("method_not_allowed", "This address does not take that method. See /api/openapi.json."),
    413: PerexError(
        "request_too_large",
        f"The request is larger than {limits.MAX_REQUEST_BYTES // limits.MEGABYTE} MB, or has too many "
        "parts. Send less at a time.",
        max_megabytes=limits.MAX_REQUEST_BYTES // limits.MEGABYTE,
    ),
}


class _Request(Request):
    @override
    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        """Keep an upload in memory, where Werkzeug would write a large one to a temporary file."""
        return io.BytesIO()


@contextmanager
def run_application(access: AccessPolicy) -> Iterator[Flask]:
    """Yield the app, with its Runner and background threads running for the duration of the block."""
    with start_engine(standby=True) as engine:
        app = create_app(access)
        app.extensions |= {"engine": engine, "summarizer": Summarizer(engine)}
        with story_routes.run_story_service(app, engine):
            yield app


def create_app(access: AccessPolicy) -> Flask:
    # The Windows registry may call a script plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(
        "perex",
        static_folder=_STATIC_DIRECTORY,
        static_url_path="/static",
        root_path=str(_STATIC_DIRECTORY.parent),
    )
    app.request_class = _Request
    app.config["MAX_CONTENT_LENGTH"] = limits.MAX_REQUEST_BYTES
    app.url_map.merge_slashes = False
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.register_blueprint(summary_routes.blueprint)
    app.register_blueprint(digest_routes.blueprint)
    app.register_blueprint(story_routes.blueprint)
    app.extensions["access"] = access
    app.before_request(access.check_request)
    add_rate_limits(app)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _build_error_response)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.extend(_SECURITY_HEADERS)
    if request.endpoint not in {"static", "page"}:
        response.headers["Cache-Control"] = "no-store"  # A browser's cache is on disk.
    return response


def _build_error_response(error: Exception) -> werkzeug.Response:
    status, public_error = _convert_exception(error)
    response = build_json_response(public_error.to_dict(), status)
    if isinstance(error, BusyError):
        response.headers["Retry-After"] = error.retry_seconds
    elif isinstance(error, HTTPException):
        response.headers.extend([header for header in error.get_headers() if header[0] != "Content-Type"])
    elif status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _convert_exception(error: Exception) -> tuple[int, PerexError]:
    """Return the HTTP status and the user-facing error for `error`."""
    if isinstance(error, PerexError):
        return error.status, error
    if isinstance(error, HTTPException):
        generic_error = PerexError("bad_request", str(error.description))
        return error.code or HTTPStatus.BAD_REQUEST, _HTTP_ERRORS.get(error.code, generic_error)
    if is_disk_full(error):
        return DiskFullError.status, DiskFullError()
    if isinstance(error, MemoryError):
        return HTTPStatus.SERVICE_UNAVAILABLE, PerexError(
            "out_of_memory", "perex ran out of memory. Close other programs or send less."
        )
    log_exception(error)
    cause = type(error).__name__
    return HTTPStatus.INTERNAL_SERVER_ERROR, PerexError(
        "internal_error",
        f"perex failed unexpectedly ({cause}). Try again; the server's log says where.",
        cause=cause,
    )
