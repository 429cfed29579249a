"""File I/O for local paths and fsspec URLs: text decoding, line readers and the atomic writer."""

import io
import json
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO
from uuid import uuid4

from models.common.errors import InputError, PerexError

if TYPE_CHECKING:
    from pydantic import BaseModel

_BUFFER_BYTES = 64 * 1024


def detect_encoding(prefix: bytes) -> str:
    """Return the Unicode encoding of a file that starts with `prefix`. Windows tools write UTF-16."""
    return json.detect_encoding(prefix[:4])


def decode_text(content: bytes, errors: str = "strict") -> str:
    """Decode any input other than an article: JSON, TOML or a settings file."""
    return content.decode(detect_encoding(content), errors)


def open_text(stream: Any, errors: str = "strict", newline: str | None = "\n") -> TextIO:
    """Wrap the binary `stream` in a reader that decodes as `decode_text` does."""
    # A second buffer would block until it is full, and so delay the lines of a live pipe.
    if not isinstance(stream, io.BufferedReader):
        stream = io.BufferedReader(stream, _BUFFER_BYTES)
    return io.TextIOWrapper(stream, detect_encoding(stream.peek(4)), errors, newline)


def read_lines(url: str | Path, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Yield the number and text of each non-blank line of `url`, decompressed according to its suffix.

    Only a line feed ends a line, since a field may contain a carriage return.
    """
    import fsspec

    with (
        translate_storage_errors("read", url),
        fsspec.open(str(url), compression="infer", expand=False) as stream,
    ):
        for line_number, line in enumerate(open_text(stream, errors), 1):
            line = line.lstrip("\ufeff")  # Concatenated files keep their byte order marks.
            if line.strip():
                yield line_number, line.rstrip("\r\n")


def parse_lines[Record](url: str | Path, parse: Callable[[str], Record]) -> Iterator[Record]:
    """Yield `parse(line)` for each non-blank line of `url`. An InputError gains the line number."""
    for line_number, line in read_lines(url):
        try:
            yield parse(line.strip())
        except InputError as error:
            raise InputError(
                "invalid_line",
                f"{url}, line {line_number}: {error} Correct or remove that line.",
                path=str(url),
                line_number=line_number,
                cause=error.code,
            ) from None


def read_records[Record: BaseModel](url: str | Path, record_type: type[Record]) -> Iterator[Record]:
    """Yield each line of the JSON Lines file `url`, validated as `record_type`."""
    from models.common.validation import validate_json

    return parse_lines(url, lambda line: validate_json(record_type, line))


def open_private(path: str, flags: int) -> int:
    """An `opener` that creates files readable only by their owner."""
    return os.open(path, flags, 0o600)


@contextmanager
def open_atomic(
    url: str | Path, *, mode: int = 0o600, compression: str | None = "infer"
) -> Iterator[BinaryIO]:
    """Open `url` for writing so that it is replaced only when the block completes.

    A local file is created with the permissions `mode`, less the umask. A pipe or a device cannot be
    replaced, and is written directly. With `compression="infer"` the suffix selects the codec.
    """
    import fsspec
    from fsspec.compression import compr
    from fsspec.utils import infer_compression

    with translate_storage_errors("write", url):
        filesystem, path = fsspec.url_to_fs(str(url))
        compress = compr[infer_compression(path) if compression == "infer" else compression]
        is_local = "file" in filesystem.protocol
        if is_local and Path(path).exists() and not Path(path).is_file():
            with Path(path).open("wb", buffering=0) as stream:
                yield stream
            return
        if is_local:
            path = str(Path(path).resolve())  # Replace a symbolic link's target, not the link.
        temporary_path = f"{path}.{uuid4().hex[:8]}.tmp"
        try:
            with (
                open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode))
                if is_local
                else filesystem.open(temporary_path, "wb") as stored,
                compress(stored, mode="wb") as compressed,
            ):
                yield compressed
            if is_local:
                with Path(temporary_path).open("rb+") as stored:
                    os.fsync(stored.fileno())
                Path(temporary_path).replace(path)
            else:
                filesystem.mv(temporary_path, path)
        finally:
            with suppress(OSError):
                filesystem.rm_file(temporary_path)


@contextmanager
def translate_storage_errors(verb: str, url: str | Path) -> Iterator[None]:
    """Convert any exception into an InputError that names `verb` and `url`.

    Each fsspec back end raises its own exception types, so all of them are caught.
    """

    def build_error(code: str, reason: str) -> InputError:
        return InputError(code, f"Can't {verb} {url}: {reason}", path=str(url), reason=reason)

    try:
        yield
    except PerexError:
        raise
    except FileNotFoundError:
        raise build_error("file_not_found", "there is no such file or directory.") from None
    except EOFError, lzma.LZMAError, zlib.error:
        raise build_error("file_damaged", "it is damaged or cut short. Copy it again.") from None
    except UnicodeDecodeError:
        raise build_error("file_not_unicode", "it is not Unicode text. Save it as UTF-8.") from None
    except ImportError as error:
        raise build_error("storage_backend_missing", f"{error}. For S3, install perex[s3].") from None
    except Exception as error:
        raise build_error("storage_failed", str(error)) from None
