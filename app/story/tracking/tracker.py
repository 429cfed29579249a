"""Processes a story's on-topic articles in arrival order, deciding on each before the next one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from cachetools import FIFOCache

from app.casualties.counts import CasualtyCount
from app.casualties.reports import TollReport
from app.story.tracking.datatypes import Method, Repeat, SelectionContext, Update, UpdateSelector
from app.story.tracking.parsed_article import Analyze, ArticleSentence, ParsedArticle
from app.story.tracking.screening import ScreenedArticle
from app.story.tracking.tolls import (
    CountKey,
    LedgerEntry,
    TollLedger,
    extract_sentence_counts,
)
from app.story.tracking.update_selector import DEFAULT_DETAIL, RelevanceSelector
from models.architectures.relevance.scorer import DAY_SECONDS
from models.common.errors import InputError
from models.core.catalog import find_config
from models.nlp.quantities.quantity import TOLLS
from models.nlp.tokenization import tokenize_words
from runner.engine import DEFAULT_CONTEXT, Engine, RequestContext

MAX_FINGERPRINTS = 5_000
"""The number of latest updates, and of latest articles, that are recognised when repeated verbatim."""
_LATE_SECONDS = DAY_SECONDS / 2
_OPENING_SENTENCES = 2


@dataclass(frozen=True, slots=True)
class TrackingResult:
    is_late: bool
    """The article was published well before one that has been processed."""
    updates: list[Update]
    repeats: list[Repeat]
    reports: list[TollReport]
    update_counts: Mapping[int, Sequence[CountKey]] = field(default_factory=dict)
    """The tolls that each update presents as current, by sentence index."""


def validate_query(query: str) -> str:
    if not tokenize_words(query):
        raise InputError("empty_query", "query has no words. Specify an event: ostrava train crash.")
    return " ".join(query.split())


def create_selector(
    method: Method, query: str, engine: Engine, analyze: Analyze, context: RequestContext = DEFAULT_CONTEXT
) -> UpdateSelector:
    if method == "thesis":
        from app.story.tracking.peluso_selector import PelusoSelector

        return PelusoSelector(query, find_config("rewriter"), engine, context)
    return RelevanceSelector(query, find_config("relevance"), analyze)


class StoryTracker:
    def __init__(
        self,
        selector: UpdateSelector,
        analyze: Analyze,
        ledger: TollLedger | None = None,
        fingerprints: tuple[Iterable[bytes], Iterable[bytes]] = ((), ()),
        latest_timestamp: float = 0,
    ) -> None:
        """The last three arguments continue a story. `fingerprints` are of its updates and articles."""
        self.selector, self._analyze = selector, analyze
        self.ledger = ledger or TollLedger()
        self.latest_timestamp = latest_timestamp
        self._emitted, self._processed = map(_build_fingerprint_cache, fingerprints)

    def process_article(
        self, screened: ScreenedArticle, article_id: int, detail: int = DEFAULT_DETAIL
    ) -> TrackingResult:
        article = screened.article
        reports = [report for report in screened.reports if not self._is_stray_count(report, article)]
        is_late = article.timestamp < self.latest_timestamp - _LATE_SECONDS
        self.latest_timestamp = max(self.latest_timestamp, article.timestamp)
        new_tolls: dict[int, list[CountKey]] = {}
        for report in reports:
            if count_key := self.ledger.add_entry(LedgerEntry(article.timestamp, article_id, report)):
                new_tolls.setdefault(report.sentence_index, []).append(count_key)
        repeats = [Repeat(s.fingerprint, s) for s in article.sentences if s.fingerprint in self._emitted]
        if article.fingerprint in self._processed:
            return TrackingResult(is_late, [], repeats, reports)
        self._processed[article.fingerprint] = None

        context = SelectionContext(
            self.latest_timestamp,
            detail,
            is_late,
            new_tolls,
            frozenset(repeat.sentence.index for repeat in repeats),
            lambda sentence: any(map(self.ledger.is_struck, self._extract_counts(sentence))),
            lambda sentence: any(map(self.ledger.is_outdated, self._extract_counts(sentence))),
        )
        selection = self.selector.select_updates(article, context)
        update_counts = {}
        for update in selection.updates:
            self._emitted[update.record.fingerprint] = None
            counts = {(c.subject, c.value) for c in self._extract_counts(update.sentence) if c.is_current}
            update_counts[update.sentence.index] = sorted(
                counts.union(new_tolls.get(update.sentence.index, ()))
            )
        return TrackingResult(is_late, selection.updates, repeats + selection.repeats, reports, update_counts)

    def _is_stray_count(self, report: TollReport, article: ParsedArticle) -> bool:
        """Return whether `report` would start a toll in passing, and the syntax does not confirm it.

        A long story offers thousands of numbers, and one misread age would give a trial a death toll.
        """
        if not self._processed or report.sentence_index < _OPENING_SENTENCES or report.subject not in TOLLS:
            return False
        quantities = article.sentences[report.sentence_index].analyzed.quantities
        is_confirmed = any(quantity.subject == report.subject for quantity in quantities)
        return not is_confirmed and report.subject not in self.ledger.get_histories()

    def _extract_counts(self, sentence: ArticleSentence) -> list[CasualtyCount]:
        return extract_sentence_counts(sentence, self._analyze)


def _build_fingerprint_cache(fingerprints: Iterable[bytes]) -> FIFOCache[bytes, None]:
    cache: FIFOCache[bytes, None] = FIFOCache(MAX_FINGERPRINTS)
    cache.update(dict.fromkeys(fingerprints))
    return cache
