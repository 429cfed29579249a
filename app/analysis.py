"""The Interface's access to the sentence analysis, and to the selector that reads it."""

import threading
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import cast

from cachetools import LRUCache, TTLCache

from app.limits import MAX_ANALYZED_CHARACTERS, MAX_CACHED_ANALYSES
from models.core.analysis import (
    ANALYSIS_MODEL,
    STATIC_ANALYSIS_MODEL,
    Labels,
    SentenceAnalysis,
    StaticAnalysisBundle,
)
from models.core.bundle import ModelBundle, Runtime, load_bundle
from models.core.catalog import find_config
from models.core.config import ModelConfig
from models.core.selector import SELECTOR_MODEL, SelectorInputs, SelectorScores
from runner.engine import DEFAULT_CONTEXT, Engine, RequestContext

_CONFIG_TTL_SECONDS = 1


class SentenceAnalyzer:
    """Analyses texts and caches the results by text, in memory only. Thread-safe."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._cache: LRUCache[Hashable, SentenceAnalysis] = LRUCache(MAX_CACHED_ANALYSES)
        self._configs: TTLCache[str, tuple[ModelConfig, Hashable]] = TTLCache(3, _CONFIG_TTL_SECONDS)
        self._lock = threading.Lock()

    def analyze(
        self, texts: Sequence[str], context: RequestContext = DEFAULT_CONTEXT, *, static: bool = False
    ) -> list[SentenceAnalysis]:
        """Return the analysis of each of `texts`, truncated to MAX_ANALYZED_CHARACTERS.

        With `static`, a small model without a transformer runs in this process. Its vectors are lexical, and
        are not comparable with the encoder's.
        """
        config, identity = self._find_config(STATIC_ANALYSIS_MODEL if static else ANALYSIS_MODEL)
        texts = [text[:MAX_ANALYZED_CHARACTERS] for text in texts]
        analyses = self._get_cached(identity, texts)
        if uncached := [text for text in dict.fromkeys(texts) if text not in analyses]:
            results = (
                _load_static_bundle(identity)(uncached)
                if static
                else self._engine.run(config, uncached, context)
            )
            with self._lock:
                for text, analysis in zip(uncached, results, strict=True):
                    analyses[text] = self._cache[identity, text] = analysis
        return [analyses[text] for text in texts]

    def predict_labels(self, texts: Sequence[str]) -> list[Labels]:
        """Return only the labels of the static analysis, which is quicker. It adds nothing to the cache."""
        identity = self._find_config(STATIC_ANALYSIS_MODEL)[1]
        texts = [text[:MAX_ANALYZED_CHARACTERS] for text in texts]
        labels = {text: analysis.labels for text, analysis in self._get_cached(identity, texts).items()}
        if uncached := [text for text in texts if text not in labels]:
            labels.update(zip(uncached, _load_static_bundle(identity).predict_labels(uncached), strict=True))
        return [labels[text] for text in texts]

    def score_extracts(self, inputs: SelectorInputs) -> SelectorScores:
        """Return the selector's scores. It runs in this process."""
        [scores] = _load_selector(self._find_config(SELECTOR_MODEL)[1])([inputs])
        return scores

    def _get_cached(self, identity: Hashable, texts: Sequence[str]) -> dict[str, SentenceAnalysis]:
        with self._lock:
            return {text: cached for text in texts if (cached := self._cache.get((identity, text)))}

    def _find_config(self, name: str) -> tuple[ModelConfig, Hashable]:
        """Return the config `name` and its identity. One summary asks several times, so they are cached."""
        with self._lock:
            if (entry := self._configs.get(name)) is None:
                config = find_config(name)
                entry = self._configs[name] = config, config.identity
            return entry


@lru_cache(maxsize=1)
def _load_static_bundle(identity: Hashable) -> StaticAnalysisBundle:
    """`identity` is only the cache key, so that a retrained model is reloaded."""
    return cast(StaticAnalysisBundle, load_bundle(find_config(STATIC_ANALYSIS_MODEL), Runtime()))


@lru_cache(maxsize=1)
def _load_selector(identity: Hashable) -> ModelBundle[SelectorInputs, SelectorScores]:
    return load_bundle(find_config(SELECTOR_MODEL), Runtime())
