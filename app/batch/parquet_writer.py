"""Converts a batch's JSON Lines to Parquet. The columns are derived from the response type."""

import re
from collections.abc import Callable
from pathlib import Path
from types import NoneType
from typing import (
    Any,
    BinaryIO,
    Literal,
    TypeAliasType,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import pyarrow as pa
from pyarrow import parquet
from pydantic_core import from_json, to_json

from app.batch.results import BatchFailure
from app.limits import MEGABYTE
from app.summary.response import SummaryResponse

_ROW_GROUP_BYTES = 16 * MEGABYTE
_INTEGER_ID = re.compile(rb'\{"id":(-?\d{1,18}|null),')
_SCALAR_TYPES = {str: pa.string(), int: pa.int32(), float: pa.float64(), bool: pa.bool_()}

type Converter = Callable[[Any], Any]


def write_parquet(results_path: Path, output: BinaryIO) -> None:
    """Write the lines of `results_path` to `output`. Ids are text unless all of them are integers."""
    with results_path.open("rb") as lines:
        id_type = "int64" if all(map(_INTEGER_ID.match, lines)) else Any
        columns = {"id": id_type} | get_type_hints(SummaryResponse) | get_type_hints(BatchFailure)
        row_type, convert_row = _map_fields(
            columns | {"comparison": Any, "read_warnings": Any, "line": "int64"}
        )
        schema = pa.schema(row_type)
        lines.seek(0)
        with parquet.ParquetWriter(output, schema) as writer:
            while group := lines.readlines(_ROW_GROUP_BYTES):
                writer.write_table(
                    pa.Table.from_pylist([convert_row(from_json(line)) for line in group], schema)
                )


def _map_type(annotation: Any) -> tuple[pa.DataType, Converter | None]:
    """Return the Arrow type for `annotation`, and the conversion that its values need, if any.

    A type with no fixed shape is stored as JSON text.
    """
    if isinstance(annotation, TypeAliasType):
        return _map_type(annotation.__value__)
    origin, arguments = (
        get_origin(annotation),
        [item for item in get_args(annotation) if item is not NoneType],
    )
    if origin is Union and len(arguments) == 1:
        return _map_type(arguments[0])
    if origin is Literal:
        return _map_type(type(arguments[0]))
    if origin is list:
        item_type, convert = _map_type(arguments[0])
        return pa.list_(item_type), convert and (lambda items: list(map(convert, items)))
    if is_typeddict(annotation):
        return _map_fields(get_type_hints(annotation))
    if annotation == "int64":
        return pa.int64(), None
    if annotation in _SCALAR_TYPES:
        return _SCALAR_TYPES[annotation], None
    return pa.string(), lambda value: value if isinstance(value, str) else to_json(value).decode()


def _map_fields(annotations: dict[str, Any]) -> tuple[pa.StructType, Converter]:
    fields = {name: _map_type(annotation) for name, annotation in annotations.items()}
    converters = {name: convert for name, (_, convert) in fields.items() if convert}

    def convert_fields(record: dict[str, Any]) -> dict[str, Any]:
        for name, convert in converters.items():
            if record.get(name) is not None:
                record[name] = convert(record[name])
        return record

    return pa.struct({name: arrow_type for name, (arrow_type, _) in fields.items()}), convert_fields
