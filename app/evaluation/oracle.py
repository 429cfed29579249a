"""Selects the extract closest to the references: training labels, and an upper bound for evaluation."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from app.evaluation.rouge import Tokens

type _Ngram = str | tuple[str, str]


def select_oracle_sentences(
    sentences: Sequence[Tokens],
    references: Sequence[Tokens],
    *,
    costs: Sequence[int] | None = None,
    budget: float = np.inf,
    min_count: int = 0,
) -> list[int]:
    """Return the indices of greedily selected `sentences`, in order of selection.

    Each step adds the sentence that most raises the F1 of ROUGE-1 plus ROUGE-2 against `references`. Once
    `min_count` are selected, it stops when no sentence whose cost fits `budget` raises it.
    """
    # Each reference gives two targets: its unigrams and its bigrams.
    targets: list[Counter[_Ngram]] = [
        Counter(grams) for reference in references for grams in (reference, pairwise(reference))
    ]
    rows, columns, counts = _count_matches(sentences, targets)
    residual_counts = np.array([count for target in targets for _, count in target.items()], dtype=int)
    cells = rows * len(targets) + np.repeat(np.arange(len(targets)), [len(t) for t in targets])[columns]
    lengths = np.array([len(sentence) for sentence in sentences])
    sizes = np.maximum(lengths[:, None] - np.tile([0, 1], len(references)), 0)
    sentence_costs = np.ones(len(sentences)) if costs is None else np.array(costs, dtype=float)

    matched_counts = np.zeros(len(targets))
    total_size = np.array([max(target.total(), 1) for target in targets])
    unused = np.ones(len(sentences), dtype=bool)
    selected: list[int] = []
    best_score = 0.0
    while (allowed := unused & (sentence_costs <= budget)).any():
        new_matches = np.minimum(counts, residual_counts[columns])
        gains = np.bincount(cells, new_matches, sizes.size).reshape(sizes.shape)
        scores = np.where(allowed, ((matched_counts + gains) / (total_size + sizes)).sum(axis=1), -1)
        best = int(scores.argmax())
        if scores[best] <= best_score and len(selected) >= min_count:
            break
        selected.append(best)
        unused[best] = False
        best_score, budget = scores[best], budget - sentence_costs[best]
        matched_counts += gains[best]
        total_size += sizes[best]
        is_best_row = rows == best
        residual_counts[columns[is_best_row]] -= new_matches[is_best_row]
    return selected


def _list_ngrams(sentence: Tokens) -> list[_Ngram]:
    return [*sentence, *pairwise(sentence)]


def _count_matches(sentences: Sequence[Tokens], targets: Sequence[Counter[_Ngram]]) -> np.ndarray:
    """Return a sparse count matrix as three rows: sentence index, index of a target's n-gram, count."""
    columns_by_gram = defaultdict(list)
    for column, gram in enumerate(gram for target in targets for gram in target):
        columns_by_gram[gram].append(column)
    width = max(sum(map(len, targets)), 1)
    cells = [
        row * width + column
        for row, sentence in enumerate(sentences)
        for gram in filter(columns_by_gram.__contains__, _list_ngrams(sentence))
        for column in columns_by_gram[gram]
    ]
    unique, counts = np.unique(np.array(cells, dtype=int), return_counts=True)
    return np.stack([*np.divmod(unique, width), counts])
