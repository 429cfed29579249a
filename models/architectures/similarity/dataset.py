"""Pairs of sentences with a similarity from 0 to 6."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from models.common.io import parse_lines, read_records
from models.common.validation import validate_model
from models.core.similarity_mapping import MAX_SIMILARITY


class Pair(BaseModel):
    a: str
    b: str
    score: float = Field(ge=0, le=MAX_SIMILARITY)


def read_pairs(url: str) -> Iterator[Pair]:
    return read_records(url, Pair)


def _read_table(url: str) -> Iterator[Pair]:
    return parse_lines(
        url, lambda line: validate_model(Pair, dict(zip(Pair.model_fields, line.split("\t"), strict=False)))
    )


DATA_PROVIDERS = {"pairs": read_pairs, "tsv": _read_table}
