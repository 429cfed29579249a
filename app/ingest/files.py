"""The one path from a file's bytes to articles."""

from app.ingest.formats import is_feed, parse_content
from app.ingest.parsers.document import Document
from app.ingest.parsers.wire_status import HEADER_CHARACTERS, find_embargo_warnings
from app.limits import MAX_FIELD_CHARACTERS, MAX_REQUEST_BYTES, MEGABYTE
from app.text.article import ReadArticle, ReadWarning
from app.text.dates import parse_date
from app.text.segmentation.pipeline import split_article
from models.common.errors import InputError, TooLargeError

_MIN_GARBLED_CHARACTER_COUNT = 3


def read_articles(content: bytes, name: str, *, charset: str | None = None) -> list[ReadArticle]:
    """Return the articles in a file of any supported format, or raise InputError that names the cause.

    `name` may be empty. `charset` is the encoding that a server declared.
    """
    try:
        check_file_size(content)
        if not (documents := parse_content(content, name, charset)):
            raise InputError(
                "file_has_no_articles", "The file has no articles. Check that it was saved in full."
            )
        return [_build_article(document) for document in documents]
    except InputError as error:
        message = f"{name}: {error}" if name else str(error)
        raise type(error)(error.code, message, **error.params | {"file_name": name}) from None


def read_file(content: bytes, name: str, *, charset: str | None = None) -> ReadArticle:
    """Return the only article of `read_articles`. Raise InputError for a feed, or for several articles."""
    if is_feed(content):
        raise InputError(
            "file_is_feed", "This is a feed, not an article. Add it to a story, or open one entry."
        )
    article, *others = read_articles(content, name, charset=charset)
    if others:
        message = f"The file has {len(others) + 1} articles. Add it as a file, or send it to /api/read/all."
        raise InputError("file_has_many_articles", message, count=len(others) + 1)
    return article


def check_file_size(content: bytes) -> None:
    if len(content) > MAX_REQUEST_BYTES:
        limit = MAX_REQUEST_BYTES // MEGABYTE
        raise TooLargeError("file_too_large", f"The file is over {limit} MB. Split it up.", limit=limit)


def _build_article(document: Document) -> ReadArticle:
    text = document.text if document.text.strip() else document.title or ""
    if not any(map(str.isalpha, text)):
        raise InputError("file_empty", "The file is empty: it has no words.")
    _check_decoded_text(text)
    header = text[:HEADER_CHARACTERS]
    return ReadArticle(
        text=text,
        # The headline does not depend on the language, whose detection can take a second.
        title=_normalize_field(document.title or split_article(header, "en").title),
        source=_normalize_field(document.source),
        published=_normalize_field(document.published) if parse_date(document.published or "") else None,
        id=document.record_id if isinstance(document.record_id, str | int | float) else None,
        url=_normalize_field(document.url),
        unread_pages=tuple(document.unread_pages),
        page_starts=tuple(document.page_starts),
        warnings=tuple(map(ReadWarning.model_validate, document.warnings or find_embargo_warnings(text))),
    )


def _check_decoded_text(text: str) -> None:
    """Raise InputError if most non-ASCII characters are U+FFFD, as under a wrongly declared encoding."""
    garbled_count = text.count("\ufffd")
    non_ascii_count = len(text) - len(text.encode("ascii", "ignore"))
    if garbled_count >= _MIN_GARBLED_CHARACTER_COUNT and garbled_count * 2 > non_ascii_count:
        message = "The text is not in the encoding that it declares. Save it again as UTF-8."
        raise InputError("file_encoding_mismatch", message)


def _normalize_field(value: str | None) -> str | None:
    return " ".join((value or "").split())[:MAX_FIELD_CHARACTERS] or None
