"""Detects a file's format, by content before name, and runs its parser."""

import re
from pathlib import PurePath

from app.ingest.decoding import decode_article
from app.ingest.parsers.document import (
    Document,
    build_encrypted_error,
    build_format_error,
    check_character_count,
    join_paragraphs,
)
from app.ingest.parsers.sandbox import run_parser
from app.text.masking import has_markup
from models.common.errors import InputError

_SNIFFED_CHARACTERS = 5_000
# Below these sizes a parser is quick whatever the content, and needs no process of its own.
_MAX_INLINE_BYTES = 100_000
_MAX_INLINE_DECOMPRESSED_BYTES = 1_000_000
_MAX_INLINE_PAGE_TAGS = 12_000
_MAX_INLINE_PAGE_BYTES = 5_000_000

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_IMAGE_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|....ftyphei", re.DOTALL
)
_MIME_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+){2,}+")
_MIME_FIELD = re.compile(
    rb"^(?:mime-version|content-type|message-id|received|return-path):", re.IGNORECASE | re.MULTILINE
)
_ARCHIVE_PARSERS = {"word/document.xml": "docx", "word/document2.xml": "docx", "xl/workbook.xml": "xlsx"}
_ARCHIVE_NAMES = {
    "ppt/presentation.xml": "PowerPoint",
    "Index/Document.iwa": "Apple iWork",
    "xl/workbook.bin": ".xlsb",
}
_XML_ROOT = re.compile(
    r"\s*+(?P<declaration><\?xml)?(?(declaration)[^>]*+>)\s*+(?:(?:<\?[^>]*+>|<!--.*?-->"
    r"|<!doctype\s(?!html)[^\[>]*+(?:\[.*?\]\s*+)?>)\s*+)*+<(?:!doctype\s+)?(?:[\w-]++:)?(?P<root>[a-z][\w.-]*+)",
    re.DOTALL | re.IGNORECASE,
)
_XML_PARSERS = {
    **dict.fromkeys(("html", "head", "body"), "html"),
    **dict.fromkeys(("rss", "feed", "rdf"), "feed"),
    **dict.fromkeys(("newsitem", "newsmessage", "newsml", "nitf"), "wire"),
}
_SUFFIX_PARSERS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdown"), "markdown"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json_records"),
    **dict.fromkeys((".csv", ".tsv"), "table_records"),
    **dict.fromkeys((".srt", ".vtt"), "subtitles"),
}
_JSON_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_JSON_FEED_VERSION = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
_SUBTITLES_START = re.compile(r"\s*+(?:WEBVTT\b|(?:\d+\s*\n)?\d\d?:\d\d:\d\d[.,]\d{1,3} *-->)")
_TABLE_HEADER_SIGN = re.compile(r'^(?:"?[\w ]{0,30}"?[;,\t|] ?){1,40}"?[\w ]{0,30}"?$', re.MULTILINE)
_UNSUPPORTED_TEXT_FORMATS = {
    "iCalendar": r"BEGIN:VCALENDAR",
    "vCard": r"BEGIN:VCARD",
    "PostScript": r"%!PS",
    "LaTeX": r"(?:%.*\n\s*)*\\documentclass",
    "SubStation Alpha": r"\[Script Info\]",
    "mbox": r"From \S+ +\w{3} \w{3} [ \d]\d \d\d:\d\d",
    "PEM": r"-----BEGIN (?!PGP SIGNED)",
    "Internet shortcut": r"\[InternetShortcut\]",
}
_UNSUPPORTED_SUFFIXES = frozenset({".yaml", ".yml", ".toml", ".ini", ".sql", ".js", ".css", ".py", ".tex"})
_BINARY_SUFFIXES = frozenset({".pdf", ".docx", ".odt", ".xlsx"})


def parse_content(content: bytes, name: str, charset: str | None = None) -> list[Document]:
    """Return the documents in the file `content`. `charset` is the encoding that its sender declared."""
    suffix = PurePath(name).suffix.lower()
    if binary_parser := _select_binary_parser(content, suffix):
        module_name, is_sandboxed = binary_parser
        return run_parser(module_name, content.removeprefix(b"\xef\xbb\xbf"), is_sandboxed=is_sandboxed)
    text = decode_article(content, charset)
    module_name = _select_text_parser(text, suffix)
    if module_name == "plain_text":
        check_character_count(len(text))
        return [Document(text)]
    content = text.encode(errors="replace")
    if module_name == "html":
        is_sandboxed = text.count("<") > _MAX_INLINE_PAGE_TAGS or len(content) > _MAX_INLINE_PAGE_BYTES
    else:
        is_sandboxed = len(content) > _MAX_INLINE_BYTES or module_name == "mail"
    return run_parser(module_name, content, is_sandboxed=is_sandboxed)


def parse_fragment(content: bytes, name: str) -> str:
    """Return all the text of a file that is embedded in a document, so has no menus to remove."""
    if _is_mime(content, ""):
        from app.ingest.parsers.mail import read_body_text

        return read_body_text(content)
    if name.lower().endswith((".html", ".htm", ".xhtml")):
        from app.ingest.parsers.markup import convert_html_to_text

        return convert_html_to_text(decode_article(content))
    return join_paragraphs(f"{d.title or ''}\n\n{d.text}" for d in parse_content(content, name))


