"""Runs the encoder on the few sentences of an article that may be a toll, an outcome or a retraction."""

from typing import NamedTuple

from app.casualties.reports import LEAD_SENTENCE_COUNT, TollReport, extract_reports
from app.story.tracking.parsed_article import Analyze, ParsedArticle
from app.story.tracking.tolls import extract_sentence_counts, find_count_candidates


class ScreenedArticle(NamedTuple):
    article: ParsedArticle
    reports: list[TollReport]


def screen_article(article: ParsedArticle, analyze: Analyze) -> ScreenedArticle:
    """The result does not depend on the story, so it can be computed ahead of the tracker."""
    sentences = article.sentences
    # All lead sentences are encoded, because the static analysis misses one outcome in six.
    analyzed = {*sentences[:LEAD_SENTENCE_COUNT], *find_count_candidates(sentences)}
    analyze([s.text for s in sentences if s in analyzed])  # One batch fills the cache.
    reports = extract_reports(
        [extract_sentence_counts(s, analyze) if s in analyzed else [] for s in sentences]
    )
    # Below an article's lead, one person is an example or an aside, and not the event's total.
    return ScreenedArticle(
        article, [r for r in reports if r.is_prominent or (r.role, r.value) != ("total", 1)]
    )
