"""Measures how far two sentences say the same thing."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from models.core.datatypes import Floats, Integers
from models.nlp.tokenization import tokenize_words

MAX_REPEATED_FRACTION = 0.75
"""A sentence adds nothing when the summary has more than this fraction of its word pairs."""

# The fact cosines between which two sentences go from sharing a topic to being paraphrases.
_RELATED_COSINE, _PARAPHRASE_COSINE = 0.52, 0.74
# Two outlets repeat each other far more often than an article repeats itself.
_OTHER_REPORT_COSINE_BONUS = 0.1
# A follow-up restates the event beside its news.
_OTHER_DAY_COSINE_DISCOUNT = 0.2


def find_word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(tokenize_words(text)))


def compute_paraphrase_degree(cosines: Floats) -> Floats:
    """Map the cosines of fact vectors to a degree from 0 (different facts) to 1 (the same fact)."""
    return np.clip((cosines - _RELATED_COSINE) / (_PARAPHRASE_COSINE - _RELATED_COSINE), 0, 1)


def compute_redundancy(
    texts: Sequence[str], fact_cosines: Floats, reports: Integers, age_days: Floats
) -> Floats:
    """Return the paraphrase degree of each two of `texts`: 1 where one nearly copies the other."""
    columns: dict[tuple[str, str], int] = {}
    pairs = [[columns.setdefault(pair, len(columns)) for pair in find_word_pairs(text)] for text in texts]
    has_pair = np.zeros((len(texts), len(columns)), dtype=np.float32)
    for row, row_pairs in zip(has_pair, pairs, strict=True):
        row[row_pairs] = 1
    is_copy = has_pair @ has_pair.T > MAX_REPEATED_FRACTION * has_pair.sum(axis=1)
    is_other_day = np.abs(age_days[:, None] - age_days) >= 1
    cosines = fact_cosines + (
        _OTHER_REPORT_COSINE_BONUS * (reports[:, None] != reports) - _OTHER_DAY_COSINE_DISCOUNT * is_other_day
    )
    return np.maximum(compute_paraphrase_degree(cosines), is_copy | is_copy.T)
