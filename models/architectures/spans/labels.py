"""Converts between character spans and per-word labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from models.architectures.spans.config import Scheme
from models.architectures.spans.datatypes import Spans

type WordMask = NDArray[np.bool_]
type Labels = NDArray[np.int64]

OUTSIDE, FIRST, INSIDE, LAST, ONLY = range(5)
LABEL_COUNTS: dict[Scheme, int] = {"binary": 2, "five-way": 5}

# Punctuation is a word of its own, so text reads the same whether or not it came tokenised as TREC's does.
_WORD = re.compile(r"-[LR]RB-|``|''|\w+(?:[-.,:]\w+)*|\S")
_UNESCAPED = {"-LRB-": "(", "-RRB-": ")", "``": '"', "''": '"'}


@dataclass(frozen=True, slots=True)
class Words:
    texts: list[str]
    offsets: list[tuple[int, int]]


def split_words(text: str) -> Words:
    matches = list(_WORD.finditer(text))
    return Words([_UNESCAPED.get(word[0], word[0]) for word in matches], [word.span() for word in matches])


def build_word_mask(words: Words, spans: Iterable[tuple[int, int]]) -> WordMask:
    """Return the mask of `words` that overlap `spans`, which widens spans to whole words and merges them."""
    starts, ends = np.array(words.offsets, dtype=np.int64).reshape(-1, 2).T
    mask = np.zeros(len(starts), dtype=np.bool_)
    for start, end in spans:
        mask |= (starts < end) & (ends > start) & (start < end)
    return mask


def extract_spans(words: Words, mask: WordMask) -> Spans:
    """Return the span of each run of words in `mask`, except runs of punctuation only."""
    runs = (list(run) for marked, run in groupby(range(len(mask)), mask.__getitem__) if marked)
    return tuple(
        (words.offsets[run[0]][0], words.offsets[run[-1]][1])
        for run in runs
        if any(words.texts[index][0].isalnum() for index in run)
    )


def encode_labels(mask: WordMask, scheme: Scheme) -> Labels:
    if scheme == "binary":
        return mask.astype(np.int64)
    padded = np.pad(mask, 1)
    is_first, is_last = ~padded[:-2], ~padded[2:]
    return np.select([~mask, is_first & is_last, is_first, is_last], [OUTSIDE, ONLY, FIRST, LAST], INSIDE)


def compute_token_metrics(gold: Sequence[Labels], predicted: Sequence[Labels]) -> dict[str, float]:
    """Return word precision, recall and F1, and Peluso's accuracy, which counts only gold spans."""
    expected, actual = np.concatenate(gold), np.concatenate(predicted)
    is_expected, is_predicted = expected != OUTSIDE, actual != OUTSIDE
    true_positive_count, predicted_count, expected_count = (
        int(np.sum(is_expected & is_predicted)),
        int(is_predicted.sum()),
        int(is_expected.sum()),
    )
    return {
        "precision": true_positive_count / max(predicted_count, 1),
        "recall": true_positive_count / max(expected_count, 1),
        "f1": 2 * true_positive_count / max(predicted_count + expected_count, 1),
        "span_accuracy": int(np.sum(is_expected & (expected == actual))) / max(expected_count, 1),
    }
