"""Features of a sentence given the preceding sentences of its stream."""

import math
import zlib
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.architectures.relevance.burst_features import BurstFeatures
from models.architectures.relevance.style_features import compute_style_features
from models.nlp.decayed_counter import DecayedCounter
from models.nlp.normalization import get_stem_prefix
from models.nlp.quantities.quantity import Quantity
from models.nlp.query_terms import get_query_prefixes
from models.nlp.sentence_analysis import WORD_COUNTS, AnalyzedSentence

type FloatArray = NDArray[np.float64]

DAY_SECONDS = 24 * 60 * 60
_HALF_LIFE_SECONDS = 4 * DAY_SECONDS
_RECENT_HALF_LIFE_SENTENCES = 30
_MAX_AGE_SENTENCES = 400
"""The story-age features saturate at this number of on-topic sentences."""
_MAX_TERMS = 20_000
_MAX_RECENT_TERMS = 8_000
_RATE_WINDOW_SENTENCES = 20

STEM_COLUMNS, PAIR_COLUMNS, QUANTITY_COLUMNS = slice(0, 8), slice(8, 13), slice(13, 19)
"""Column ranges of `Candidate.values` by term type. The first column of each range is an indicator."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A sentence with the features that do not depend on the update history."""

    sentence: AnalyzedSentence
    article_index: int
    """The 1-based index of its article in the stream."""
    features: FloatArray
    terms: tuple[int, ...]
    """The ids of its stems, stem bigrams and quantities."""
    values: FloatArray
    """One row of importance measures per term. See `_compute_term_values`."""
    column_sums: FloatArray
    """The column sums of `values`."""
    timestamp: float
    query_coverage: float
    """The fraction of the query terms that it contains."""


