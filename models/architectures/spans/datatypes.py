"""Picklable input and output types of the span classifier."""

from dataclasses import dataclass

from models.core.datatypes import Floats

type Spans = tuple[tuple[int, int], ...]
"""Sorted, disjoint (start, end) offsets in code points."""


@dataclass(frozen=True, slots=True)
class SpanRequest:
    text: str
    query: str = ""
    lang: str = "en"


@dataclass(frozen=True, slots=True)
class SpanPrediction:
    spans: Spans
    """Empty when the sentence carries no news."""
    vector: Floats
    """The unit vector of the stems in `spans`, for the emission rule."""
