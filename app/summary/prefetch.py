"""Fills selection's caches while the Runner scores the text, when the Interface would otherwise idle."""

from app.summary.analysis_source import AnalysisSource
from app.summary.preprocessing import PreprocessedInput

# The static analysis of this many sentences takes as long as scoring one typical article.
_MAX_SENTENCES = 40


def prefetch_selection_inputs(preprocessed: PreprocessedInput, analysis: AnalysisSource) -> None:
    """Compute what selection is likely to need and does not depend on the scores. It changes no result."""
    incident = preprocessed.incident
    if len(incident) > _MAX_SENTENCES:  # Selection then reads only a few of the articles.
        return
    # With the encoder's analysis, the static one screens only a single article in full.
    if analysis.is_static or len(incident) == 1:
        depth = _MAX_SENTENCES // len(incident)
        analysis.to_static()([text for document in incident for text in document.sentences[:depth]])
    for syntax in preprocessed.syntaxes:
        _ = syntax.quotation_states, syntax.name_mentions
