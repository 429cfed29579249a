"""The story operations that the routes call, and the background threads that poll feeds and read articles."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from app.analysis import SentenceAnalyzer
from app.export.renderers import ExportFormat
from app.limits import FEED_POLLERS
from app.story.article_processor import BACKGROUND_CONTEXT, ArticleProcessor
from app.story.export import build_atom_feed, export_story
from app.story.feed_poller import FeedPoller, validate_feed_url
from app.story.page_fetcher import Clock
from app.story.storage.article_repository import ArticleRepository
from app.story.storage.database import Database
from app.story.storage.feed_repository import FeedRepository
from app.story.storage.schemas import (
    Added,
    Feed,
    FullArticle,
    ListedArticle,
    Story,
    StoryDetails,
    StorySentence,
    StoryToll,
    StoryUpdate,
)
from app.story.storage.state_repository import StateRepository
from app.story.storage.story_repository import MAX_ID, StoryRepository
from app.story.storage.toll_repository import TollRepository
from app.story.storage.update_repository import UpdateRepository
from app.story.summary import StorySummary, Summarize
from app.story.tracking.datatypes import Method
from app.story.tracking.parsed_article import cache_analyses, parse_article
from app.story.tracking.screening import screen_article
from app.story.tracking.topic_filter import Origin, TopicFilter
from app.story.tracking.tracker import StoryTracker
from app.story.tracking.update_selector import RelevanceSelector
from app.summary.request import Options
from app.text.article import Article
from models.common.errors import PerexError
from models.common.logs import log_exception
from models.core.catalog import find_config
from runner.engine import Engine

_IDLE_SECONDS = 2
_WARM_UP_TEXTS = (
    "Two people died when a ferry sank on Monday.",
    "Při požáru haly zemřeli v pondělí dva lidé.",
)

type _Job = Callable[[], bool]
"""Does one unit of background work, and returns whether there was any."""


class StoryService:
    def __init__(self, path: Path, engine: Engine, analyzer: SentenceAnalyzer, clock: Clock = time) -> None:
        """`clock` schedules the feed polls."""
        self._analyzer = analyzer
        self.database = database = Database(path)
        self._stories = StoryRepository(database)
        self._articles = ArticleRepository(database)
        self._updates = UpdateRepository(database)
        self._tolls = TollRepository(database)
        self._states = StateRepository(database)
        self._feeds = FeedRepository(database)
        self._poller = FeedPoller(database, clock)
        self._processors = {
            method: ArticleProcessor(database, engine, analyzer, method) for method in ("perex", "thesis")
        }
        self._job_errors: dict[_Job, PerexError] = {}
        self._work_available = threading.Condition()
        self._wake_count = 0
        self._is_running = True

    def list_stories(self) -> list[Story]:
        return self._stories.list_stories()

    def create_story(self, query: str, method: Method, detail: int) -> Story:
        return self._stories.create_story(query, method, detail)

    def get_details(self, story_id: int) -> StoryDetails:
        with self.database.transaction(read_only=True):
            story = self._stories.get_story(story_id)
            error = self._processors[story["method"]].get_error(story_id) if story["waiting"] else None
            error = error or next(iter(self._job_errors.copy().values()), None)
            return StoryDetails(
                **story,
                feeds=self.list_feeds(story_id),
                struck=self._tolls.list_struck(story_id),
                error=str(error) if error else None,
                code=error.code if error else None,
                params=error.params if error else {},
            )

    def update_story(
        self,
        story_id: int,
        *,
        query: str | None = None,
        method: Method | None = None,
        detail: int | None = None,
        seen: int | None = None,
    ) -> Story:
        """Change the settings that are not None. A new `query` or `method` reprocesses the story."""
        with self.database.transaction():
            before = self._stories.get_story(story_id)
            self._stories.update_story(story_id, query, method, detail, seen)
            after = self._stories.get_story(story_id)
            is_unchanged = (after["query"], after["method"]) == (before["query"], before["method"])
            return after if is_unchanged else self.reprocess_story(story_id)

    def reprocess_story(self, story_id: int) -> Story:
        """Withdraw all updates, and queue all articles again."""
        with self.database.transaction():
            self._stories.increment_edition(story_id)
            self._updates.withdraw_updates(story_id)
            self._tolls.delete_story_reports(story_id)
            self._states.delete_state(story_id)
            self._articles.requeue_articles(story_id)
            self._clear_errors(story_id)
            self._wake_threads()
            return self._stories.get_story(story_id)

    def delete_story(self, story_id: int) -> None:
        self._stories.delete_story(story_id)
        self._clear_errors(story_id)

    def add_articles(
        self, story_id: int, articles: Sequence[Article], *, include: bool = False
    ) -> list[Added]:
        """Queue `articles`. With `include`, they bypass the topic filter."""
        added = self._articles.add_articles(story_id, articles, Origin.INSISTED if include else Origin.USER)
        self._wake_threads()
        return added

    def list_articles(
        self, story_id: int, *, limit: int, excluded: bool = False, before_id: int = MAX_ID
    ) -> list[ListedArticle]:
        return self._articles.list_articles(story_id, limit=limit, excluded=excluded, before_id=before_id)

    def get_article(self, story_id: int, article_id: int) -> FullArticle:
        return self._articles.get_article(story_id, article_id)

    def remove_article(self, story_id: int, article_id: int) -> Story:
        """Erase an article. Its facts stay if another article reports them, and are credited to that one."""
        with self._edit_timeline(story_id):
            self._updates.reassign_updates(story_id, article_id)
            self._articles.delete_article(story_id, article_id)
        return self._stories.get_story(story_id)

    def include_article(self, story_id: int, article_id: int) -> FullArticle:
        self._articles.include_article(story_id, article_id)
        self._wake_threads()
        return self.get_article(story_id, article_id)

    def list_feeds(self, story_id: int) -> list[Feed]:
        with self.database.transaction(read_only=True):
            return [self._poller.describe_feed(row) for row in self._feeds.list_feeds(story_id)]

    def add_feed(self, story_id: int, url: str, *, trusted: bool) -> list[Feed]:
        """`trusted` permits a `url` on a private network. Set it only for a request from this computer."""
        self._feeds.add_feed(story_id, validate_feed_url(url), trusted=trusted)
        self._wake_threads()
        return self.list_feeds(story_id)

    def remove_feed(self, story_id: int, feed_id: int) -> list[Feed]:
        self._feeds.delete_feed(story_id, feed_id)
        return self.list_feeds(story_id)

    def request_poll(self, story_id: int) -> Story:
        self._feeds.request_poll(story_id)
        self._wake_threads()
        return self._stories.get_story(story_id)

    def list_updates(self, story_id: int, after_id: int = 0) -> list[StoryUpdate]:
        return self._updates.list_updates(story_id, after_id)

    def list_tolls(self, story_id: int) -> list[StoryToll]:
        return self._tolls.list_tolls(story_id)

    def strike_count(self, story_id: int, subject: str, value: float, *, struck: bool) -> list[StoryToll]:
        with self._edit_timeline(story_id):
            self._tolls.set_struck(story_id, subject, value, struck=struck)
        return self.list_tolls(story_id)

    def enter_count(self, story_id: int, subject: str, value: float, *, entered: bool) -> list[StoryToll]:
        """Make `value` the current toll of `subject`, or with `entered` False take that back."""
        with self._edit_timeline(story_id):
            (self._tolls.enter_count if entered else self._tolls.delete_entered_count)(
                story_id, subject, value
            )
        return self.list_tolls(story_id)

    def summarize_story(self, story_id: int, options: Options, summarize: Summarize) -> list[StorySentence]:
        summary = StorySummary(self.database, story_id, cache_analyses(self._analyzer.analyze))
        return summary.summarize_story(options, summarize)

    def export_timeline(self, story_id: int, format: ExportFormat) -> bytes:
        story = self._stories.get_story(story_id)
        return export_story(story, self.list_tolls(story_id), self.list_updates(story_id), format)

    def export_atom_feed(self, story_id: int, root_url: str) -> bytes:
        story = self._stories.get_story(story_id)
        return build_atom_feed(story, self._stories.get_uuid(story_id), self.list_updates(story_id), root_url)

    def run_pending_jobs(self) -> None:
        """Do the background threads' work in the calling thread, until none is left."""
        while any(job() for job in self._list_jobs(poller_count=1)):
            pass

    @contextmanager
    def run_in_background(self) -> Iterator[None]:
        """Run the background threads. They are not joined: uncommitted work is repeated at the next start."""
        threading.Thread(target=self._warm_up, name="stories", daemon=True).start()
        for job in self._list_jobs(FEED_POLLERS):
            threading.Thread(target=self._run_job_loop, args=(job,), name="stories", daemon=True).start()
        try:
            yield
        finally:
            self._is_running = False
            self._wake_threads()
            self.database.close()

    @contextmanager
    def _edit_timeline(self, story_id: int) -> Iterator[None]:
        """Run a block that may change the tolls in one transaction, and make the updates agree with them."""
        with self.database.transaction():
            self._stories.increment_edition(story_id)
            yield
            self._updates.reconcile_with_tolls(story_id, self.list_tolls(story_id))

    def _warm_up(self) -> None:
        """Load the models and word lists if there are stories, so that the next article does not wait."""
        with suppress(PerexError):  # The first article meets the error again, and reports it.
            if self.database.path.exists() and self.list_stories():
                analyze = partial(self._analyzer.analyze, context=BACKGROUND_CONTEXT)
                for text in _WARM_UP_TEXTS:
                    article = parse_article(text, None, 0)
                    TopicFilter(text, analyze).admit_article(article, Origin.USER)
                    screened = screen_article(article, analyze)
                    selector = RelevanceSelector(text, find_config("relevance"), analyze)
                    StoryTracker(selector, analyze).process_article(screened, 0)

    def _list_jobs(self, poller_count: int) -> list[_Job]:
        processing: list[_Job] = [processor.process_stories for processor in self._processors.values()]
        return [*[self._poller.poll_next_feed] * poller_count, *processing]

    def _clear_errors(self, story_id: int) -> None:
        for processor in self._processors.values():
            processor.clear_error(story_id)

    def _wake_threads(self) -> None:
        with self._work_available:
            self._wake_count += 1
            self._work_available.notify_all()

    def _run_job_loop(self, job: _Job) -> None:
        while self._is_running:
            wake_count = self._wake_count
            try:
                # The database file is not created until the user follows a story.
                if self.database.path.exists() and job():
                    self._wake_threads()
                self._job_errors.pop(job, None)
            except PerexError as error:
                # On a full disk the page can still read a story, and must say why nothing is added.
                self._job_errors[job] = error
            except Exception as error:
                log_exception(error)
            with self._work_available:
                if wake_count == self._wake_count:
                    self._work_available.wait(_IDLE_SECONDS)
