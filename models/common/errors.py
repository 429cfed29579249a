"""User-facing errors: a stable `code`, a message that names the cause and the remedy, and `params`."""

import errno
from http import HTTPStatus
from typing import Any, Self, TypedDict

# PyTorch and ONNX Runtime raise generic exception types on CPU and MPS, so only the message identifies these.
_OUT_OF_MEMORY_MESSAGES = (
    "out of memory",
    "can't allocate memory",
    "failed to allocate",
    "bad_alloc",
    "bad allocation",
)
_DISK_FULL_MESSAGES = ("No space left on device", "database or disk is full")


class ErrorBody(TypedDict):
    error: str
    code: str
    params: dict[str, Any]


class PerexError(Exception):
    """A failure that the page, the API and the CLI report to the user.

    `code` is a snake_case identifier of the cause, and `params` are the JSON values that `message` mentions.
    Neither `message` nor `params` may contain article text.
    """

    status = HTTPStatus.INTERNAL_SERVER_ERROR

    def __init__(self, code: str, message: str, /, **params: Any) -> None:
        super().__init__(message)
        self.code = code
        self.params = params

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickle without calling `__init__`, whose signature subclasses may change."""
        return type(self).__new__, (type(self), *self.args), vars(self)

    @classmethod
    def from_dict(cls, body: ErrorBody) -> Self:
        return cls(body["code"], body["error"], **body["params"])

    def to_dict(self) -> ErrorBody:
        return ErrorBody(error=str(self), code=self.code, params=self.params)


class InputError(PerexError):
    """The text, file or options are invalid."""

    status = HTTPStatus.BAD_REQUEST


class NotFoundError(InputError):
    """The requested resource does not exist."""

    status = HTTPStatus.NOT_FOUND


class TooLargeError(InputError):
    """The input exceeds a documented limit."""

    status = HTTPStatus.CONTENT_TOO_LARGE


class ModelError(PerexError):
    """A model could not be downloaded, loaded or run."""

    status = HTTPStatus.SERVICE_UNAVAILABLE


class DownloadRequiredError(PerexError):
    """A Runner lacks the pretrained model `params["source"]`. Its Supervisor downloads it and retries."""

    def __init__(self, source: str) -> None:
        super().__init__("download_required", f"{source} has not been downloaded.", source=source)


class DiskFullError(PerexError):
    """A write failed because the disk or the user's quota is full."""

    status = HTTPStatus.INSUFFICIENT_STORAGE

    def __init__(self) -> None:
        super().__init__("disk_full", "The disk is full. Free some space and try again.")


def is_out_of_memory(error: BaseException) -> bool:
    message = str(error).lower()
    return isinstance(error, MemoryError) or any(marker in message for marker in _OUT_OF_MEMORY_MESSAGES)


def is_disk_full(error: BaseException) -> bool:
    return (
        isinstance(error, DiskFullError)
        or getattr(error, "errno", None) in {errno.ENOSPC, errno.EDQUOT}
        or any(marker in str(error) for marker in _DISK_FULL_MESSAGES)
    )


def convert_os_error(error: OSError) -> PerexError:
    """Return the user-facing equivalent of `error`."""
    if is_disk_full(error):
        return DiskFullError()
    reason = str(error.strerror or error)
    if error.filename is None:
        return PerexError("system_error", f"{reason}.", reason=reason)
    return PerexError(
        "file_inaccessible",
        f"{error.filename}: {reason}. Check the path and its permissions.",
        path=str(error.filename),
        reason=reason,
    )
