"""Runs a parser in a child process, with limits of memory and time.

A small file can decompress to gigabytes, and PDFium is not thread-safe and can crash.
"""

import faulthandler
import json
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module

from app.ingest.parsers.document import Document, build_too_complex_error, collect_documents
from app.limits import READ_MEMORY_BYTES, READ_SECONDS, READ_STEP_SECONDS
from models.common.errors import InputError, TooLargeError

# Concurrent uploads must not add up to more memory than the computer has.
_process_slots = threading.BoundedSemaphore(2)
_is_child_process = threading.Event()


def run_parser(module_name: str, content: bytes, *, is_sandboxed: bool) -> list[Document]:
    """Return `parse_documents(content)` of the module `module_name` in this package."""
    try:
        if is_sandboxed and not _is_child_process.is_set():
            return _run_child_process(module_name, content)
        return collect_documents(import_module(f"{__package__}.{module_name}").parse_documents(content))
    except RecursionError, subprocess.SubprocessError:
        raise build_too_complex_error() from None


def restart_step_timer() -> None:
    """In the child process, exit unless this is called again in time, even if the parent has died."""
    if _is_child_process.is_set():
        faulthandler.dump_traceback_later(READ_STEP_SECONDS, exit=True)


def _run_child_process(module_name: str, content: bytes) -> list[Document]:
    # -P keeps the working directory, which may have its own `app`, off the import path.
    command = [sys.executable, "-P", "-c", f"import {__name__} as sandbox; sandbox.main()", module_name]
    with _process_slots:
        process = subprocess.run(
            command, input=content, capture_output=True, timeout=READ_SECONDS, check=True
        )
    result = json.loads(process.stdout)
    if isinstance(result, dict):
        error_type = TooLargeError if result["is_too_large"] else InputError
        raise error_type(result["code"], result["error"], **result["params"])
    return [Document(*fields) for fields in result]


def main() -> None:
    """Parse standard input with the module named by the first argument, and print the result as JSON."""
    _is_child_process.set()
    restart_step_timer()
    import_module(f"{__package__}.{sys.argv[1]}")
    with suppress(ImportError, ValueError):  # Windows has no such limits, and macOS rejects RLIMIT_DATA.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold the user's text.
        resource.setrlimit(resource.RLIMIT_DATA, (READ_MEMORY_BYTES, READ_MEMORY_BYTES))
    try:
        sys.stdout.write(json.dumps(run_parser(sys.argv[1], sys.stdin.buffer.read(), is_sandboxed=False)))
    except InputError as error:
        sys.stdout.write(json.dumps({**error.to_dict(), "is_too_large": isinstance(error, TooLargeError)}))
