"""Opens a batch's output, so that a run can be resumed and earlier content survives a failed run.

A new uncompressed local file is written in place. Any other is collected in a spool file, which replaces it
atomically when the run completes.
"""

import hashlib
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from fsspec.utils import infer_compression

from app.batch.journal import Journal, get_journal_path, is_journal
from app.batch.results import is_batch_output
from app.records.filesystem import get_local_path, has_content, is_parquet, is_stream
from app.records.worker_pool import Chunk
from models.common.errors import InputError
from models.common.io import open_atomic, open_private, translate_storage_errors
from models.common.paths import get_data_directory


class StreamOutput:
    """A pipe, which cannot be resumed."""

    def __init__(self, output: BinaryIO) -> None:
        self._output = output

    def skip_completed(
        self, chunks: Iterator[Chunk], on_retained: Callable[[bytes], object]
    ) -> Iterator[Chunk]:
        return chunks

    def write_chunk(self, chunk: Chunk, output_bytes: bytes) -> None:
        self._output.write(output_bytes)
        self._output.flush()


@contextmanager
def open_output(
    url: str,
    settings: bytes,
    first_chunks: list[Chunk],
    *,
    overwrite: bool,
    check_replacement: Callable[[], None],
) -> Iterator[Journal | StreamOutput]:
    """Open `url` for the run that `settings` and `first_chunks` identify.

    Without `overwrite`, raise InputError if `url` holds anything but batch output. `check_replacement` is
    called before existing content is replaced, and raises to keep it.
    """
    local_path = get_local_path(url)
    if url == "-" or (local_path and is_stream(local_path)):
        with nullcontext(sys.stdout.buffer) if url == "-" else Path(url).open("wb") as stream:
            yield StreamOutput(stream)
        return
    partial_path = _get_partial_path(url, local_path)
    uncompressed_path = None if is_parquet(url) or infer_compression(url) else local_path
    if (local_path and local_path.is_dir()) or not partial_path.parent.is_dir():
        raise InputError(
            "invalid_output_path", f"Can't write {url}: specify a file in a directory that exists.", path=url
        )
    with _lock_output(partial_path, url):
        with translate_storage_errors("write", url):
            has_previous_content = has_content(url)
            spool_path = partial_path
            if uncompressed_path and (
                not has_previous_content or _can_resume(uncompressed_path, settings, first_chunks)
            ):
                spool_path = uncompressed_path
            if not overwrite:
                _check_overwrite_allowed(url, uncompressed_path, spool_path)
        with _open_journal(spool_path, settings, url) as journal:
            yield journal
        if spool_path == uncompressed_path:
            get_journal_path(spool_path).unlink()
            return
        try:
            if has_previous_content:
                check_replacement()
        except InputError:
            _remove_spool(spool_path)
            raise
        _convert_spool(spool_path, url)
        _remove_spool(spool_path)
        if uncompressed_path:
            _remove_stale_journal(uncompressed_path)


@contextmanager
def _open_journal(spool_path: Path, settings: bytes, url: str) -> Iterator[Journal]:
    """Open `spool_path` with its journal. If the block fails before any output exists, remove both."""
    try:
        with (
            open(spool_path, "a+b", opener=open_private) as output,
            open(get_journal_path(spool_path), "a+b", opener=open_private) as entries,
        ):
            yield (journal := Journal(output, entries, settings))
            journal.truncate_unverified()
    except BaseException as error:
        with suppress(OSError):
            if not spool_path.stat().st_size:
                _remove_spool(spool_path)
        if not isinstance(error, OSError):
            raise
        raise InputError(
            "storage_failed",
            f"Can't write {url}: {error.strerror}. Fix that and rerun the command.",
            path=url,
            reason=error.strerror,
        ) from None


def _remove_spool(spool_path: Path) -> None:
    spool_path.unlink()
    get_journal_path(spool_path).unlink()


def _remove_stale_journal(output_path: Path) -> None:
    if (journal_path := get_journal_path(output_path)).is_file() and is_journal(journal_path):
        journal_path.unlink()


def _get_partial_path(url: str, local_path: Path | None) -> Path:
    if local_path is None:
        return get_data_directory() / f"batch-{hashlib.sha256(url.encode()).hexdigest()[:16]}.partial"
    return local_path.with_name(f"{local_path.name}.partial")


@contextmanager
def _lock_output(partial_path: Path, url: str) -> Iterator[None]:
    lock = FileLock(f"{partial_path}.lock", blocking=False)
    with translate_storage_errors("write", url):
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                "output_locked", f"Another perex batch is writing {url}. Wait for it, or stop it.", path=url
            ) from None
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def _can_resume(path: Path, settings: bytes, first_chunks: list[Chunk]) -> bool:
    """Return whether `path` is the interrupted output of a run with these `settings` and `first_chunks`."""
    if not (first_chunks and get_journal_path(path).is_file()):
        return False
    with path.open("rb") as output, get_journal_path(path).open("rb") as entries:
        journal = Journal(output, entries, settings)
        return not list(journal.skip_completed(iter(first_chunks), lambda output_bytes: None))


def _check_overwrite_allowed(url: str, uncompressed_path: Path | None, spool_path: Path) -> None:
    """Raise InputError if `url`, `spool_path` or its journal holds anything that a batch did not write."""
    non_batch_urls = []
    for path in dict.fromkeys((uncompressed_path, spool_path)):
        if (
            path
            and has_content(str(path))
            and not is_batch_output(str(path), may_be_interrupted=get_journal_path(path).exists())
        ):
            non_batch_urls.append(str(path))
    if not uncompressed_path and has_content(url) and not is_batch_output(url):
        non_batch_urls.append(url)
    if (journal_path := get_journal_path(spool_path)).exists() and not is_journal(journal_path):
        non_batch_urls.append(str(journal_path))
    if non_batch_urls:
        raise InputError(
            "output_exists",
            f"Output file {non_batch_urls[0]} exists and is not batch output. "
            "Pass --overwrite to replace it.",
            path=non_batch_urls[0],
        )


def _convert_spool(spool_path: Path, url: str) -> None:
    with open_atomic(url) as output:
        if is_parquet(url):
            from app.batch.parquet_writer import write_parquet

            write_parquet(spool_path, output)
        else:
            with spool_path.open("rb") as lines:
                shutil.copyfileobj(lines, output)
