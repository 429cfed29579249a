"""The relevance model's interface to the story tracker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.architectures.relevance.novelty import MAX_UPDATES, UpdateHistory
from models.architectures.relevance.stream_features import (
    DAY_SECONDS,
    STEM_COLUMNS,
    Candidate,
    FloatArray,
    StreamFeatures,
    extract_terms,
    hash_quantity,
)
from models.core.bundle import Runtime, load_bundle
from models.core.config import ModelConfig
from models.nlp.quantities.quantity import Quantity
from models.nlp.sentence_analysis import AnalyzedSentence

__all__ = ["DAY_SECONDS", "MAX_UPDATES", "FloatArray", "RelevanceScorer", "ScoredSentence", "extract_terms"]


@dataclass(frozen=True, slots=True)
class ScoredSentence[Update]:
    candidate: Candidate
    score: float
    """The expected news per unit of reading cost. The emission threshold in training is 1."""
    is_repeat: bool
    similar_updates: list[Update]
    """The updates that share many of its stems, most similar first."""
    novel_stems: frozenset[int]
    """The ids of the stems that occur in no update."""

    @property
    def novel_fraction(self) -> float:
        return len(self.novel_stems) / float(self.candidate.column_sums[STEM_COLUMNS.start])

    @property
    def timestamp(self) -> float:
        return self.candidate.timestamp

    @property
    def has_query_term(self) -> bool:
        return self.candidate.query_coverage > 0


class RelevanceScorer[Update]:
    """Scores the sentences of one story. The model is one row of weights, so it needs no Runner."""

    def __init__(self, query: str, config: ModelConfig) -> None:
        self._compute_scores = load_bundle(config, Runtime())
        self._stream = StreamFeatures(query)
        self._history = UpdateHistory[Update]()

    def start_article(self, timestamp: float, lang: str, title: AnalyzedSentence | None) -> None:
        self._stream.start_article(timestamp, lang, title)

    def score_sentence(
        self, sentence: AnalyzedSentence, sentence_index: int
    ) -> ScoredSentence[Update] | None:
        """Add `sentence` to the stream and score it. Return None if it cannot be an update."""
        if (candidate := self._stream.add_sentence(sentence, sentence_index)) is None:
            return None
        novelty = self._history.compute_novelty(candidate)
        [score] = self._compute_scores([novelty.features])
        return ScoredSentence(
            candidate, score, novelty.is_repeat, novelty.similar_updates, novelty.novel_stems
        )

    def add_update(self, update: Update, terms: Sequence[int], timestamp: float) -> None:
        """Record that `update`, whose sentence has the term ids `terms`, was emitted at `timestamp`."""
        self._history.add_update(update, terms, timestamp)

    def has_emitted(self, quantity: Quantity) -> bool:
        """Return whether an update has the subject and value of `quantity`."""
        return self._history.contains_term(hash_quantity(quantity))

    def export_state(self) -> dict[str, FloatArray]:
        """Return the stream's statistics. The caller stores the updates."""
        gap = np.array([self._history.candidates_since_update], np.float64)
        return self._stream.export_state() | {"update_gap": gap}

    def import_state(self, state: Mapping[str, FloatArray]) -> None:
        """Restore `export_state`'s result. Call it after adding the stored updates."""
        self._stream.import_state(state)
        self._history.candidates_since_update = int(state["update_gap"][0])