class StreamFeatures:
    def __init__(self, query: str) -> None:
        self._query = query
        self._term_counts = DecayedCounter(_MAX_TERMS)
        self._topic_counts = DecayedCounter(_MAX_TERMS)
        self._recent_counts = DecayedCounter(_MAX_RECENT_TERMS)
        self._phrase_counts = DecayedCounter(_MAX_TERMS)
        self._timestamp = -math.inf
        self._timestamps: deque[float] = deque(maxlen=_RATE_WINDOW_SENTENCES)
        self._burst = BurstFeatures()
        self._lang = ""
        self._article_count = 0
        self._recent_coverage = 0.0
        self._query_prefixes: frozenset[str] = frozenset()
        self._article_prefixes: set[str] = set()
        self._article_sentences: set[tuple[str, ...]] = set()

    def start_article(self, timestamp: float, lang: str, title: AnalyzedSentence | None = None) -> None:
        if timestamp > self._timestamp:
            for counts in (self._term_counts, self._topic_counts, self._phrase_counts):
                counts.apply_decay((timestamp - self._timestamp) / _HALF_LIFE_SECONDS)
            self._timestamp = timestamp
        self._burst.advance_to(self._timestamp)
        self._lang = lang
        self._article_count += 1
        self._query_prefixes = get_query_prefixes(self._query, lang)
        self._article_prefixes = set(
            self._query_prefixes.intersection(map(get_stem_prefix, title.stems if title else ()))
        )
        self._article_sentences = set()

    def add_sentence(self, sentence: AnalyzedSentence, sentence_index: int) -> Candidate | None:
        """Count `sentence`, at `sentence_index` in its article, and return its features. Return None if it
        is too short, too long or a duplicate within the article.
        """
        stems = sentence.stems
        if (
            len(stems) not in WORD_COUNTS
            or not any(sentence.is_content_word)
            or stems in self._article_sentences
        ):
            return None
        matched_prefixes = self._query_prefixes.intersection(map(get_stem_prefix, stems))
        query_coverage = len(matched_prefixes) / max(len(self._query_prefixes), 1)
        article_coverage = len(self._article_prefixes) / max(len(self._query_prefixes), 1)

        terms, unique_stems, pair_count, quantities = extract_terms(sentence)
        phrase_starts = range(max(len(stems) - 3, 1))
        phrases = list(dict.fromkeys(hash_term(" ".join(stems[i : i + 4])) for i in phrase_starts))

        values = self._compute_term_values(terms, unique_stems, quantities, sentence.name_prefixes)
        sums = values.sum(axis=0)
        top_centralities = np.sort(values[: len(unique_stems), 1])[-3:]
        phrase_counts = self._phrase_counts.get_counts(phrases)
        features = np.concatenate(
            [
                compute_style_features(sentence, unique_stems, self._lang),
                [
                    query_coverage,
                    query_coverage > 0,
                    query_coverage == 1,
                    article_coverage,
                    self._recent_coverage,
                ],
                [not self._article_sentences, math.log1p(sentence_index)],
                self._compute_stage_features(query_coverage),
                self._burst.compute_features(),
                [
                    top_centralities[-1],
                    top_centralities.sum() / len(top_centralities),
                    np.minimum(phrase_counts, 1).sum() / len(phrases),
                    np.log1p(phrase_counts).sum() / len(phrases),
                ],
                sums[STEM_COLUMNS][1:] / len(unique_stems),
                sums[PAIR_COLUMNS][1:] / max(pair_count, 1),
                np.log1p(sums),
            ]
        )

        self._term_counts.add(terms)
        self._topic_counts.add(terms, max(query_coverage, article_coverage / 2))
        self._recent_counts.apply_decay(1 / _RECENT_HALF_LIFE_SENTENCES)
        self._recent_counts.add(terms)
        self._phrase_counts.add(phrases)
        self._burst.add_sentence(query_coverage)
        self._timestamps.append(self._timestamp)
        self._recent_coverage += (query_coverage - self._recent_coverage) / 10
        self._article_prefixes |= matched_prefixes
        self._article_sentences.add(stems)
        return Candidate(
            sentence, self._article_count, features, terms, values, sums, self._timestamp, query_coverage
        )

    def export_state(self) -> dict[str, FloatArray]:
        """Return what `import_state` needs to continue at the next article. It holds no text."""
        state = {name: counter.export_state() for name, counter in self._get_counters().items()}
        scalars = np.array([self._timestamp, self._recent_coverage, *self._timestamps])
        return state | {"burst": self._burst.export_state(), "scalars": scalars}

    def import_state(self, state: Mapping[str, FloatArray]) -> None:
        for name, counter in self._get_counters().items():
            counter.import_state(state[name])
        self._burst.import_state(state["burst"])
        self._timestamp, self._recent_coverage, *timestamps = state["scalars"].tolist()
        self._timestamps.extend(timestamps)

    def _get_counters(self) -> dict[str, DecayedCounter]:
        return {
            "terms": self._term_counts,
            "topic_terms": self._topic_counts,
            "recent_terms": self._recent_counts,
            "phrases": self._phrase_counts,
        }

    def _compute_term_values(
        self,
        terms: tuple[int, ...],
        unique_stems: list[str],
        quantities: list[Quantity],
        names: frozenset[str],
    ) -> FloatArray:
        """Return each term's frequency measures: overall, near query terms, and recent."""
        seen, on_topic, recent = (
            c.get_counts(terms) for c in (self._term_counts, self._topic_counts, self._recent_counts)
        )
        known = np.minimum(seen, 1)
        centrality = np.log1p(on_topic) / math.log(self._topic_counts.total + 2)
        recency = np.sqrt(recent / (self._recent_counts.total + 1))
        burstiness = np.minimum(np.log1p(recent), 1.5) * recent / (seen + 1)
        confirmation = np.minimum(np.log1p(seen), 2)
        topic_specificity = on_topic / (seen + 1)
        measures = np.array(
            [np.ones(len(terms)), centrality, recency, known, burstiness, confirmation, topic_specificity]
        ).T

        pairs_start, quantities_start = len(unique_stems), len(terms) - len(quantities)
        values = np.zeros((len(terms), QUANTITY_COLUMNS.stop))
        values[:pairs_start, : STEM_COLUMNS.stop - 1] = measures[:pairs_start]
        values[:pairs_start, STEM_COLUMNS.stop - 1] = [
            get_stem_prefix(stem) in names for stem in unique_stems
        ]
        values[pairs_start:quantities_start, PAIR_COLUMNS] = measures[pairs_start:quantities_start, :5]
        for row, quantity in enumerate(quantities, quantities_start):
            kinds = (
                quantity.kind == "total",
                quantity.kind == "background",
                quantity.kind in ("date", "time"),
            )
            values[row, QUANTITY_COLUMNS] = (1, known[row], quantity.is_toll, *kinds)
        return values

    def _compute_stage_features(self, query_coverage: float) -> list[float]:
        """Return the features of the story's age and pace."""
        age = min(self._topic_counts.total, _MAX_AGE_SENTENCES)
        gap_seconds, span_seconds = (
            min(self._timestamp - self._timestamps[i], DAY_SECONDS) if self._timestamps else 0
            for i in (-1, 0)
        )
        return [
            math.log1p(age),
            math.log1p(age) ** 2,
            1 / (1 + age),
            query_coverage / math.sqrt(1 + age),
            math.log1p(min(self._term_counts.total, 2.5 * _MAX_AGE_SENTENCES)),
            math.log1p(gap_seconds / 600),
            math.log1p(span_seconds / 3600),
        ]


class SentenceTerms(NamedTuple):
    ids: tuple[int, ...]
    """The ids of `unique_stems`, then of the stem bigrams, then of `quantities`."""
    unique_stems: list[str]
    pair_count: int
    quantities: list[Quantity]


def extract_terms(sentence: AnalyzedSentence) -> SentenceTerms:
    content = list(compress(sentence.stems, sentence.is_content_word))
    unique_stems = list(dict.fromkeys(content))
    pairs = dict.fromkeys(map(" ".join, pairwise(content)))
    quantities = {hash_quantity(quantity): quantity for quantity in sentence.quantities}
    ids = (*map(hash_term, (*unique_stems, *pairs)), *quantities)
    return SentenceTerms(ids, unique_stems, len(pairs), list(quantities.values()))


def hash_term(term: str) -> int:
    """Return an id that is equal in every process, so that stored counts need not contain `term`."""
    return zlib.crc32(term.encode(errors="replace"))


def hash_quantity(quantity: Quantity) -> int:
    return hash_term(f"{quantity.subject}={quantity.value}")