def is_feed(content: bytes) -> bool:
    """Return whether `content`, in an encoding that extends ASCII, is RSS, Atom or JSON Feed."""
    return _detect_feed(content[:_SNIFFED_CHARACTERS].decode("ascii", "ignore"))


def _detect_feed(prefix: str) -> bool:
    if root := _XML_ROOT.match(prefix):
        return _XML_PARSERS.get(root["root"].lower()) == "feed"
    return bool(_JSON_START.match(prefix) and _JSON_FEED_VERSION.search(prefix))


def _is_mime(content: bytes, suffix: str) -> bool:
    headers = _MIME_HEADERS.match(content)
    return bool(headers and (suffix in {".eml", ".mht", ".mhtml"} or _MIME_FIELD.search(headers[0])))


def _select_binary_parser(content: bytes, suffix: str) -> tuple[str, bool] | None:
    """Return the parser module of a format that has its own encodings, and whether to sandbox it."""
    prefix = content[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    if prefix.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in prefix):
        return "pdf", True
    if prefix.startswith(b"PK\x03\x04"):
        return _select_archive_parser(content, suffix)
    if prefix.startswith(b"{\\rtf"):
        return "rtf", len(content) > _MAX_INLINE_BYTES
    if _is_mime(content, suffix):
        return "mail", len(content) > _MAX_INLINE_BYTES or b"multipart/mixed" in content.lower()
    if prefix.startswith(_OLE_SIGNATURE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise build_encrypted_error()
        if suffix == ".msg" or "__substg".encode("utf-16-le") in content:
            raise build_format_error("Outlook .msg", "Save the message as .eml.")
        raise build_format_error("Office 97 (.doc, .xls, .ppt)", "Save it as .docx, .xlsx or PDF.")
    if _IMAGE_SIGNATURE.match(content):
        raise InputError("file_is_image", "The file is a picture. Run text recognition (OCR) on it first.")
    return None


def _select_archive_parser(content: bytes, suffix: str) -> tuple[str, bool]:
    from app.ingest.parsers.archives import get_decompressed_size, open_archive

    with open_archive(content, suffix if suffix in _BINARY_SUFFIXES else "ZIP") as archive:
        names = set(archive.namelist())
        is_large = get_decompressed_size(archive) > _MAX_INLINE_DECOMPRESSED_BYTES
        media_type = (
            archive.open("mimetype").read(100).decode("latin-1").strip() if "mimetype" in names else ""
        )
    if media_type.startswith("application/vnd.oasis.opendocument.text"):
        return "odt", is_large
    for member_name, module_name in _ARCHIVE_PARSERS.items():
        if member_name in names:
            # One distant cell makes a small sheet huge, and an embedded file can be another archive.
            has_embedded_file = any(re.fullmatch(r"(?:word/)?[^/]+(?<!\.xml)", name) for name in names)
            return module_name, is_large or module_name == "xlsx" or has_embedded_file
    format_name = next((label for member_name, label in _ARCHIVE_NAMES.items() if member_name in names), "")
    raise build_format_error(format_name or media_type or "ZIP archive")


def _select_text_parser(text: str, suffix: str) -> str:
    prefix = text[:_SNIFFED_CHARACTERS]
    root = _XML_ROOT.match(prefix)
    if _detect_feed(prefix):
        return "feed"
    if root and (module_name := _XML_PARSERS.get(root["root"].lower())):
        return module_name
    if not text.strip():
        return "plain_text"
    if suffix in _BINARY_SUFFIXES:
        message = f"The file is not really {suffix}. Download it again, or rename it if it is text."
        raise InputError("file_type_mismatch", message, suffix=suffix)
    if _is_mime(prefix.encode(errors="replace"), suffix):  # Saved again, in UTF-16 or with CR line endings
        return "mail"
    if _JSON_START.match(prefix):
        return "json_records"
    if _SUBTITLES_START.match(prefix):
        return "subtitles"
    if suffix in _SUFFIX_PARSERS:
        return _SUFFIX_PARSERS[suffix]
    _refuse_unsupported_text(text, suffix, root)
    if _TABLE_HEADER_SIGN.search(prefix) and _has_table_header(prefix):
        return "table_records"
    return "html_fragment" if has_markup(text) and "<" in text else "plain_text"


def _has_table_header(prefix: str) -> bool:
    from app.ingest.parsers.table_records import find_delimiter

    return find_delimiter(prefix, min_known_column_count=2) is not None


def _refuse_unsupported_text(text: str, suffix: str, root: re.Match[str] | None) -> None:
    if root and not has_markup(f"</{root['root']}>"):
        is_closed = text.rstrip().endswith((f"{root['root']}>", "/>"))
        if root["declaration"] or suffix == ".xml" or is_closed:
            raise build_format_error(f"XML <{root['root'][:40]}>")
    for format_name, pattern in _UNSUPPORTED_TEXT_FORMATS.items():
        if re.match(pattern, text[:_SNIFFED_CHARACTERS].lstrip()):
            raise build_format_error(format_name)
    if suffix in _UNSUPPORTED_SUFFIXES:
        raise build_format_error(suffix)
