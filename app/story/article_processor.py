"""Turns each story's queued articles into updates. Nothing is kept in memory between batches."""

import sqlite3
import time
from functools import partial
from typing import NamedTuple

from app.analysis import SentenceAnalyzer
from app.limits import STORY_RETRY_SECONDS
from app.story.storage.article_repository import ArticleRepository
from app.story.storage.database import Database
from app.story.storage.state_repository import StateRepository
from app.story.storage.story_repository import require_story
from app.story.storage.toll_repository import TollRepository
from app.story.storage.update_repository import UpdateRepository
from app.story.tracking.datatypes import Method, UpdateRecord
from app.story.tracking.parsed_article import ArticleSentence, ParsedArticle, cache_analyses, parse_article
from app.story.tracking.screening import screen_article
from app.story.tracking.topic_features import MAX_PROFILES
from app.story.tracking.topic_filter import Origin, TopicFilter
from app.story.tracking.topic_profile import TopicProfile, extract_evidence
from app.story.tracking.tracker import StoryTracker, TrackingResult, create_selector
from models.common.errors import NotFoundError, PerexError, TooLargeError
from models.common.logs import log_exception
from models.core.analysis import ANALYSIS_MODEL
from models.core.catalog import find_config
from runner.engine import Engine, RequestContext

BACKGROUND_CONTEXT = RequestContext(client="stories", background=True)

_STATE_LAYOUT = 2
"""Increment it when the stored state's layout or meaning changes. Stories then rebuild their state."""
_BATCH_ARTICLES = 50
_BATCH_SECONDS = 2
_CLOCK_TOLERANCE_SECONDS = 60 * 60


class _Decision(NamedTuple):
    article: ParsedArticle
    profile: TopicProfile
    result: TrackingResult


class _Failure(NamedTuple):
    error: PerexError
    retry_time: float


class ArticleProcessor:
    """Serves the stories of one `method`, so that those that wait for a model swap delay no others."""

    def __init__(
        self, database: Database, engine: Engine, analyzer: SentenceAnalyzer, method: Method
    ) -> None:
        self._database, self._engine, self._analyzer, self._method = database, engine, analyzer, method
        self._failures: dict[int, _Failure] = {}

    def get_error(self, story_id: int) -> PerexError | None:
        failure = self._failures.get(story_id)
        return failure.error if failure else None

    def clear_error(self, story_id: int) -> None:
        self._failures.pop(story_id, None)

    def process_stories(self) -> bool:
        """Process one batch of each story that has queued articles. Return whether there was any."""
        story_ids = [
            story_id
            for story_id in ArticleRepository(self._database).list_waiting_stories(self._method)
            if not (failure := self._failures.get(story_id)) or failure.retry_time <= time.monotonic()
        ]
        for story_id in story_ids:
            try:
                _Batch(self._database, self._engine, self._analyzer, story_id).process_articles(self._method)
                self.clear_error(story_id)
            except NotFoundError:
                self.clear_error(story_id)
            except PerexError as error:
                self._pause_story(story_id, error)
            except Exception as error:
                log_exception(error)
                message = "perex failed on this story, and will try again. The server's log says where."
                self._pause_story(story_id, PerexError("story_failed", message))
        return bool(story_ids)

    def _pause_story(self, story_id: int, error: PerexError) -> None:
        self._failures[story_id] = _Failure(error, time.monotonic() + STORY_RETRY_SECONDS)


