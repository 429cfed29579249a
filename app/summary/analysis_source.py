"""The sentence analysis as one summary model and one request use it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.analysis import SentenceAnalyzer
from models.core.analysis import SentenceAnalysis
from models.core.config import ModelConfig
from models.encoder.model_source import DEFAULT_ENCODER
from runner.engine import DEFAULT_CONTEXT, RequestContext


def uses_encoder_analysis(config: ModelConfig) -> bool:
    """Return whether the model runs the analysis's encoder anyway, so that the analysis adds no download."""
    return getattr(config, "encoder", None) == DEFAULT_ENCODER and getattr(config, "shortlist", None) != 0


@dataclass(frozen=True, slots=True)
class AnalysisSource:
    """A function from texts to their analyses. The vectors of one source are comparable with each other."""

    analyzer: SentenceAnalyzer
    is_static: bool
    context: RequestContext = DEFAULT_CONTEXT

    def __call__(self, texts: Sequence[str]) -> list[SentenceAnalysis]:
        return self.analyzer.analyze(texts, self.context, static=self.is_static)

    def with_context(self, context: RequestContext) -> AnalysisSource:
        return replace(self, context=context)

    def to_static(self) -> AnalysisSource:
        return replace(self, is_static=True)
