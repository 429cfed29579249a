"""An inverted index that ranks sentences by the terms that they share with a query sentence."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from app.summary.comparison.sentence_features import SentenceFeatures

# Past this many postings a query's commonest terms are left out, which bounds the time of a query.
_MAX_POSTINGS = 20_000
_MAX_RESULTS = 3_000


class TermIndex:
    def __init__(self, sentences: Sequence[SentenceFeatures]) -> None:
        self._sentences = sentences
        postings = defaultdict(list)
        for row, sentence in enumerate(sentences):
            for term in sentence.terms:
                postings[term].append(row)
        self._postings = dict(postings)

    def find_similar(self, query: SentenceFeatures) -> list[SentenceFeatures]:
        """Return the sentences that share a term with `query`, by descending weight of those terms."""
        postings, remaining = [], _MAX_POSTINGS
        for term in sorted(query.terms, key=lambda term: (len(self._postings[term]), term)):
            if (remaining := remaining - len(self._postings[term])) < 0:
                break
            postings.append(self._postings[term])
        if not postings:
            return []
        sizes = [len(rows) for rows in postings]
        # The square root keeps a term that only the query has from outweighing all that it shares.
        weights = np.array([math.sqrt(math.log(1 + len(self._sentences) / size)) for size in sizes])
        rows, row_indices = np.unique(np.concatenate(postings), return_inverse=True)
        fractions = np.bincount(row_indices, np.repeat(weights / weights.sum(), sizes)).round(6)
        order = np.argsort(-fractions, kind="stable")[:_MAX_RESULTS]
        return [self._sentences[row] for row in rows[order].tolist()]
