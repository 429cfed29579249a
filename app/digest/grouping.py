"""Groups articles by event, from the meaning and the words of their leads."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import batched

import numpy as np

from app.analysis import SentenceAnalyzer
from app.digest.leads import Lead, extract_lead
from app.digest.linkage import cluster_by_similarity
from app.digest.schemas import Event, EventsRequest
from app.summary.analysis_source import uses_encoder_analysis
from models.core.catalog import DEFAULT_MODEL, find_summary_config
from models.core.datatypes import Floats
from models.nlp.normalization import get_stem_prefix
from models.nlp.tokenization import WORD, get_stop_words, stem_words
from runner.engine import DEFAULT_CONTEXT, RequestContext

# Fitted with `python -m benchmarks.grouping DATA --split val`.
_WORD_SIMILARITY_WEIGHT = 0.7
_CAPITALIZED_WORD_WEIGHT = 3
_CROSS_LANGUAGE_BONUS = 0.05  # Two languages share few words other than names.
_THRESHOLD = 0.745
_WORDS_ONLY_THRESHOLD = 0.085

_ANALYSIS_BATCH_SIZE = 32


def group_articles(
    analyzer: SentenceAnalyzer,
    request: EventsRequest,
    context: RequestContext = DEFAULT_CONTEXT,
    on_progress: Callable[[int], object] = lambda article_count: None,
) -> list[Event]:
    """Return events that partition `request.articles`: those of `request.events`, then the rest by size."""
    uses_encoder = uses_encoder_analysis(find_summary_config(request.model or DEFAULT_MODEL))
    free_count = len(request.articles) - sum(map(len, request.events))
    # If nothing can merge, words are enough to choose the titles, and one article needs no download.
    uses_encoder = uses_encoder and free_count > 0 and len(request.articles) > 1
    leads: list[Lead] = []
    vectors = []
    for articles in batched(request.articles, _ANALYSIS_BATCH_SIZE, strict=False):
        leads += map(extract_lead, articles)
        if uses_encoder:
            analyses = analyzer.analyze([lead.text for lead in leads[-len(articles) :]], context)
            vectors += [analysis.topic_vector for analysis in analyses]
        on_progress(len(articles))
    similarities = _compute_word_similarities(leads)
    if uses_encoder:
        langs = np.array([lead.lang for lead in leads])
        # A lead without words is similar to none.
        topics = np.array(vectors) * np.array([[bool(WORD.search(lead.text))] for lead in leads])
        similarities = (
            topics @ topics.T
            + _WORD_SIMILARITY_WEIGHT * similarities
            + _CROSS_LANGUAGE_BONUS * (langs[:, None] != langs)
        )
    threshold = _THRESHOLD if uses_encoder else _WORDS_ONLY_THRESHOLD
    return [
        Event(articles=cluster, title=_select_title(cluster, leads, similarities))
        for cluster in cluster_by_similarity(similarities, threshold, request.events)
    ]


def _compute_word_similarities(leads: Sequence[Lead]) -> Floats:
    """Return the cosines of the leads' stem prefixes. Without IDF, each depends only on its pair."""
    postings: dict[str, dict[int, float]] = {}
    for index, lead in enumerate(leads):
        weights = _count_stem_prefixes(lead)
        total = weights.total()
        for prefix, weight in weights.items():
            postings.setdefault(prefix, {})[index] = (weight / total) ** 0.5
    shared = [posting for posting in postings.values() if len(posting) > 1]
    matrix = np.zeros((len(shared), len(leads)), dtype=np.float32)
    for row, posting in zip(matrix, shared, strict=True):
        row[list(posting)] = list(posting.values())
    return matrix.T @ matrix


def _count_stem_prefixes(lead: Lead) -> Counter[str]:
    stop_words = get_stop_words(lead.lang)
    words = [word for word in WORD.findall(lead.text) if len(word) > 1 and word.lower() not in stop_words]
    weights = Counter[str]()
    for word, stem in zip(words, stem_words([word.lower() for word in words], lead.lang), strict=True):
        weights[get_stem_prefix(stem)] += _CAPITALIZED_WORD_WEIGHT if word[0].isupper() else 1
    return weights


def _select_title(cluster: list[int], leads: Sequence[Lead], similarities: Floats) -> str:
    """Return the title of the most central article, preferring a headline and the majority language."""
    within_cluster = similarities[np.ix_(cluster, cluster)]
    centralities = (within_cluster.sum(axis=1) - within_cluster.diagonal()).round(4)
    lang_counts = Counter(leads[index].lang for index in cluster)
    ranks = [
        (leads[index].has_headline, lang_counts[leads[index].lang], centrality)
        for index, centrality in zip(cluster, centralities.tolist(), strict=True)
    ]
    return leads[cluster[ranks.index(max(ranks))]].title
