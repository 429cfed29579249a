"""The history of emitted updates, and the novelty of a sentence relative to it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from models.architectures.relevance.stream_features import (
    DAY_SECONDS,
    PAIR_COLUMNS,
    STEM_COLUMNS,
    Candidate,
    FloatArray,
)

_HALF_LIFE_SECONDS = 14 * DAY_SECONDS
MAX_UPDATES = 500
_MAX_COUNTS = np.array([40, 10, 300])
REPEAT_OVERLAP = 0.7
_SIMILAR_OVERLAP = 0.4
_FRACTION_COLUMNS = np.array([STEM_COLUMNS.start, STEM_COLUMNS.start + 1, PAIR_COLUMNS.start])


@dataclass(frozen=True, slots=True)
class Novelty[Update]:
    features: FloatArray
    """The candidate's features followed by the novelty features."""
    similar_updates: list[Update]
    """The updates that share many of its stems, most similar first."""
    is_repeat: bool
    novel_stems: frozenset[int]
    """The ids of the stems that occur in no update."""


def compute_retention(seconds: float | FloatArray) -> FloatArray:
    """Return the weight of a term that was emitted `seconds` ago. Without decay, a long story would run
    out of novel terms.
    """
    return np.asarray(np.exp2(-seconds / _HALF_LIFE_SECONDS))


def build_features(
    candidate: Candidate, emission_times: FloatArray, history_features: FloatArray
) -> FloatArray:
    """Return the features of `candidate` for several update histories, one row each.

    `emission_times` holds the time at which each history last emitted each term. `history_features` has
    four columns: the largest stem overlap with one update, the decayed update count, the updates from the
    same article, and the candidates since the last update.
    """
    novel_values = (1 - compute_retention(candidate.timestamp - emission_times)) @ candidate.values
    fractions = novel_values[:, _FRACTION_COLUMNS] / (candidate.column_sums[_FRACTION_COLUMNS] + 0.1)
    counts = np.log1p(np.minimum(history_features[:, 1:], _MAX_COUNTS))
    candidate_features = candidate.features[None].repeat(len(history_features), axis=0)
    return np.concatenate(
        [candidate_features, np.log1p(novel_values), fractions, history_features[:, :1], counts], axis=1
    )


class UpdateHistory[Update]:
    """An inverted index of the latest MAX_UPDATES updates."""

    def __init__(self) -> None:
        self._updates: dict[int, tuple[Update, Sequence[int], float]] = {}
        self._updates_by_term: defaultdict[int, list[int]] = defaultdict(list)
        self._count = 0
        self._decayed_count = 0.0
        self._timestamp = -math.inf
        self._article_index = self._article_update_count = 0
        self.candidates_since_update = 0

    def contains_term(self, term: int) -> bool:
        return term in self._updates_by_term

    def compute_novelty(self, candidate: Candidate) -> Novelty[Update]:
        """Return the novelty of `candidate`. Call once for each candidate, in stream order."""
        self.candidates_since_update += 1
        if candidate.article_index != self._article_index:
            self._article_index, self._article_update_count = candidate.article_index, 0
        postings = list(map(self._updates_by_term.get, candidate.terms))
        emission_times = np.array(
            [self._updates[posting[-1]][2] if posting else -np.inf for posting in postings]
        )
        stem_count = int(candidate.column_sums[STEM_COLUMNS.start])
        shared_counts = Counter(chain.from_iterable(filter(None, postings[:stem_count]))).most_common(5)
        overlap = shared_counts[0][1] / stem_count if shared_counts else 0.0
        history_row = [
            overlap,
            self._get_decayed_count(candidate.timestamp),
            self._article_update_count,
            self.candidates_since_update,
        ]
        return Novelty(
            build_features(candidate, emission_times[None], np.array([history_row]))[0],
            [
                self._updates[update_index][0]
                for update_index, count in shared_counts
                if count >= _SIMILAR_OVERLAP * stem_count
            ],
            overlap >= REPEAT_OVERLAP,
            frozenset(term for term in candidate.terms[:stem_count] if not self.contains_term(term)),
        )

    def add_update(self, update: Update, terms: Sequence[int], timestamp: float) -> None:
        """Index `update`, which was emitted at `timestamp`, under the term ids `terms`."""
        self._article_update_count += 1
        self._decayed_count, self._timestamp = self._get_decayed_count(timestamp) + 1, timestamp
        self.candidates_since_update = 0
        self._count += 1
        self._updates[self._count] = (update, terms, timestamp)
        for term in terms:
            self._updates_by_term[term].append(self._count)
        if oldest := self._updates.pop(self._count - MAX_UPDATES, None):
            for term in oldest[1]:
                self._updates_by_term[term].pop(0)
                if not self._updates_by_term[term]:
                    del self._updates_by_term[term]

    def _get_decayed_count(self, timestamp: float) -> float:
        return self._decayed_count * float(compute_retention(timestamp - self._timestamp))
