"""Tracks a TREC topic through its pool of sentences.

A pool has scattered sentences of web pages, often old headlines beside a newer article. So a run uses no
topic filter, sentence position or tolls, and the relevance model decides alone.
"""

from collections import defaultdict
from collections.abc import Iterator

from app.story.tracking.datatypes import SelectionContext, UpdateSelector
from app.story.tracking.parsed_article import ArticleSentence, ParsedArticle
from app.story.tracking.revision_detection import changes_quantity, compute_similarity, has_opposite_polarity
from app.story.tracking.update_selector import DEFAULT_DETAIL, DETAIL_LEVELS
from models.architectures.relevance.scorer import RelevanceScorer, ScoredSentence
from models.core.config import ModelConfig
from models.datasets.trec.corpus import PoolSentence, Topic
from models.nlp.quantities.quantity import Quantity
from models.nlp.sentence_analysis import AnalyzedSentence, analyze_sentence

type Run = Iterator[tuple[PoolSentence, float]]
"""Each emitted sentence, with its score. It is emitted at its document's time."""

_MIN_REVISION_SIMILARITY = 0.95


def run_relevance_model(topic: Topic, config: ModelConfig, detail: int = DEFAULT_DETAIL) -> Run:
    scorer, level = RelevanceScorer[AnalyzedSentence](topic.query, config), DETAIL_LEVELS[detail]
    highest_tolls: defaultdict[str, float] = defaultdict(float)
    for document in topic.iterate_documents():
        scorer.start_article(document[0].time, "en", None)
        update_count = 0
        for sentence in document:
            analyzed = analyze_sentence(sentence.text, "en", sentence.time)
            if (scored := scorer.score_sentence(analyzed, sentence.number)) is None:
                continue
            is_news = not scored.is_repeat and scored.score >= level.min_score
            if (is_news and update_count < level.max_per_article) or _is_revision(scored, highest_tolls):
                scorer.add_update(analyzed, scored.candidate.terms, scored.timestamp)
                update_count += 1
                for toll in (quantity for quantity in analyzed.quantities if quantity.is_toll):
                    highest_tolls[toll.subject] = max(highest_tolls[toll.subject], toll.value)
                yield sentence, scored.score


def run_selector(topic: Topic, selector: UpdateSelector) -> Run:
    """Run a `selector` that uses no tolls, as Peluso's does."""
    fingerprints: set[bytes] = set()
    for document in topic.iterate_documents():
        timestamp, by_index = document[0].time, {sentence.number: sentence for sentence in document}
        sentences = tuple(ArticleSentence(s.text, "en", s.number, timestamp) for s in document)
        repeated = frozenset(sentence.index for sentence in sentences if sentence.fingerprint in fingerprints)
        context = SelectionContext(timestamp, DEFAULT_DETAIL, repeated_indices=repeated)
        for update in selector.select_updates(ParsedArticle(sentences, "en", timestamp), context).updates:
            fingerprints.add(update.record.fingerprint)
            yield by_index[update.sentence.index], update.score


def _is_revision(scored: ScoredSentence[AnalyzedSentence], highest_tolls: defaultdict[str, float]) -> bool:
    """Return whether `scored` has the words of an update, with a higher toll or the opposite polarity."""

    def is_higher_toll(quantity: Quantity) -> bool:
        return quantity.is_toll and quantity.value > highest_tolls[quantity.subject]

    new = scored.candidate.sentence
    similar = [
        old for old in scored.similar_updates if compute_similarity(new, old) >= _MIN_REVISION_SIMILARITY
    ]
    if any(changes_quantity(new, old, is_higher_toll) for old in similar):
        return True
    return bool(similar) and all(has_opposite_polarity(new, old) for old in similar)
