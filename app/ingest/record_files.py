"""Reads any supported file as a stream of records, for `perex batch` and `perex follow`."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import PurePath

from pydantic_core import from_json, to_json

from app.ingest.records import (
    find_standfirst,
    get_field_name,
    list_article_records,
    normalize_record,
    prepend_standfirst,
)
from app.limits import MAX_REQUEST_BYTES
from app.records.jsonl import ProgressCallback, RecordLine
from app.records.reader import read_input_records
from models.common.io import translate_storage_errors

_TABLE_SUFFIXES = frozenset({".csv", ".tsv"})
_DOCUMENT_SUFFIXES = frozenset(
    ".xlsx .xml .rss .atom .eml .mht .mhtml .html .htm .md .pdf .docx .odt .rtf .srt .vtt".split()  # noqa: SIM905
)


def read_article_records(
    url: str, on_progress: ProgressCallback = lambda count: None
) -> Generator[RecordLine]:
    """Yield the records of `url`. JSON Lines and Parquet are streamed; other formats are read whole."""
    if PurePath(url).suffix.lower() in _TABLE_SUFFIXES | _DOCUMENT_SUFFIXES:
        yield from _serialize_records(_read_file_records(url))
        return
    with closing(read_input_records(url, on_progress)) as lines:
        if (first := next(lines, None)) is None:
            return
        is_one_value = first.text == "{" or (first.text or "").startswith("[")
        yield from _split_json_value(chain([first], lines)) if is_one_value else chain([first], lines)


def _serialize_records(records: Iterable[object]) -> Iterator[RecordLine]:
    return (RecordLine(number, to_json(record).decode()) for number, record in enumerate(records, 1))


def _split_json_value(lines: Iterator[RecordLine]) -> Iterator[RecordLine]:
    """Yield the records of the one JSON value that `lines` spell, or else `lines` themselves."""
    buffered, character_count = [], 0
    while character_count <= MAX_REQUEST_BYTES and (line := next(lines, None)):
        buffered.append(line)
        character_count += len(line.text or "")
    try:
        value = from_json("\n".join(line.text or "" for line in buffered).encode())
    except ValueError:
        return chain(buffered, lines)
    is_incident = isinstance(value, dict) and "articles" in value
    return _serialize_records([value] if is_incident else list_article_records(value))


def _read_file_records(url: str) -> Iterator[dict[str, object]]:
    import fsspec

    from app.ingest.decoding import decode_article
    from app.ingest.files import check_file_size, read_articles
    from app.ingest.parsers.table_records import iterate_csv_records

    with translate_storage_errors("read", url), fsspec.open(url, expand=False) as stream:
        content = stream.read(MAX_REQUEST_BYTES + 1)
    check_file_size(content)
    if PurePath(url).suffix.lower() in _TABLE_SUFFIXES:
        for _, row in iterate_csv_records(decode_article(content)):
            record = {key: cell for key, cell in row.items() if key == "id" or get_field_name(key)}
            text = normalize_record(row).get("text")
            yield record | ({"text": prepend_standfirst(find_standfirst(row), text)} if text else {})
    else:
        for article in read_articles(content, PurePath(url).name):
            yield {
                "id": article.id,
                **article.model_dump(include={"text", "title", "source", "published", "url", "warnings"}),
            }
