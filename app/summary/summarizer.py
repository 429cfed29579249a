"""The pipeline from a request to a response, shared by the page, the API, the command line and batches."""

import threading
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cache, partial

from cachetools import LRUCache, TTLCache
from threadpoolctl import threadpool_limits

from app.analysis import SentenceAnalyzer
from app.limits import CACHED_SCORES_BYTES, MAX_CLUSTERED_SENTENCES
from app.summary.analysis_source import AnalysisSource, uses_encoder_analysis
from app.summary.prefetch import prefetch_selection_inputs
from app.summary.preprocessing import PreprocessedInput, preprocess_request
from app.summary.request import SentenceRef, SummaryRequest
from app.summary.response import SummaryResponse
from app.summary.scored_incident import ScoredIncident
from models.common.errors import PerexError, TooLargeError
from models.core.catalog import DEFAULT_MODEL, find_summary_config
from models.core.config import ModelConfig
from models.core.datatypes import Scores
from runner.engine import DEFAULT_CONTEXT, Engine, RequestContext
from runner.errors import CancelledError

# What a scored incident holds for each character of its text, the comparison and the focus index included.
_BYTES_PER_CHARACTER = 100
_MIN_ENTRY_BYTES = 16_000
_MAX_CANCELLED_IDS = 256
_CANCELLATION_TTL_SECONDS = 30


class Summarizer:
    """Safe to share between threads. Recent scores stay in memory, so a new length costs no model call."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.analyzer = SentenceAnalyzer(engine)
        self._cache: LRUCache[Hashable, ScoredIncident] = LRUCache(
            CACHED_SCORES_BYTES, getsizeof=_estimate_bytes
        )
        self._cancelled_ids: TTLCache[str, bool] = TTLCache(_MAX_CANCELLED_IDS, _CANCELLATION_TTL_SECONDS)
        self._lock = threading.Lock()
        _limit_blas_threads()

    def summarize(
        self,
        request: SummaryRequest,
        context: RequestContext = DEFAULT_CONTEXT,
        *,
        config: ModelConfig | None = None,
    ) -> SummaryResponse:
        scored = self.score(request, context, config=config)
        return scored.build_response(request, context, partial(self._check_cancelled, context.request_id))

    def cancel(self, request_id: str) -> None:
        """Make the selection of the request `request_id` fail with CancelledError, now or when it starts."""
        with self._lock:
            self._cancelled_ids[request_id] = True

    def score(
        self,
        request: SummaryRequest,
        context: RequestContext = DEFAULT_CONTEXT,
        *,
        config: ModelConfig | None = None,
    ) -> ScoredIncident:
        """Score the text of `request`, for any length. `config` overrides the request's model."""
        config = config or _find_model_config(request)
        restored = frozenset(request.restored)
        scored = self._score_cached(request, restored, config, context)
        # Pinning boilerplate restores it, so the model has to score it.
        if pinned_boilerplate := {
            reference for reference in request.pinned if scored.is_boilerplate(reference)
        }:
            return self._score_cached(request, restored | pinned_boilerplate, config, context)
        return scored

    def summarize_many(self, requests: Sequence[SummaryRequest]) -> list[SummaryResponse | PerexError]:
        """Summarise `requests` uncached, with one call for each model. A failed request yields its error."""
        results: dict[int, SummaryResponse | PerexError] = {}
        groups: dict[str | None, dict[int, PreprocessedInput]] = defaultdict(dict)
        for index, request in enumerate(requests):
            try:
                groups[request.model][index] = preprocess_request(
                    request, frozenset(request.restored + request.pinned)
                )
            except PerexError as error:
                results[index] = error
        for inputs in groups.values():
            responses = self._summarize_batch([requests[index] for index in inputs], list(inputs.values()))
            results.update(zip(inputs, responses, strict=True))
        return [results[index] for index in range(len(requests))]

    def _summarize_batch(
        self, requests: Sequence[SummaryRequest], inputs: Sequence[PreprocessedInput]
    ) -> list[SummaryResponse | PerexError]:
        try:
            config = _find_model_config(requests[0])
            for preprocessed in inputs:
                _check_model_limits(config, preprocessed)
            scores = self._engine.run(config, [preprocessed.incident for preprocessed in inputs])
            return [
                self._build_incident(config, request, preprocessed, incident_scores).build_response(request)
                for request, preprocessed, incident_scores in zip(requests, inputs, scores, strict=True)
            ]
        except PerexError as error:
            if len(requests) == 1:
                return [error]
        # One bad text must not fail the others.
        return [
            self._summarize_batch([request], [preprocessed])[0]
            for request, preprocessed in zip(requests, inputs, strict=True)
        ]

    def _score_cached(
        self,
        request: SummaryRequest,
        restored: frozenset[SentenceRef],
        config: ModelConfig,
        context: RequestContext,
    ) -> ScoredIncident:
        key = (config.identity, request.articles, request.lang, request.splitter, restored)
        with self._lock:
            scored = self._cache.get(key)
        if scored is None:
            preprocessed = preprocess_request(request, restored)
            _check_model_limits(config, preprocessed)
            if not config.is_baseline:
                prefetch = partial(prefetch_selection_inputs, preprocessed, self._build_analysis(config))
                context = replace(context, while_waiting=prefetch)
            [scores] = self._engine.run(config, [preprocessed.incident], context)
            scored = self._build_incident(config, request, preprocessed, scores)
            with self._lock:
                self._cache[key] = scored
        return scored

    def _check_cancelled(self, request_id: str) -> None:
        with self._lock:
            if request_id and request_id in self._cancelled_ids:
                raise CancelledError

    def _build_incident(
        self, config: ModelConfig, request: SummaryRequest, preprocessed: PreprocessedInput, scores: Scores
    ) -> ScoredIncident:
        return ScoredIncident(config, request.articles, preprocessed, scores, self._build_analysis(config))

    def _build_analysis(self, config: ModelConfig) -> AnalysisSource:
        return AnalysisSource(self.analyzer, is_static=not uses_encoder_analysis(config))


@cache
def _limit_blas_threads() -> None:
    """Selection multiplies small matrices, for which BLAS threads only contend with the Runner's."""
    threadpool_limits(1, "blas")


def _check_model_limits(config: ModelConfig, preprocessed: PreprocessedInput) -> None:
    count = len(preprocessed.rows)
    if config.architecture in ("kmeans", "sts-cluster") and count > MAX_CLUSTERED_SENTENCES:
        raise TooLargeError(
            "too_many_sentences_to_cluster",
            f"A clustering model accepts at most {MAX_CLUSTERED_SENTENCES:,} sentences, "
            f"and this text has {count:,}. Choose another model.",
            count=count,
            limit=MAX_CLUSTERED_SENTENCES,
        )


def _find_model_config(request: SummaryRequest) -> ModelConfig:
    return find_summary_config(request.model or DEFAULT_MODEL)


def _estimate_bytes(scored: ScoredIncident) -> int:
    """Estimate the memory of `scored`, capped so that the largest text, which gains most, is still cached."""
    characters = sum(len(article.text) for article in scored.articles)
    return min(_MIN_ENTRY_BYTES + _BYTES_PER_CHARACTER * characters, CACHED_SCORES_BYTES)
