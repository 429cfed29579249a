"""The journal from which a killed batch resumes.

For each chunk written, it holds the output's length and a digest of the run's settings, the chunk's input and
its output. A later run retains exactly the chunks whose digests it reproduces, and so never a partial line,
an edited one, or the output of other input or options.
"""

import hashlib
import struct
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from app.records.worker_pool import Chunk

_HEADER = b"perex batch journal\n"
_ENTRY = struct.Struct("<Q32s")


def get_journal_path(output_path: Path) -> Path:
    return output_path.with_name(f"{output_path.name}.resume")


def is_journal(path: Path) -> bool:
    """Return whether the file `path` starts with a journal's header, or with a part of it."""
    with path.open("rb") as file:
        return _HEADER.startswith(file.read(len(_HEADER)))


class Journal:
    def __init__(self, output: BinaryIO, entries: BinaryIO, settings: bytes) -> None:
        """`output` and `entries` must be open for reading, and for appending if `write_chunk` is called."""
        self._output, self._entries, self._settings = output, entries, settings
        self._output_size = self._entry_count = 0
        self._is_truncated = False

    def skip_completed(
        self, chunks: Iterator[Chunk], on_retained: Callable[[bytes], object]
    ) -> Iterator[Chunk]:
        """Pass the output of each verified chunk to `on_retained`, and return the remaining `chunks`."""
        self._output.seek(0)
        self._entries.seek(len(_HEADER))
        for chunk in chunks:
            size, digest = _ENTRY.unpack(self._entries.read(_ENTRY.size).ljust(_ENTRY.size, b"\0"))
            # One line per record, rather than `size` bytes, which a damaged entry could make huge.
            output_bytes = b"".join(self._output.readline() for _ in chunk) if size else b""
            if len(output_bytes) != size or digest != self._compute_digest(chunk, output_bytes):
                return chain([chunk], chunks)
            self._output_size += size
            self._entry_count += 1
            on_retained(output_bytes)
        return chunks

    def truncate_unverified(self) -> None:
        """Delete unverified output. This is deferred, so that a run that cannot start loses nothing."""
        if self._is_truncated:
            return
        if self._entry_count:
            self._entries.truncate(len(_HEADER) + self._entry_count * _ENTRY.size)
        else:
            self._entries.truncate(0)
            self._entries.write(_HEADER)
        self._output.truncate(self._output_size)
        self._is_truncated = True

    def write_chunk(self, chunk: Chunk, output_bytes: bytes) -> None:
        self.truncate_unverified()
        self._output.write(output_bytes)
        self._output.flush()
        self._entries.write(_ENTRY.pack(len(output_bytes), self._compute_digest(chunk, output_bytes)))
        self._entries.flush()

    def _compute_digest(self, chunk: Chunk, output_bytes: bytes) -> bytes:
        digest = hashlib.sha256(self._settings)
        for line in chunk:
            digest.update(f"\n{line.number} {line.text}".encode(errors="surrogatepass"))
        digest.update(output_bytes)
        return digest.digest()
