"""The one place where an article's bytes become text."""

import chardet
from chardet import EncodingEra
from chardet.registry import lookup_encoding
from w3lib.encoding import html_body_declared_encoding, resolve_encoding

from app.ingest.parsers.document import build_format_error

_UNICODE_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be")
# Servers and templates declare Latin-1 by default, so it says nothing about the content.
_UNINFORMATIVE_ENCODINGS = frozenset({None, "cp1252"})


def decode_article(content: bytes, charset: str | None = None) -> str:
    """Return `content` as text with line feeds. Raise InputError if it is binary.

    Valid Unicode wins over a declaration (`charset`, else the document's own), which wins over detection.
    """
    declarations = (resolve_encoding(charset or ""), html_body_declared_encoding(content))
    declared = next(
        (lookup_encoding(str(d)) for d in declarations if d not in _UNINFORMATIVE_ENCODINGS), None
    )
    detection = chardet.detect(
        content,
        encoding_era=EncodingEra.ALL if declared else EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        include_encodings=(*_UNICODE_ENCODINGS, declared) if declared else None,
        no_match_encoding=declared or "cp1252",
    )
    if detection["encoding"] is None:
        raise build_format_error(detection["mime_type"] or "binary")
    text = content.decode(detection["encoding"], errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
