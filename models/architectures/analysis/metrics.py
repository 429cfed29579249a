"""Precision and recall of each head, for validation and for the model card."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from models.architectures.analysis.dataset import CountExample, ExampleSet
from models.architectures.analysis.targets import build_label_targets, build_span_mask
from models.core.analysis import SENTENCE_LABELS, SentenceAnalysis
from models.core.bundle import ModelBundle

_MIN_PARAPHRASE_SCORE = 4.5
_MAX_UNRELATED_SCORE = 3
_FALSE_POSITIVE_RATE = 0.04


class Confusion(NamedTuple):
    correct_count: int
    predicted_count: int
    expected_count: int

    @property
    def precision(self) -> float:
        return self.correct_count / max(self.predicted_count, 1)

    @property
    def recall(self) -> float:
        return self.correct_count / max(self.expected_count, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct_count / max(self.predicted_count + self.expected_count, 1)


def evaluate_heads(analyze: ModelBundle[str, SentenceAnalysis], examples: ExampleSet) -> dict[str, Confusion]:
    """Return the confusion counts of each head that `examples` has positives for, at probability 0.5."""
    results: dict[str, Confusion] = {}
    if examples.labels:
        analyses = analyze([example.text for example in examples.labels])
        targets, is_judged = build_label_targets(examples.labels)
        for column, label in enumerate(SENTENCE_LABELS):
            predicted = np.array([analysis.labels[label] > 0.5 for analysis in analyses])
            rows = is_judged[:, column] > 0
            results[label] = _compare_masks(predicted[rows], targets[rows, column] > 0)
    if examples.counts:
        results |= _evaluate_counts(analyze([example.text for example in examples.counts]), examples.counts)
    if examples.deletions:
        analyses = analyze([example.text for example in examples.deletions])
        masks = [
            build_span_mask(example.deletions, analysis.token_offsets)
            for example, analysis in zip(examples.deletions, analyses, strict=True)
        ]
        probabilities = np.concatenate([analysis.deletion_probabilities[:, 0] for analysis in analyses])
        results["deletion"] = _compare_masks(probabilities > 0.5, np.concatenate(masks))
    if examples.pairs:
        results["same_fact"] = _evaluate_pairs(analyze, examples)
    return {name: confusion for name, confusion in results.items() if confusion.expected_count}


def summarize_heads(results: dict[str, Confusion]) -> dict[str, float]:
    """Return the validation metrics: F1 by head, with the sentence labels averaged, and their mean."""
    metrics = {name: confusion.f1 for name, confusion in results.items() if name not in SENTENCE_LABELS}
    if label_scores := [results[label].f1 for label in SENTENCE_LABELS if label in results]:
        metrics["labels"] = fmean(label_scores)
    return {"mean_f1": fmean(metrics.values())} | metrics


def _compare_masks(predicted: np.ndarray, expected: np.ndarray) -> Confusion:
    return Confusion(int((predicted & expected).sum()), int(predicted.sum()), int(expected.sum()))


def _evaluate_counts(
    analyses: Sequence[SentenceAnalysis], examples: Sequence[CountExample]
) -> dict[str, Confusion]:
    """A mention is correct if it overlaps a labelled count and has its subject, or its subject and role."""
    subject_count = role_count = 0
    for analysis, example in zip(analyses, examples, strict=True):
        for start, end, subject, role in example.counts:
            roles = [
                m.role for m in analysis.counts if m.start < end and m.end > start and m.subject == subject
            ]
            subject_count += bool(roles)
            role_count += role in roles
    totals = sum(len(analysis.counts) for analysis in analyses), sum(len(e.counts) for e in examples)
    return {"count_subject": Confusion(subject_count, *totals), "count_role": Confusion(role_count, *totals)}


def _evaluate_pairs(analyze: ModelBundle[str, SentenceAnalysis], examples: ExampleSet) -> Confusion:
    """Uses the cosine threshold that 4% of the different pairs exceed. Pairs in between are not counted."""
    left = analyze([pair.left for pair in examples.pairs])
    right = analyze([pair.right for pair in examples.pairs])
    cosines = np.array([a.fact_vector @ b.fact_vector for a, b in zip(left, right, strict=True)])
    scores = np.array([pair.score for pair in examples.pairs])
    is_same, is_different = scores >= _MIN_PARAPHRASE_SCORE, scores < _MAX_UNRELATED_SCORE
    threshold = np.quantile(cosines[is_different], 1 - _FALSE_POSITIVE_RATE) if is_different.any() else 0
    return _compare_masks((cosines > threshold) & (is_same | is_different), is_same)
