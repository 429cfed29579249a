"""The records of a batch's output: how they are serialised, and how they are recognised."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import Any, TypedDict

from pydantic_core import to_json

from app.ingest.parsers.document import WarningFields
from app.records.reader import read_input_records
from app.summary.response import SummaryResponse
from models.common.errors import InputError, PerexError

# Inside a JSON string the quotation marks would be escaped, so only a failure matches.
_FAILURE = re.compile(rb',"line":\d+,"error":"')
_LINE_PREFIX = '{"id":'


class BatchFailure(TypedDict):
    line: int
    error: str
    code: str
    params: dict[str, Any]


def serialize_response(
    record_id: object, response: SummaryResponse, warnings: Sequence[WarningFields] = ()
) -> bytes:
    """Return an output line. It has the key `read_warnings` only if there are `warnings`."""
    record = {"id": record_id, **response, **({"read_warnings": warnings} if warnings else {})}
    return to_json(record, inf_nan_mode="null") + b"\n"


def serialize_failure(record_id: object, line_number: int, error: PerexError) -> bytes:
    return to_json({"id": record_id, "line": line_number, **error.to_dict()}, inf_nan_mode="null") + b"\n"


def count_failures(output_bytes: bytes) -> int:
    return len(_FAILURE.findall(output_bytes))


def count_warned_records(output_bytes: bytes) -> int:
    return output_bytes.count(b',"read_warnings":[{')


def is_batch_output(url: str, *, may_be_interrupted: bool = False) -> bool:
    """Return whether every record of `url` is a batch result, with no keys added.

    With `may_be_interrupted`, the last line may be incomplete.
    """
    has_result = has_oversized_line = False
    try:
        with closing(read_input_records(url)) as lines:
            for line in lines:
                if line.text is None:  # Too long to parse, as the result for a long input can be.
                    has_oversized_line = True
                    continue
                try:
                    if not _is_result(line.parse()):
                        return False
                    has_result = True
                except InputError:
                    # After a power cut, the end of a file can be NUL bytes.
                    is_prefix = _LINE_PREFIX.startswith(line.text.rstrip("\0")[: len(_LINE_PREFIX)])
                    return may_be_interrupted and is_prefix and next(lines, None) is None
    except InputError:
        return False
    return has_result or not has_oversized_line


def _is_result(record: dict[str, Any]) -> bool:
    # Parquet fills in nulls.
    keys = {key for key, value in record.items() if value is not None} - {"id", "read_warnings"}
    return "id" in record and (
        {"summary", "sentences", "model"} <= keys <= SummaryResponse.__annotations__.keys()
        or {"line", "error"} <= keys <= BatchFailure.__annotations__.keys()
    )
