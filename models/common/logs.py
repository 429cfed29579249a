"""Logging setup, and exception logging that omits article text."""

import logging
import traceback

_PACKAGES = ("app", "runner", "models")

logger = logging.getLogger(__name__)


def configure_logging() -> None:
    """Send perex's INFO records and libraries' warnings to standard error. Call once in each process."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.raiseExceptions = False  # The log may be on a full disk.
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


def log_exception(error: BaseException) -> None:
    """Log the traceback and type of `error`. Its message is omitted, because it may quote an article."""
    logger.error("%s%s", "".join(traceback.format_tb(error.__traceback__)), type(error).__name__)
