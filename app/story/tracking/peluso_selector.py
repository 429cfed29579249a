"""Peluso's pipeline: predict the informative spans, apply the emission rule, and rewrite what is emitted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.story.tracking.datatypes import (
    Repeat,
    Selection,
    SelectionContext,
    SelectorState,
    Update,
    UpdateRecord,
)
from app.story.tracking.parsed_article import ArticleSentence, ParsedArticle
from models.architectures.rewriter.datatypes import RewriteRequest, SpanPrediction, SpanRequest
from models.core.config import ModelConfig
from models.core.datatypes import Floats
from models.nlp.sentence_analysis import WORD_COUNTS
from runner.engine import DEFAULT_CONTEXT, Engine, RequestContext


@dataclass(frozen=True, slots=True)
class EmissionRule:
    """Emits a span whose maximum similarity to earlier updates is between `floor` and a decaying
    `ceiling`. The defaults are those of the thesis.
    """

    floor: float = 0.2
    ceiling: float = 0.5
    decay: float = 0.005

    def compute_ceiling(self, update_count: int) -> float:
        return self.ceiling * math.exp(-self.decay * update_count)

    def should_emit(self, vector: Floats, emitted_vectors: Sequence[Floats]) -> bool:
        """Return whether to emit `vector` after `emitted_vectors`. The first update, which the thesis
        leaves undefined, is always emitted.
        """
        return not emitted_vectors or self.floor < (
            np.array(emitted_vectors) @ vector
        ).max() < self.compute_ceiling(len(emitted_vectors))


THESIS_RULE = EmissionRule()


class PelusoSelector:
    """Rewrites only what it emits, so the rule compares spans, whereas the thesis compares rewrites."""

    def __init__(
        self,
        query: str,
        config: ModelConfig,
        engine: Engine,
        context: RequestContext = DEFAULT_CONTEXT,
        *,
        rule: EmissionRule = THESIS_RULE,
        rewrite: bool = True,
    ) -> None:
        self._query, self._config, self._engine, self._context = query, config, engine, context
        self._rule, self._rewrite = rule, rewrite
        self._emitted_vectors: list[Floats] = []

    def select_updates(self, article: ParsedArticle, context: SelectionContext) -> Selection:
        if self._rule.compute_ceiling(len(self._emitted_vectors)) <= self._rule.floor:
            return Selection()
        sentences = [
            sentence
            for sentence in article.sentences
            if len(sentence.analyzed.words) in WORD_COUNTS and sentence.index not in context.repeated_indices
        ]
        records, requests = [], []
        for sentence, prediction in zip(sentences, self._predict_spans(sentences), strict=True):
            is_emitted = prediction.spans and self._rule.should_emit(prediction.vector, self._emitted_vectors)
            if is_emitted and not context.has_struck_count(sentence):
                records.append(_build_record(sentence, prediction))
                requests.append(RewriteRequest(sentence.analyzed.text, prediction.spans, article.lang))
                self.add_record(records[-1])
        if not (records and self._rewrite):
            return Selection([Update(record, record.sentence.text) for record in records])
        results = self._engine.run(self._config, requests, self._context)
        return Selection(
            [
                Update(record, result.text, is_rewrite=result.is_rewrite)
                for record, result in zip(records, results, strict=True)
            ]
        )

    def observe_article(self, article: ParsedArticle, timestamp: float) -> list[Repeat]:
        return []

    def build_records(self, sentences: Sequence[ArticleSentence]) -> list[UpdateRecord]:
        return list(map(_build_record, sentences, self._predict_spans(sentences), strict=True))

    def add_record(self, record: UpdateRecord) -> None:
        self._emitted_vectors.append(record.vector)

    def export_state(self) -> SelectorState:
        return {}

    def import_state(self, state: SelectorState) -> None:
        """The records are the whole state."""

    def _predict_spans(self, sentences: Sequence[ArticleSentence]) -> list[SpanPrediction]:
        requests = [SpanRequest(sentence.analyzed.text, self._query, sentence.lang) for sentence in sentences]
        return self._engine.run(self._config, requests, self._context) if requests else []


def _build_record(sentence: ArticleSentence, prediction: SpanPrediction) -> UpdateRecord:
    return UpdateRecord(sentence.fingerprint, sentence, sentence.timestamp, (), prediction.vector)
