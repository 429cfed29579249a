"""Caches converted models. Each is converted once, however many processes request it."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from models.common.errors import ModelError
from models.common.paths import get_cache_directory

_MAX_ENTRIES = 32


def compute_fingerprint(*parts: object) -> str:
    """Return a cache key for `parts`. A file contributes its content, a directory its files' sizes and
    mtimes.
    """
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path) and part.is_file():
            digest.update(part.read_bytes())
        elif isinstance(part, Path):
            files = {path: path.stat() for path in sorted(part.iterdir()) if path.is_file()}
            digest.update(
                repr([(str(path), stat.st_size, stat.st_mtime_ns) for path, stat in files.items()]).encode()
            )
        else:
            digest.update(repr(part).encode())
    return digest.hexdigest()[:24]


def get_cached_directory(name: str, populate: Callable[[Path], None]) -> Path:
    """Return the cache directory `name`, calling `populate` on a miss. It appears atomically."""
    directory = get_cache_directory() / "converted" / name
    if directory.is_dir():
        with suppress(OSError):  # The cache may be read-only.
            directory.touch()
        return directory

    from filelock import FileLock

    temporary_directory = directory.with_suffix(".part")
    try:
        directory.parent.mkdir(exist_ok=True)
        with FileLock(directory.with_suffix(".lock")):
            if not directory.is_dir():
                remove_directory(temporary_directory)
                temporary_directory.mkdir()
                try:
                    populate(temporary_directory)
                    temporary_directory.rename(directory)
                finally:
                    remove_directory(temporary_directory)
                _evict_old_entries(directory.parent)
    except OSError as error:
        raise ModelError(
            "cache_unwritable",
            f"Can't write to {directory.parent}: {error.strerror or error}. Free some space and try again.",
            path=str(directory.parent),
            reason=str(error.strerror or error),
        ) from None
    return directory


def remove_directory(directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)


def _evict_old_entries(root: Path) -> None:
    """Remove the least recently used entries of `root`: each training run and upgrade adds one."""
    with suppress(FileNotFoundError):  # Another process is evicting.
        directories = [path for path in root.iterdir() if not path.suffix]
        for directory in sorted(directories, key=lambda path: path.stat().st_mtime_ns)[:-_MAX_ENTRIES]:
            evicted_directory = directory.rename(directory.with_suffix(".old"))
            remove_directory(evicted_directory)
            directory.with_suffix(".lock").unlink(missing_ok=True)