class _Batch:
    """Loads a story's state, decides on some queued articles, and stores both in one transaction."""

    def __init__(self, database: Database, engine: Engine, analyzer: SentenceAnalyzer, story_id: int) -> None:
        self._database, self._engine, self._story_id = database, engine, story_id
        self._articles, self._updates = ArticleRepository(database), UpdateRepository(database)
        self._tolls, self._states = TollRepository(database), StateRepository(database)
        self._story = require_story(database, story_id)
        self._analyze = cache_analyses(partial(analyzer.analyze, context=BACKGROUND_CONTEXT))
        # Vectors of different weights are not comparable.
        self._version = f"{_STATE_LAYOUT}:{find_config(ANALYSIS_MODEL).identity[-1]}"
        self._new_records: dict[int, UpdateRecord] = {}

    def process_articles(self, method: Method) -> None:
        if self._story["method"] != method:
            return
        if self._needs_rebuild():
            self._rebuild_state()
            return
        topic = TopicFilter(self._story["query"], self._analyze, self._states.load_profiles(self._story_id))
        tracker: StoryTracker | None = None
        is_first_batch = not topic.has_articles
        decisions: dict[int, _Decision | None] = {}
        deadline = time.monotonic() + _BATCH_SECONDS
        for row in self._articles.iterate_waiting(self._story_id, _BATCH_ARTICLES):
            try:
                article = _parse_row(row)
                # An article that was accepted as a teaser stays accepted with its page.
                profile = topic.admit_article(
                    article, Origin.INSISTED if row["turn"] else Origin[row["origin"]]
                )
                if profile:
                    tracker = tracker or self._load_tracker()
                    screened = screen_article(article, self._analyze)
                    result = tracker.process_article(screened, row["id"], self._story["detail"])
                decisions[row["id"]] = _Decision(article, profile, result) if profile else None
            except Exception as error:
                if isinstance(error, PerexError) and not isinstance(error, TooLargeError):
                    raise  # The model or the database has failed, so the article stays queued.
                # The tracker may be inconsistent now, so the next batch repeats the earlier articles.
                log_exception(error)
                self._articles.mark_failed(row["id"])
                return
            if time.monotonic() > deadline or (is_first_batch and tracker):
                break
        with self._database.transaction():
            if self._is_current():
                self._store_decisions(decisions, tracker)
                if is_first_batch and tracker:
                    # They were judged by the query alone, and the story's first article says far more.
                    self._articles.requeue_off_topic(self._story_id)

    def _is_current(self) -> bool:
        """Return whether the updates and articles that the decisions rest on are unchanged."""
        return bool(require_story(self._database, self._story_id)["edition"] == self._story["edition"])

    def _needs_rebuild(self) -> bool:
        if (header := self._states.get_header(self._story_id)) is None:
            return self._articles.get_latest_time(self._story_id) is not None
        return bool(
            header["version"] != self._version or header["time"] > time.time() + _CLOCK_TOLERANCE_SECONDS
        )

    def _load_tracker(self, *, rebuild: bool = False) -> StoryTracker:
        story, story_id = self._story, self._story_id
        selector = create_selector(
            story["method"], story["query"], self._engine, self._analyze, BACKGROUND_CONTEXT
        )
        records = self._states.load_records(story_id)
        sentences = {
            update_id: record if isinstance(record, ArticleSentence) else record.sentence
            for update_id, record in records.items()
            if rebuild or isinstance(record, ArticleSentence)
        }
        self._new_records = dict(
            zip(sentences, selector.build_records(list(sentences.values())), strict=True)
        )
        for record in (records | self._new_records).values():
            assert isinstance(record, UpdateRecord)
            selector.add_record(record)
        if not rebuild and (state := self._states.load_selector_state(story_id)):
            selector.import_state(state)
        ledger, fingerprints = self._tolls.load_ledger(story_id), self._states.load_fingerprints(story_id)
        return StoryTracker(
            selector,
            self._analyze,
            ledger,
            fingerprints,
            self._articles.get_latest_time(story_id) or 0,
        )

    def _store_decisions(self, decisions: dict[int, _Decision | None], tracker: StoryTracker | None) -> None:
        story_id = self._story_id
        for article_id, decision in decisions.items():
            if decision is None:
                self._articles.mark_off_topic(article_id)
                continue
            article, profile, result = decision
            self._articles.mark_accepted(story_id, article_id, is_late=result.is_late)
            self._states.save_profile(story_id, article_id, article.fingerprint, profile)
            self._tolls.replace_reports(article_id, article, result.reports)
            for update in result.updates:
                counts = result.update_counts[update.sentence.index]
                if update_id := self._updates.add_update(story_id, article_id, update, counts):
                    self._new_records[update_id] = update.record
            self._updates.add_repeats(story_id, article_id, result.repeats)
        self._articles.prune_off_topic(story_id)
        if tracker:
            self._store_state(tracker)

    def _store_state(self, tracker: StoryTracker) -> None:
        for update_id, record in self._new_records.items():
            self._states.save_record(update_id, record)
        state = tracker.selector.export_state()
        self._states.save_selector_state(self._story_id, self._version, tracker.latest_timestamp, state)

    def _rebuild_state(self) -> None:
        """Recompute the state from the latest articles: after a migration, or for another analysis model."""
        story_id = self._story_id
        self._articles.clamp_future_times(story_id, time.time())
        tracker = self._load_tracker(rebuild=True)
        articles = {row["id"]: _parse_row(row) for row in self._states.iterate_accepted_articles(story_id)}
        repeats = {
            article_id: tracker.selector.observe_article(article, article.timestamp)
            for article_id, article in articles.items()
        }
        profiles = {
            article_id: extract_evidence(articles[article_id], self._analyze).profile
            for article_id in list(articles)[-MAX_PROFILES:]
        }
        with self._database.transaction():
            if not self._is_current():
                return
            self._states.delete_state(story_id)
            for article_id, profile in profiles.items():
                self._states.save_profile(story_id, article_id, articles[article_id].fingerprint, profile)
            for article_id, article_repeats in repeats.items():
                self._updates.add_repeats(story_id, article_id, article_repeats)
            self._store_state(tracker)


def _parse_row(row: sqlite3.Row) -> ParsedArticle:
    return parse_article(row["text"], row["title"], row["time"])
