"""Picklable input and output types of the rewriter's bundle, which also accepts `SpanRequest`."""

from dataclasses import dataclass

from models.architectures.spans.datatypes import SpanPrediction, SpanRequest, Spans

__all__ = ["RewriteRequest", "RewriteResult", "SpanPrediction", "SpanRequest"]


@dataclass(frozen=True, slots=True)
class RewriteRequest:
    text: str
    spans: Spans
    lang: str = "en"


@dataclass(frozen=True, slots=True)
class RewriteResult:
    text: str
    is_rewrite: bool
    """False when `text` is the whole source sentence."""
