"""An article split into sentences for the topic filter and the tracker."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from cachetools import LRUCache, cached

from app.story.tracking.fingerprints import compute_fingerprint
from app.text.article import Article
from app.text.dates import ParsedDate, parse_published
from app.text.segmentation.pipeline import split_article
from models.core.analysis import SentenceAnalysis
from models.nlp.sentence_analysis import AnalyzedSentence, analyze_sentence
from models.nlp.tokenization import tokenize_words

type Analyze = Callable[[Sequence[str]], list[SentenceAnalysis]]
"""Runs the learned sentence analysis, and caches it by text."""

_MAX_CACHED_SENTENCES = 3_000
_TIE_BREAK_SECONDS = 1
_MAX_DATE_WORDS = 2
"""A weekday and a month."""


@dataclass(frozen=True)
class ArticleSentence:
    text: str
    lang: str
    index: int
    """Its index among the article's body sentences."""
    timestamp: float = 0
    start: int = 0
    end: int = 0

    @cached_property
    def analyzed(self) -> AnalyzedSentence:
        """Computed on demand, because most of a feed's articles are off topic."""
        return analyze_sentence(self.text, self.lang, self.timestamp)

    @cached_property
    def fingerprint(self) -> bytes:
        return compute_fingerprint(self.text)


@dataclass(frozen=True)
class ParsedArticle:
    sentences: tuple[ArticleSentence, ...]
    lang: str
    timestamp: float
    """Its time on the timeline, in epoch seconds."""
    title: str | None = None

    @cached_property
    def fingerprint(self) -> bytes:
        """Equal for articles with the same body, whatever their headings and boilerplate."""
        return compute_fingerprint(" ".join(sentence.text for sentence in self.sentences))


def cache_analyses(analyze: Analyze) -> Analyze:
    """Return `analyze` behind a cache without locks or model lookups, for many calls from one thread."""
    cache: dict[str, SentenceAnalysis] = {}

    def analyze_with_cache(texts: Sequence[str]) -> list[SentenceAnalysis]:
        if len(cache) > _MAX_CACHED_SENTENCES:
            cache.clear()
        if uncached := [text for text in texts if text not in cache]:
            cache.update(zip(uncached, analyze(uncached), strict=True))
        return [cache[text] for text in texts]

    return analyze_with_cache


def _count_sentences(article: ParsedArticle) -> int:
    return len(article.sentences) + 1


@cached(LRUCache(_MAX_CACHED_SENTENCES, getsizeof=_count_sentences), lock=threading.Lock())
def parse_article(text: str, title: str | None, timestamp: float) -> ParsedArticle:
    """Return the body sentences of `text`. The result is cached for the other stories of a shared feed."""
    split = split_article(text, title=title)
    content = [sentence for sentence in split.sentences if not sentence.is_boilerplate]
    body = [sentence for sentence in content if not sentence.is_heading] or content
    if len(body) > 1 and _is_date_line(body[0].clean, split.lang):
        body = body[1:]
    title = title or next((sentence.clean for sentence in content[:1] if sentence.is_heading), None)
    sentences = tuple(
        ArticleSentence(sentence.clean, split.lang, index, timestamp, sentence.start, sentence.end)
        for index, sentence in enumerate(body)
    )
    return ParsedArticle(sentences, split.lang, timestamp, title)


def _is_date_line(text: str, lang: str) -> bool:
    """Return whether `text` is only a date, as in "Tuesday, 18 January 2005"."""
    words = tokenize_words(text)
    if sum(word.isalpha() for word in words) > _MAX_DATE_WORDS:
        return False
    return sum(quantity.kind == "date" for quantity in analyze_sentence(text, lang).quantities) > 1


def parse_article_date(article: Article) -> ParsedDate | None:
    """Return None for an undated `article`. Raise InputError if its date is invalid or ambiguous."""
    return parse_published(article.published) if article.published and article.published.strip() else None


def resolve_timestamp(
    published: ParsedDate | None, now: float, find_latest: Callable[[float, float], float | None]
) -> float:
    """Return the timeline position of an article. An undated or future article is at `now`.

    A date without a time of day is at noon, or after the articles that the story already has from that day.
    `find_latest(start, end)` returns the latest of the story's timestamps in that range.
    """
    if published is None:
        return now
    timestamp = published.value.timestamp()
    if not published.has_time:
        noon, day_end = (timestamp + timedelta(hours=hours).total_seconds() for hours in (12, 24))
        latest = find_latest(noon, day_end)
        timestamp = noon if latest is None else latest + _TIE_BREAK_SECONDS
    return max(min(timestamp, now), 0)
