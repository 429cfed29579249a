"""Defines the tokens and the logit layout of both networks, and converts logits into analyses."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np

from models.core.analysis import (
    COUNT_ROLES,
    COUNT_SUBJECTS,
    SENTENCE_LABELS,
    CountMention,
    Labels,
    SentenceAnalysis,
)
from models.core.datatypes import Floats, Integers

TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\S")

SUBJECT_COLUMNS = slice(0, 1 + len(COUNT_SUBJECTS))
"""Column 0 means that the token is not a count."""
ROLE_COLUMNS = slice(SUBJECT_COLUMNS.stop, SUBJECT_COLUMNS.stop + len(COUNT_ROLES))
DELETION_COLUMNS = slice(ROLE_COLUMNS.stop, ROLE_COLUMNS.stop + 3)
TOKEN_LOGIT_COUNT = DELETION_COLUMNS.stop


def find_token_offsets(text: str) -> Integers:
    """Return one (start, end) row for each word, number and punctuation mark of `text`."""
    return np.array([match.span() for match in TOKEN.finditer(text)], np.int32).reshape(-1, 2)


def decode_analyses(
    topic_vectors: Floats,
    fact_vectors: Floats,
    label_logits: Floats,
    token_logits: Floats,
    offsets: Integers,
    token_counts: Sequence[int],
) -> list[SentenceAnalysis]:
    """Build the result for each text. The vectors are unit.

    `token_logits` and `offsets` have a row for each token of each text, which has `token_counts` tokens.
    """
    bounds = [0, *accumulate(token_counts)]
    counts: list[tuple[CountMention, ...]] = [()] * len(token_counts)
    for index, mention in _decode_counts(token_logits, offsets, bounds):
        counts[index] += (mention,)
    deletion_probabilities = _apply_sigmoid(token_logits[:, DELETION_COLUMNS])
    # The arrays are copied, since a cached view would keep its whole batch in memory.
    return [
        SentenceAnalysis(
            topic_vector.copy(),
            fact_vector.copy(),
            labels,
            mentions,
            offsets[start:end].copy(),
            deletion_probabilities[start:end].copy(),
        )
        for topic_vector, fact_vector, labels, mentions, (start, end) in zip(
            topic_vectors, fact_vectors, decode_labels(label_logits), counts, pairwise(bounds), strict=True
        )
    ]


def decode_labels(label_logits: Floats) -> list[Labels]:
    """Return the probability of each label, for each row of `label_logits`."""
    return [dict(zip(SENTENCE_LABELS, row, strict=True)) for row in _apply_sigmoid(label_logits).tolist()]


def _decode_counts(
    token_logits: Floats, offsets: Integers, bounds: Sequence[int]
) -> Iterator[tuple[int, CountMention]]:
    """Yield a text's index and a mention for each run of tokens of one subject that are likely a count."""
    subject_logits = np.ascontiguousarray(token_logits[:, SUBJECT_COLUMNS].T)
    odds = np.exp(subject_logits[1:] - subject_logits[0], dtype=np.float64)
    total_odds = odds.sum(0)

    def get_run_key(pair: tuple[int, int]) -> tuple[int, int, int]:
        rank, token = pair
        return bisect_right(bounds, token) - 1, token - rank, int(odds[:, token].argmax())

    for (index, _, _), group in groupby(enumerate(np.flatnonzero(total_odds > 1).tolist()), get_run_key):
        run = [token for _, token in group]
        mean_logits = token_logits[run].mean(0)
        mention = CountMention(
            int(offsets[run[0], 0]),
            int(offsets[run[-1], 1]),
            COUNT_SUBJECTS[mean_logits[SUBJECT_COLUMNS][1:].argmax()],
            COUNT_ROLES[mean_logits[ROLE_COLUMNS].argmax()],
            float(1 - 1 / (1 + total_odds[run].max())),
        )
        yield index, mention


def _apply_sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = (1 + np.tanh(logits / 2)) / 2
    return probabilities
