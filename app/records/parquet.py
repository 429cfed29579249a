"""Reads the rows of Parquet files as the records that JSON Lines would hold."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Generator
from itertools import count
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet
from pydantic_core import to_json

from app.limits import CHUNK_RECORDS, MAX_REQUEST_BYTES, MEGABYTE
from app.records.filesystem import is_parquet, resolve_url
from app.records.jsonl import ProgressCallback, RecordLine
from models.common.io import translate_storage_errors

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def read_rows(url: str, on_progress: ProgressCallback) -> Generator[RecordLine]:
    """Yield the rows of the Parquet file `url`, or of the files in that directory in order of their paths."""
    line_numbers = count(1)
    filesystem, root = resolve_url(url)
    with translate_storage_errors("read", url):
        for path in sorted(filesystem.find(root)) if filesystem.isdir(root) else [root]:
            parts = PurePosixPath(path).relative_to(root).parts
            if not is_parquet(path) or any(map(_is_hidden, parts)):
                continue
            partition_values = _parse_partitions(parts[:-1])
            size = filesystem.size(path)
            with filesystem.open(path, "rb") as stored:
                table = parquet.ParquetFile(stored, buffer_size=MEGABYTE, pre_buffer=False)
                schema = pa.schema(_limit_to_microseconds(pa.struct(table.schema_arrow)))
                for batch in table.iter_batches(CHUNK_RECORDS, use_threads=False):
                    on_progress(size * len(batch) // table.metadata.num_rows)
                    for row in batch.cast(schema, safe=False).to_pylist():
                        yield _serialize_row(next(line_numbers), partition_values | row)


def _is_hidden(name: str) -> bool:
    """Return whether Spark and Hive skip `name`, as they do `_temporary` with its uncommitted files."""
    return name.startswith((".", "_")) and "=" not in name


def _parse_partitions(directory_names: tuple[str, ...]) -> dict[str, str | int | None]:
    """Return the columns that Hive-style `directory_names` such as `lang=cs` stand for."""
    pairs = [map(unquote, name.split("=", 1)) for name in directory_names if "=" in name]
    return {
        key: None
        if value == _HIVE_NULL
        else int(value)
        if re.fullmatch("0|[1-9][0-9]{0,17}", value)
        else value
        for key, value in pairs
    }


def _limit_to_microseconds(data_type: pa.DataType) -> pa.DataType:
    """Return `data_type` without nanosecond units, which Python's datetime types cannot hold."""
    if pa.types.is_struct(data_type):
        return pa.struct([field.with_type(_limit_to_microseconds(field.type)) for field in data_type])
    if pa.types.is_map(data_type):
        return pa.map_(data_type.key_type, _limit_to_microseconds(data_type.item_type))
    if isinstance(data_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.large_list(_limit_to_microseconds(data_type.value_type))
    if getattr(data_type, "unit", None) != "ns":
        return data_type
    if pa.types.is_timestamp(data_type):
        return pa.timestamp("us", data_type.tz)
    return pa.duration("us") if pa.types.is_duration(data_type) else pa.time64("us")


def _decode_binary(value: Any) -> Any:
    """Decode the UTF-8 bytes in `value`. Other bytes become an object, which no text field accepts."""
    if isinstance(value, dict):
        return {key: _decode_binary(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_decode_binary, value))
    if not isinstance(value, bytes):
        return value
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"base64": urlsafe_b64encode(value).decode()}


def _serialize_row(line_number: int, row: dict[str, Any]) -> RecordLine:
    record = _decode_binary(row)
    if isinstance(row.get("id"), bytes) and isinstance(record["id"], dict):
        record["id"] = record["id"]["base64"]
    text = to_json(record, inf_nan_mode="null", fallback=str)
    return RecordLine(line_number, text.decode() if len(text) < MAX_REQUEST_BYTES else None)
