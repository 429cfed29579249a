"""Combines meaning and shared words into each sentence's relevance to a focus."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from app.limits import MAX_FOCUS_ANALYZED_SENTENCES
from app.summary.analysis_source import AnalysisSource
from app.summary.focus.query import AnswerType, Query, parse_query
from app.summary.focus.stem_index import StemIndex
from models.core.datatypes import Floats, Incident, list_sentences
from models.nlp.quantities.extraction import extract_quantities

MIN_RELEVANCE = 0.37
"""A selected sentence below this is marked as unrelated to the focus."""

_OVERLAP_WEIGHT = 0.3
_FACT_COSINE_WEIGHT = 0.15
_PROBABILITY_WEIGHT = 0.03
_LOG_LENGTH_WEIGHT = 0.05
_POSITION_WEIGHT = 0.03
_NEIGHBOR_WEIGHT = 0.1
_ANSWER_TYPE_WEIGHT, _MAX_PARSED_ROWS = 0.14, 12
_DATE_KINDS = frozenset(("date", "time"))
_TEMPERATURE = 0.12
# The best of many sentences is closer by chance than the best of few, so the threshold rises with the count.
_SENTENCE_COUNTS, _MIN_MATCHES = (8, 30, 100), (0.64, 0.7, 0.72)
_CROSS_LANGUAGE_ALLOWANCE = 0.04
_MIN_OVERLAP = 0.5
_MIN_STATIC_OVERLAP = 0.25


class FocusFeatures(NamedTuple):
    """Arrays are by row."""

    cosines: Floats
    fact_cosines: Floats
    overlaps: Floats
    has_answer_type: Floats
    """1 where the row has the kind of number that the question asks for."""
    is_cross_language: bool
    has_absent_name: bool


class FocusScorer:
    def __init__(self, incident: Incident, probabilities: Floats) -> None:
        self._index = StemIndex(incident)
        self._texts = list_sentences(incident)
        self._row_languages = [document.lang for document in incident for _ in document.sentences]
        positions = np.concatenate([np.arange(len(document.sentences)) for document in incident])
        # Whatever the question, its answer is more often in an important, long and early sentence.
        self._priors = (
            _PROBABILITY_WEIGHT * probabilities
            + _LOG_LENGTH_WEIGHT * np.log(np.clip(list(map(len, self._texts)), 20, 250))
            + _POSITION_WEIGHT / (1 + positions / 4)
        ).astype(np.float32)
        self._languages = [lang for lang, _ in Counter(d.lang for d in incident).most_common()]

    def compute_relevance(self, focus: str, analysis: AnalysisSource) -> Floats | None:
        """Return a relevance from 0 to 1 for each row, or None if the text does not cover `focus`."""
        features = self.compute_features(focus, analysis)
        matches = features.cosines + _OVERLAP_WEIGHT * features.overlaps
        min_match = np.interp(len(matches), _SENTENCE_COUNTS, _MIN_MATCHES)
        min_match -= _CROSS_LANGUAGE_ALLOWANCE * features.is_cross_language
        min_overlap = _MIN_STATIC_OVERLAP if analysis.is_static else _MIN_OVERLAP
        if features.has_absent_name or (matches.max() < min_match and features.overlaps.max() < min_overlap):
            return None
        # An answer often refers back to the sentence that has the question's words.
        previous_matches = np.concatenate([matches[:1], matches[:-1]])
        scores = matches + _NEIGHBOR_WEIGHT * previous_matches + self._priors
        scores += _ANSWER_TYPE_WEIGHT * features.has_answer_type + _FACT_COSINE_WEIGHT * features.fact_cosines
        relevance: Floats = np.exp((scores - scores.max()) / _TEMPERATURE)
        return relevance

    def compute_features(self, focus: str, analysis: AnalysisSource) -> FocusFeatures:
        query = parse_query(focus, self._languages)
        overlaps = self._index.compute_overlap(query.text, query.lang)
        is_cross_language = query.lang not in self._languages
        # A location changes its name in translation, and a person's two names do not.
        has_absent_name = any(
            not self._index.has_name(name[-1])
            for name in query.names
            if len(name) > 1 or not is_cross_language
        )
        cosines = fact_cosines = np.zeros_like(overlaps)
        if not (analysis.is_static or has_absent_name):
            cosines, fact_cosines = self._compute_cosines(query, overlaps, analysis)
        has_answer_type = np.zeros_like(overlaps)
        if query.answer_type:
            rows = np.argsort(-cosines - _OVERLAP_WEIGHT * overlaps)[:_MAX_PARSED_ROWS].tolist()
            has_answer_type[rows] = [self._has_number(row, query.answer_type) for row in rows]
        return FocusFeatures(
            cosines, fact_cosines, overlaps, has_answer_type, is_cross_language, has_absent_name
        )

    def _has_number(self, row: int, answer_type: AnswerType) -> bool:
        kinds = {quantity.kind for quantity in extract_quantities(self._texts[row], self._row_languages[row])}
        return bool(kinds & _DATE_KINDS if answer_type == "date" else kinds - _DATE_KINDS)

    def _compute_cosines(self, query: Query, overlaps: Floats, analysis: AnalysisSource) -> Floats:
        """Return the topic and the fact cosines. Rows that are not analysed in a long text get the lowest."""
        priorities = overlaps + self._priors
        rows = np.argsort(-priorities, kind="stable")[:MAX_FOCUS_ANALYZED_SENTENCES].tolist()
        query_analysis, *analyses = analysis([query.text, *(self._texts[row] for row in rows)])
        vectors = np.array([(each.topic_vector, each.fact_vector) for each in (query_analysis, *analyses)])
        analyzed = np.einsum("rkd,kd->kr", vectors[1:], vectors[0])
        cosines: Floats = analyzed.min(1, keepdims=True).repeat(len(overlaps), 1)
        cosines[:, rows] = analyzed
        return cosines
