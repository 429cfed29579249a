"""Selects the reader of a record file by its suffix."""

from collections.abc import Generator

from app.records.filesystem import is_parquet
from app.records.jsonl import ProgressCallback, RecordLine, read_record_lines
from models.common.extras import require_extra


def read_input_records(url: str, on_progress: ProgressCallback = lambda count: None) -> Generator[RecordLine]:
    """Yield the records of `url`: Parquet rows if its name ends in `.parquet`, otherwise JSON Lines."""
    if not is_parquet(url):
        return read_record_lines(url, on_progress)
    require_extra("archive", "pyarrow")
    from app.records.parquet import read_rows

    return read_rows(url, on_progress)
