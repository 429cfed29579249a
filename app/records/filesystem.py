"""Resolves the paths and fsspec URLs of record files. `-` is standard input or output."""

from pathlib import Path

from fsspec import AbstractFileSystem, url_to_fs
from fsspec.implementations.local import LocalFileSystem

from models.common.errors import InputError
from models.common.io import translate_storage_errors


def resolve_url(url: str) -> tuple[AbstractFileSystem, str]:
    """Return the filesystem of `url` and the path within it."""
    with translate_storage_errors("open", url):
        filesystem, path = url_to_fs("/dev/stdin" if url == "-" else url)
    return filesystem, path


def get_local_path(url: str) -> Path | None:
    """Return the path of `url`, or None if it is remote."""
    filesystem, path = resolve_url(url)
    return Path(path) if isinstance(filesystem, LocalFileSystem) else None


def get_size(url: str) -> int | None:
    """Return the size in bytes of the file or directory `url`, or None for a stream."""
    if url == "-":
        return None
    filesystem, path = resolve_url(url)
    with translate_storage_errors("read", url):
        return int(filesystem.du(path) if filesystem.isdir(path) else filesystem.size(path) or 0) or None


def has_content(url: str) -> bool:
    """Return whether `url` is a stored file or directory that is not empty. A stream has no content."""
    if (local_path := get_local_path(url)) and is_stream(local_path):
        return False
    filesystem, path = resolve_url(url)
    with translate_storage_errors("read", url):
        return bool(filesystem.exists(path) and get_size(url))


def is_parquet(url: str) -> bool:
    return url.rstrip("/").lower().endswith(".parquet")


def is_stream(path: Path) -> bool:
    return path.as_posix().endswith(("/dev/stdin", "/dev/stdout")) or path.is_fifo() or path.is_char_device()


def check_distinct_files(input_url: str, output_url: str) -> None:
    """Raise InputError if both URLs name one file, directly or through a link."""
    if output_url == "-":
        return
    first, second = get_local_path(input_url), get_local_path(output_url)
    is_linked = first and second and first.exists() and second.exists() and first.samefile(second)
    if is_linked or resolve_url(input_url) == resolve_url(output_url):
        raise InputError(
            "output_is_input",
            f"{output_url} is the input too, and would be overwritten. Choose another output file.",
            path=output_url,
        )
