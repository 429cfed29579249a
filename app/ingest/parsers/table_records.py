"""CSV of articles, and the rows of any table: one article a row, below a header that names a text column."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from app.ingest.parsers.document import Document
from app.ingest.parsers.json_records import convert_records
from app.ingest.records import get_field_name
from app.limits import MAX_CHARACTERS
from models.common.errors import InputError

_DELIMITERS = ";,\t|"
_MAX_TITLE_ROWS = 20
_MAX_HEADER_CHARACTERS = 1_000

csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS + 1))


def parse_documents(content: bytes) -> list[Document]:
    return convert_records(iterate_csv_records(content.decode()))


def iterate_csv_records(text: str) -> Iterator[tuple[str, dict[str, str]]]:
    reader = csv.reader(
        io.StringIO(text), delimiter=find_delimiter(text) or ",", strict=True, skipinitialspace=True
    )
    try:
        yield from iterate_row_records(reader)
    except csv.Error:
        message = (
            f"Line {reader.line_num}: a quotation mark is unclosed or not doubled. Export the table again."
        )
        raise InputError("table_malformed", message, row=reader.line_num) from None


def find_delimiter(text: str, min_known_column_count: int = 1) -> str | None:
    """Return the delimiter of a header near the top of `text` that names a text column."""
    for line in text[: _MAX_TITLE_ROWS * _MAX_HEADER_CHARACTERS].split("\n")[:_MAX_TITLE_ROWS]:
        for delimiter in _DELIMITERS:
            cells = line.split(delimiter)
            names = {"id" if cell.strip('" ').lower() == "id" else get_field_name(cell) for cell in cells}
            is_known = "text" in names and len(names - {None}) >= min_known_column_count
            if is_known and len(cells) > 1 and len(line) < _MAX_HEADER_CHARACTERS:
                return delimiter
    return None


def iterate_row_records(rows: Iterable[Sequence[str]]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield ("Row 3", record) for each row below the header. Title rows and footnotes are skipped."""
    numbered_rows = enumerate(rows, 1)
    header = next((row for _, row in islice(numbered_rows, _MAX_TITLE_ROWS) if _is_header(row)), None)
    if header is None:
        raise build_no_text_column_error()
    keys = ["id" if key.strip().lower() == "id" else key for key in header]
    for number, row in numbered_rows:
        if any(cell.strip() for cell in row[len(header) :]):
            message = f"Row {number} has more cells than the header. Put its text in quotation marks."
            raise InputError("table_malformed", message, row=number)
        record = {key: cell.strip() for key, cell in zip(keys, row, strict=False) if cell.strip()}
        has_text = "text" in map(get_field_name, record)
        if list(row) != list(header) and (has_text or len(record) > 1):
            yield f"Row {number}", record


def build_no_text_column_error() -> InputError:
    message = "The table has no column headed `text`. Give the articles' column that header."
    return InputError("table_has_no_text_column", message)


def _is_header(row: Sequence[str]) -> bool:
    return "text" in map(get_field_name, row)
