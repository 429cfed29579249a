"""Builds (span, faithful sentence) training examples from sentence compressions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from models.architectures.rewriter.faithfulness import find_violation
from models.architectures.spans.datatypes import Spans
from models.architectures.spans.labels import WordMask, Words, build_word_mask, extract_spans, split_words
from models.common.io import read_records
from models.nlp.cue_words import ATTRIBUTION, HEDGE, NEGATION, expand_contractions
from models.nlp.tokenization import tokenize_words

_CLAUSE = re.compile(r"(?:^|, ).+?(?=, |$)")


class Compression(BaseModel):
    text: str
    kept: list[tuple[NonNegativeInt, NonNegativeInt]]
    lang: str = "en"


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    lang: str
    spans: Spans
    target: str


def read_examples(urls: Iterable[str]) -> Iterator[Example]:
    """Yield the examples of `urls`. Sampling is seeded, so models are compared on the same examples."""
    rng = np.random.default_rng(0)
    for pair in (pair for url in urls for pair in read_records(url, Compression)):
        words = split_words(pair.text)
        retained_mask = build_word_mask(words, pair.kept)
        if spans := extract_spans(words, _sample_fragment(retained_mask, rng)):
            yield Example(pair.text, pair.lang, spans, _build_target(pair, words, retained_mask))


def _sample_fragment(retained_mask: WordMask, rng: np.random.Generator) -> WordMask:
    """Sample a span like the classifier's: usually contiguous, and often without its subject or end."""
    indices = np.flatnonzero(retained_mask)[:-1]  # The last is the full stop.
    mask = np.zeros_like(retained_mask)
    if len(indices):
        first = rng.integers(len(indices) // 2 + 1) * (rng.random() < 0.6)
        last = len(indices) - 1 - rng.integers(len(indices) // 4 + 1) * (rng.random() < 0.3)
        mask[indices[first] : indices[last] + 1] = True
    return mask & retained_mask if rng.random() < 0.3 else mask


def _build_target(pair: Compression, words: Words, retained_mask: WordMask) -> str:
    """Return the compression, with any clause restored that the faithfulness check requires."""
    target = _join_words(pair.text, words, retained_mask)
    if pair.lang not in NEGATION or find_violation(pair.text, target, pair.lang) is None:
        return target
    markers = [table[pair.lang] for table in (NEGATION, HEDGE, ATTRIBUTION)]
    clauses = [
        clause.span()
        for clause in _CLAUSE.finditer(pair.text)
        if any(
            marker.fullmatch(word)
            for word in tokenize_words(expand_contractions(clause[0]))
            for marker in markers
        )
    ]
    mask = retained_mask | build_word_mask(words, clauses)
    target = _join_words(pair.text, words, mask)
    return pair.text if find_violation(pair.text, target, pair.lang) else target


def _join_words(text: str, words: Words, mask: WordMask) -> str:
    pieces = []
    for index in np.flatnonzero(mask):
        start, end = words.offsets[index]
        attached = words.texts[index] in ",.;" or (mask[index - 1] and not text[start - 1].isspace())
        pieces.append(text[start:end] if attached else f" {text[start:end]}")
    joined = "".join(pieces).lstrip(" ,")
    return joined[:1].upper() + joined[1:]


def compute_word_f1(generated_text: str, target: str) -> float:
    candidate_counts, reference_counts = (
        Counter(tokenize_words(generated_text)),
        Counter(tokenize_words(target)),
    )
    return (
        2
        * (candidate_counts & reference_counts).total()
        / max(candidate_counts.total() + reference_counts.total(), 1)
    )
