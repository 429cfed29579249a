"""What every route shares: input validation, JSON output and an entry in the OpenAPI description."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any

from flask import Response, request, send_file
from pydantic import BaseModel
from pydantic_core import to_json

from app.limits import MAX_JSON_VALUES
from models.common.errors import InputError, TooLargeError
from models.common.io import decode_text, detect_encoding
from models.common.validation import validate_model
from runner.engine import RequestContext

_MAX_ID_CHARACTERS = 200
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    content: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class endpoint:
    """Decorates a view, which gets a declared `body`, `query` or `file` as a keyword argument."""

    body: type[BaseModel] | None = None
    query: type[BaseModel] | None = None
    file: bool = False
    response_type: Any = None
    """The type of the JSON response. It is only documented: validating it would slow every request."""
    media_types: Sequence[str] = ()
    """The media types of a response that is not JSON."""
    status: int = 200

    def __call__(self, view: Callable[..., object]) -> Callable[..., Response]:
        @wraps(view)
        def handle_request(**arguments: object) -> Response:
            if self.body:
                arguments["body"] = validate_model(self.body, _read_body())
            if self.query:
                query = {name: value for name, value in request.args.items() if name != "token"}
                arguments["query"] = validate_model(self.query, query)
            if self.file:
                arguments["file"] = _read_upload()
            result = view(**arguments)
            return result if isinstance(result, Response) else build_json_response(result, self.status)

        vars(handle_request)["contract"] = self
        return handle_request


def build_json_response(body: object, status: int = 200) -> Response:
    return Response(to_json(body, inf_nan_mode="null"), status, content_type="application/json")


def build_download_response(content: bytes, name: str, mimetype: str) -> Response:
    response = send_file(io.BytesIO(content), mimetype, as_attachment=True, download_name=name)
    response.content_type = mimetype  # Flask would add a second charset to one that has it.
    return response


def get_request_context() -> RequestContext:
    """Return the current request's context. Without X-Client-Id, the client is identified by its
    connection.
    """
    environ = request.environ
    client = environ.get("HTTP_X_CLIENT_ID") or environ.get("REMOTE_PORT", "")
    request_id = environ.get("HTTP_X_REQUEST_ID", "")
    return RequestContext(
        f"{request.remote_addr} {client[:_MAX_ID_CHARACTERS]}", request_id[:_MAX_ID_CHARACTERS]
    )


def _read_body() -> bytes:
    body = request.get_data(cache=False)
    # Windows tools save JSON with a byte order mark, or as UTF-16.
    if detect_encoding(body) != "utf-8":
        with suppress(UnicodeError):  # The JSON parser then reports the error.
            body = decode_text(body).encode()
    if _has_too_many_values(body):
        raise TooLargeError(
            "too_many_json_values",
            f"The request has more than {MAX_JSON_VALUES:,} JSON values. Send less at a time.",
            max_values=MAX_JSON_VALUES,
        )
    return body


def _has_too_many_values(body: bytes) -> bool:
    """Count before parsing, where each two bytes of `{}` can cost a kilobyte and a validation error."""
    if len(body) <= MAX_JSON_VALUES:
        return False
    # Strings beyond `count` are not removed, but a body with that many already has too many commas.
    structure = _JSON_STRING.sub(b"", body, count=2 * MAX_JSON_VALUES + 2)
    return sum(map(structure.count, b",[{")) > MAX_JSON_VALUES


def _read_upload() -> Upload:
    if (file := request.files.get("file")) is None:
        raise InputError(
            "file_missing", "No file came with the request. Send it as the multipart field `file`."
        )
    return Upload(file.filename or "", file.read())
