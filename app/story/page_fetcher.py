"""Fetches the pages of feed entries, at a limited rate and never during a host's Retry-After."""

import threading
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

from cachetools import TTLCache

from app import limits
from app.ingest.feeds import FeedEntry
from app.ingest.http_errors import TransientFetchError
from app.story.storage.feed_repository import FeedRepository
from app.text.article import Article

_MAX_CACHED_CHARACTERS = 2_000_000


class Clock(Protocol):
    """The `time` module, or a substitute for it."""

    def time(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


class PageResult(NamedTuple):
    article: Article
    """The page's article, or else the entry's."""
    retry_time: float | None = None
    """When to request the page again, if it is still missing."""
    has_failed: bool = False
    """Whether a request was made and failed, as opposed to being deferred."""


class PageCache:
    """Keeps recent pages for a story that starts to follow another story's feed. Thread-safe."""

    def __init__(self) -> None:
        self._pages: TTLCache[str, Article] = TTLCache(
            _MAX_CACHED_CHARACTERS, 2 * limits.POLL_SECONDS, getsizeof=lambda article: len(article.text)
        )
        self._lock = threading.Lock()

    def get_page(self, entry: FeedEntry) -> Article | None:
        with self._lock:
            return self._pages.get(entry.dedup_key)

    def add_page(self, entry: FeedEntry, article: Article) -> None:
        if len(article.text) <= _MAX_CACHED_CHARACTERS:
            with self._lock:
                self._pages[entry.dedup_key] = article


class PageFetcher:
    """Serves one poll, within MAX_PAGES_PER_POLL requests and PAGES_SECONDS."""

    def __init__(self, feeds: FeedRepository, cache: PageCache, clock: Clock) -> None:
        self._feeds, self._cache, self._clock = feeds, cache, clock
        self._remaining_requests = limits.MAX_PAGES_PER_POLL
        self._deadline = clock.time() + limits.PAGES_SECONDS

    @property
    def has_capacity(self) -> bool:
        return self._remaining_requests > 0 and self._clock.time() < self._deadline

    def fetch_page(self, entry: FeedEntry, failure_count: int = 0) -> PageResult:
        """Return the page of `entry`, whose earlier requests have failed `failure_count` times."""
        if not entry.needs_page:
            return PageResult(entry.article)
        if cached_page := self._cache.get_page(entry):
            return PageResult(cached_page)
        host, now = get_host(entry.article.url or ""), self._clock.time()
        if (retry_time := self._feeds.get_host_retry_time(host, now)) or not self.has_capacity:
            return PageResult(entry.article, retry_time or now)
        self._remaining_requests -= 1
        self._clock.sleep(limits.PAGE_PAUSE_SECONDS)
        try:
            article = entry.fetch_full_article()
        except TransientFetchError as error:
            now = self._clock.time()
            retry_time = now + max(error.retry_after_seconds, compute_back_off(failure_count))
            if error.retry_after_seconds or error.code == "host_rate_limited":
                self._feeds.pause_host(host, now, retry_time)
            return PageResult(entry.article, retry_time, has_failed=True)
        self._cache.add_page(entry, article)
        return PageResult(article)


def compute_back_off(failure_count: int) -> float:
    """Return the seconds to wait after a failure that follows `failure_count` others."""
    return float(min(limits.POLL_SECONDS * 2 ** min(failure_count, 32), limits.MAX_BACK_OFF_SECONDS))


def get_host(url: str) -> str:
    """Return the lower-case host and port of `url`, or "" if it is malformed."""
    try:
        return urlsplit(url).netloc.lower()
    except ValueError:
        return ""
