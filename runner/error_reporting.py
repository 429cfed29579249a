"""Converts a model's exceptions into user-facing errors that contain no article text."""

from typing import Literal

from models.common.errors import DiskFullError, ModelError, PerexError, is_disk_full, is_out_of_memory
from models.common.logs import log_exception

_MAX_CAUSE_CHARACTERS = 300


def convert_model_error(error: Exception, model_name: str, action: Literal["loaded", "run"]) -> PerexError:
    """Return the error to report when `error` was raised while `model_name` was being loaded or run."""
    if isinstance(error, PerexError):
        return error
    if is_out_of_memory(error):
        return ModelError(
            "model_out_of_memory",
            f"The model {model_name} ran out of memory. Close other programs, reduce the input size "
            "or choose a smaller model.",
            model=model_name,
        )
    if is_disk_full(error):
        return ModelError("disk_full", f"The model {model_name} could not be {action}. {DiskFullError()}")
    log_exception(error)
    if action == "run":
        return ModelError(
            "model_failed",
            f"The model {model_name} failed on this text ({type(error).__name__}). Try another model.",
            model=model_name,
            cause=type(error).__name__,
        )
    # No article has reached a model that is still loading, so the exception's message is safe to show.
    cause = f"{type(error).__name__}: {str(error).strip().partition('\n')[0][:_MAX_CAUSE_CHARACTERS]}"
    return ModelError(
        "model_load_failed",
        f"The model {model_name} could not be loaded ({cause}). Its config or weights may be damaged: "
        "restore them or train it again.",
        model=model_name,
        cause=cause,
    )
