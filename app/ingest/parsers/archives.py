"""ZIP containers and XML parts, as in .docx, .odt and .xlsx."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from app.ingest.parsers.document import build_damaged_error
from app.limits import MAX_DECOMPRESSED_BYTES, MEGABYTE
from models.common.errors import TooLargeError

type Element = etree._Element

_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, KeyError, ValueError)


@contextmanager
def open_archive(content: bytes, format_name: str) -> Iterator[zipfile.ZipFile]:
    """Open `content`, and convert the errors of a damaged archive or part into InputError."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if get_decompressed_size(archive) > MAX_DECOMPRESSED_BYTES:
                limit = MAX_DECOMPRESSED_BYTES // MEGABYTE
                raise TooLargeError(
                    "file_too_large", f"The file decompresses to over {limit} MB. Split it up.", limit=limit
                )
            yield archive
    except RecursionError:
        raise
    except (*_ARCHIVE_ERRORS, RuntimeError) as error:  # zipfile raises RuntimeError for a password.
        if getattr(error, "code", None) == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise build_damaged_error(format_name) from error


def get_decompressed_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def parse_xml(content: bytes, encoding: str | None = None) -> Element:
    """Parse `content` without resolving entities. `encoding` overrides the declared one."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, encoding=encoding)
    return etree.fromstring(content, parser)


def get_local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def get_attribute(element: Element | None, local_name: str) -> str:
    """Return the attribute `local_name` in any namespace, or "" if it or `element` is missing."""
    attributes = () if element is None else element.items()
    return next((str(value) for name, value in attributes if name.rpartition("}")[2] == local_name), "")
