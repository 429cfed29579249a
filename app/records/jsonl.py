"""Streams the records of a JSON Lines file, from a path or an fsspec URL, compressed or not."""

import sys
from collections.abc import Callable, Generator
from typing import Any, BinaryIO, NamedTuple

import pydantic_core
from fsspec.compression import compr
from fsspec.utils import infer_compression

from app.limits import MAX_REQUEST_BYTES, MEGABYTE
from app.records.filesystem import get_local_path, resolve_url
from models.common.errors import InputError, TooLargeError
from models.common.io import open_text, translate_storage_errors

type ProgressCallback = Callable[[int], object]
"""Receives the number of stored bytes read since its previous call."""


class RecordLine(NamedTuple):
    """One unparsed record, so that parsing runs in the workers and a malformed record fails alone."""

    number: int
    text: str | None
    """None if the line exceeds MAX_REQUEST_BYTES. Undecodable bytes are lone surrogates."""

    def parse(self) -> dict[str, Any]:
        """Return the JSON object in `text`, or raise InputError."""
        if self.text is None:
            max_megabytes = MAX_REQUEST_BYTES // MEGABYTE
            raise TooLargeError(
                "record_too_large",
                f"The record is over {max_megabytes} MB. Split it up.",
                max_megabytes=max_megabytes,
            )
        try:
            record = pydantic_core.from_json(self.text.encode(), cache_strings=False)
        except UnicodeEncodeError:
            raise InputError(
                "record_not_unicode", "The line holds bytes that are not UTF-8 text. Save the file as UTF-8."
            ) from None
        except ValueError as error:
            reason = str(error).replace("line 1 column", "byte")
            raise InputError(
                "record_not_json",
                f"This is not JSON ({reason}). Write one whole JSON object a line.",
                reason=reason,
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                "record_not_object",
                "This is not a JSON object. Write one object a line, with no list around them.",
            )
        return record


def read_record_lines(url: str, on_progress: ProgressCallback = lambda count: None) -> Generator[RecordLine]:
    """Yield each non-blank line of `url`, holding at most MAX_REQUEST_BYTES characters in memory."""
    with translate_storage_errors("read", url), _open_binary(url) as stored:
        decompressed = compr[infer_compression(url)](stored, mode="rb")
        stream = open_text(decompressed, errors="surrogateescape", newline=None)
        line_number = offset = 0
        while text := stream.readline(MAX_REQUEST_BYTES):
            line_number += 1
            is_too_long = len(text) == MAX_REQUEST_BYTES and not text.endswith("\n")
            while is_too_long and text and not text.endswith("\n"):
                text = stream.readline(MEGABYTE)
            if stored.seekable():
                on_progress(-offset + (offset := stored.tell()))
            text = text.lstrip("\ufeff").strip()  # Concatenated files keep their byte order marks.
            if is_too_long or text:
                yield RecordLine(line_number, None if is_too_long else text)


def _open_binary(url: str) -> BinaryIO:
    """Open `url` for reading. Local paths bypass fsspec, which cannot open a pipe."""
    if url == "-":
        return sys.stdin.buffer
    filesystem, path = resolve_url(url)
    return local_path.open("rb") if (local_path := get_local_path(url)) else filesystem.open(path, "rb")
