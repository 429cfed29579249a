"""JSON and JSON Lines of articles: one object, a list, ninjs, or an object that holds a list."""

import re
from collections.abc import Iterable, Iterator

from pydantic_core import from_json

from app.ingest.parsers.document import Document, collect_documents
from app.ingest.parsers.markup import convert_html_to_text
from app.ingest.records import find_standfirst, list_article_records, parse_record, prepend_standfirst
from app.text.masking import has_markup
from models.common.errors import InputError

_MULTILINE_JSON = re.compile(r"\s*+(?:\[|\{[ \t]*+\n)")


def parse_documents(content: bytes) -> list[Document]:
    return convert_records(_iterate_records(content.decode()))


def convert_records(records: Iterable[tuple[str, object]]) -> list[Document]:
    """Convert (position, record) pairs. An error names the position, such as "Line 3"."""
    return collect_documents(_convert_record(position, record) for position, record in records)


def _convert_record(position: str, record: object) -> Document:
    try:
        article = parse_record(record)
    except InputError as error:
        raise type(error)(error.code, f"{position}: {error}", **error.params, position=position) from None
    assert isinstance(record, dict)
    text, standfirst, title = map(
        _remove_markup, (article.text, find_standfirst(record), article.title or "")
    )
    warnings = [warning.model_dump() for warning in article.warnings]
    return Document(
        prepend_standfirst(standfirst, text),
        title,
        article.source,
        article.published,
        article.url,
        warnings=warnings,
        record_id=record.get("id"),
    )


def _remove_markup(text: str) -> str:
    return convert_html_to_text(text) if has_markup(text) else text


def _iterate_records(text: str) -> Iterator[tuple[str, object]]:
    try:
        value = from_json(text)
    except ValueError as error:
        if _MULTILINE_JSON.match(text):
            raise InputError(
                "invalid_json", f"This is not JSON ({error}). Correct it, or save it again."
            ) from None
        yield from _iterate_lines(text)
    else:
        yield from (
            (f"Article {number}", record) for number, record in enumerate(list_article_records(value), 1)
        )


def _iterate_lines(text: str) -> Iterator[tuple[str, object]]:
    for number, raw_line in enumerate(text.split("\n"), 1):
        if line := raw_line.lstrip("\ufeff").strip():
            try:
                value = from_json(line)
            except ValueError as error:
                reason = str(error).replace("line 1 column", "byte")
                message = f"Line {number}: This is not JSON ({reason}). Write one JSON object a line."
                raise InputError("invalid_json", message, position=f"Line {number}") from None
            yield from ((f"Line {number}", record) for record in list_article_records(value))
