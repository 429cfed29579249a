"""Rescores lead sentences, so that a long story keeps producing updates.

The relevance model scores news low after an event's first day. Later developments matter to a reporter,
and usually appear in an article's first sentence.
"""

from collections import deque
from collections.abc import Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from models.architectures.relevance.scorer import DAY_SECONDS, FloatArray, ScoredSentence

_MIN_NOVEL_FRACTION = 0.4
_MAX_LEADS = 40
_RECENT_SECONDS = 2 * DAY_SECONDS
_REFERENCE_QUANTILE = 0.85
_SPARSE_LEAD_COUNT = 2
_MIN_SHARED_STEMS = 3
_SPARSE_STREAM_SCORE, _CORROBORATED_SCORE = 1.5, 2.0


class _Lead(NamedTuple):
    timestamp: float
    novel_stems: frozenset[int]
    base_score: float


class LeadScorer:
    def __init__(self) -> None:
        self._leads: deque[_Lead] = deque(maxlen=_MAX_LEADS)

    def export_state(self) -> dict[str, FloatArray]:
        leads = [(lead.timestamp, lead.base_score, len(lead.novel_stems)) for lead in self._leads]
        stems = list(chain.from_iterable(lead.novel_stems for lead in self._leads))
        return {"leads": np.array(leads, np.float64), "lead_stems": np.array(stems, np.float64)}

    def import_state(self, state: Mapping[str, FloatArray]) -> None:
        stems = iter(state["lead_stems"].astype(np.int64).tolist())
        for timestamp, base_score, stem_count in state["leads"].tolist():
            self._leads.append(_Lead(timestamp, frozenset(islice(stems, int(stem_count))), base_score))

    def rescore_lead(self, scored: ScoredSentence[Any], base_score: float) -> float:
        """Return `base_score` adjusted against recent lead sentences, and record this lead if it is novel."""
        novel_stems = scored.novel_stems
        if scored.novel_fraction < _MIN_NOVEL_FRACTION:
            return base_score
        recent = [lead for lead in self._leads if lead.timestamp > scored.timestamp - _RECENT_SECONDS]
        self._leads.append(_Lead(scored.timestamp, novel_stems, base_score))
        if len(recent) <= _SPARSE_LEAD_COUNT:
            return max(base_score, _SPARSE_STREAM_SCORE)
        if not scored.has_query_term:
            return base_score
        # A development is significant if a second article leads with it in different words.
        if any(
            _MIN_SHARED_STEMS <= len(novel_stems & lead.novel_stems) < len(novel_stems) for lead in recent
        ):
            return max(base_score, _CORROBORATED_SCORE)
        return base_score / min(
            float(np.quantile([lead.base_score for lead in self._leads], _REFERENCE_QUANTILE)), 1
        )
