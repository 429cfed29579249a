"""ROUGE (Lin, 2004) on stems, in any script."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.nlp.tokenization import get_stop_words, stem_words, tokenize_words

ROUGE_METRICS = ("rouge-1", "rouge-2", "rouge-3", "rouge-l", "rouge-w")
_RUN_WEIGHT = 1.2

type Tokens = Sequence[str]


class Overlap(NamedTuple):
    precision: float
    recall: float
    f1: float


def compute_overlap(match_count: float, summary_length: float, reference_length: float) -> Overlap:
    if not match_count:
        return Overlap(0.0, 0.0, 0.0)
    return Overlap(
        match_count / summary_length,
        match_count / reference_length,
        2 * match_count / (summary_length + reference_length),
    )


def average_overlaps(overlaps: Sequence[Overlap]) -> Overlap:
    return Overlap(*(sum(column) / len(overlaps) for column in zip(*overlaps, strict=True)))


def tokenize_for_rouge(text: str, lang: str, *, keep_stop_words: bool = True) -> list[str]:
    surface_forms = tokenize_words(text)
    if not keep_stop_words:
        # The lists hold unstemmed words, so they apply before stemming. Numbers are always kept.
        excluded_words = get_stop_words(lang)
        surface_forms = [word for word in surface_forms if word not in excluded_words or word.isdigit()]
    return stem_words(surface_forms, lang)


def compute_rouge(name: str, summary: Tokens, references: Sequence[Tokens]) -> Overlap:
    """Return the metric `name`, one of ROUGE_METRICS, averaged over `references`."""
    if name in {"rouge-l", "rouge-w"}:
        compute_lcs = _compute_lcs_length if name == "rouge-l" else _compute_weighted_lcs
        return average_overlaps(
            [
                compute_overlap(compute_lcs(summary, reference), len(summary), len(reference))
                for reference in references
            ]
        )
    size = int(name.removeprefix("rouge-"))
    summary_ngrams = _count_ngrams(summary, size)
    return average_overlaps(
        [_compute_ngram_overlap(summary_ngrams, _count_ngrams(reference, size)) for reference in references]
    )


def _count_ngrams(sequence: Tokens, size: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(sequence[shift:] for shift in range(size)), strict=False))


def _compute_ngram_overlap(
    summary_ngrams: Counter[tuple[str, ...]], reference_ngrams: Counter[tuple[str, ...]]
) -> Overlap:
    match_count = sum(
        min(summary_ngrams[gram], reference_ngrams[gram])
        for gram in summary_ngrams.keys() & reference_ngrams.keys()
    )
    return compute_overlap(match_count, summary_ngrams.total(), reference_ngrams.total())


def _compute_lcs_length(summary: Tokens, reference: Tokens) -> int:
    """Return the length of the longest common subsequence, by the bit-vector method of Hyyrö (2004)."""
    positions: dict[str, int] = {}
    for position, token in enumerate(reference):
        positions[token] = positions.get(token, 0) | 1 << position
    row = full = (1 << len(reference)) - 1
    for token in summary:
        if matched := row & positions.get(token, 0):
            row = ((row + matched) | (row - matched)) & full
    return len(reference) - row.bit_count()


def _compute_weighted_lcs(summary: Tokens, reference: Tokens) -> float:
    """Return Lin's weighted common subsequence, as the length of one contiguous run of equal weight."""
    positions: dict[str, list[int]] = {}
    for position, token in enumerate(reference):
        positions.setdefault(token, []).append(position)
    row = np.zeros(len(reference) + 1)
    runs: dict[int, int] = {}
    for token in summary:
        if not runs and token not in positions:
            continue  # The row is non-decreasing, so this token would not change it.
        runs = {position + 1: runs.get(position, 0) + 1 for position in positions.get(token, ())}
        row[list(runs)] = [
            row[column - 1] + run**_RUN_WEIGHT - (run - 1) ** _RUN_WEIGHT for column, run in runs.items()
        ]
        # Between matches, a cell takes the larger of its upper and its left neighbour.
        for start, end in zip([0, *runs], [*runs, len(row)], strict=True):
            np.maximum.accumulate(row[start:end], out=row[start:end])
    return float(row[-1] ** (1 / _RUN_WEIGHT))
