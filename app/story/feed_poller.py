"""Polls feeds with conditional requests and exponential back-off. A shared feed is fetched once."""

import json
import re
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus

from app import limits
from app.ingest.feeds import FeedEntry, find_feed_url, parse_feed
from app.ingest.http_client import fetch_url
from app.ingest.http_errors import TransientFetchError, raise_for_status
from app.story.page_fetcher import Clock, PageCache, PageFetcher, PageResult, compute_back_off, get_host
from app.story.storage.article_repository import ArticleRepository
from app.story.storage.database import Database
from app.story.storage.feed_repository import FeedRepository
from app.story.storage.schemas import Feed
from app.story.storage.story_repository import StoryRepository
from app.story.storage.toll_repository import TollRepository
from app.story.tracking.fingerprints import compute_fingerprint
from app.text.article import Article
from app.text.dates import format_timestamp
from models.common.errors import InputError, NotFoundError, PerexError
from models.common.logs import log_exception

_ACCEPT = "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.8"
_NUMERIC_HOST = re.compile(r"(?:localhost|[\d.]+|\[[\da-f:]+\])(?::\d+)?")

type _Subscriptions = Sequence[sqlite3.Row]
"""The rows of `feeds` that have one URL, each of a different story."""


class FeedPoller:
    """Thread-safe. A host gets one poll at a time."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._feeds, self._articles = FeedRepository(database), ArticleRepository(database)
        self._stories, self._tolls = StoryRepository(database), TollRepository(database)
        self._page_cache = PageCache()
        self._lock = threading.Lock()
        self._active_urls: dict[str, str] = {}
        """The URL that is being polled, by host."""

    def describe_feed(self, row: sqlite3.Row) -> Feed:
        now, due = self._clock.time(), max(row["due"], row["retry_after"])
        is_active = self._active_urls.get(get_host(row["url"])) == row["url"]
        feed = Feed(
            id=row["id"],
            url=row["url"],
            title=row["title"],
            state="malformed" if row["malformed"] else "working",
            error=row["error"],
            code=row["error_code"],
            params=json.loads(row["error_params"]),
            stopped=bool(row["stopped"]),
            checked=row["checked"] and format_timestamp(row["checked"]),
            due=format_timestamp(max(due, now)),
        )
        if not row["stopped"] and (is_active or due <= now or not row["checked"]):
            feed["state"] = "checking"
        elif row["error"]:
            feed["state"] = "failing"
        return feed

    def poll_next_feed(self) -> bool:
        """Poll a feed that is due and whose host is idle. Return whether there was one."""
        if not (feeds := self._claim_feeds()):
            return False
        try:
            self._poll_feeds(feeds)
        except PerexError as error:
            self._record_failure(feeds, error)
        except Exception as error:
            log_exception(error)
            message = "perex could not take in the feed's entries, and will try again."
            self._record_failure(feeds, PerexError("feed_failed", message))
        finally:
            with self._lock:
                del self._active_urls[get_host(feeds[0]["url"])]
        return True

    def _claim_feeds(self) -> _Subscriptions:
        with self._lock:
            now = self._clock.time()
            for url, trusted in self._feeds.list_due_sources(now):
                if get_host(url) in self._active_urls:
                    continue
                if feeds := self._feeds.list_subscriptions(url, trusted=trusted):
                    # Postponed first, so that a crash or a full disk cannot cause a request loop.
                    self._feeds.update_feeds(
                        feeds, due=now + limits.POLL_SECONDS, retry_after=0, scheduled=now
                    )
                    self._active_urls[get_host(url)] = url
                    return feeds
        return ()

    def _poll_feeds(self, feeds: _Subscriptions) -> None:
        headers, ttl_seconds = {"Accept": _ACCEPT}, feeds[0]["ttl"]
        for name, column in (("If-None-Match", "etag"), ("If-Modified-Since", "modified")):
            # A story that has not had the current entries needs the whole feed.
            if feeds[0][column] and all(feed[column] == feeds[0][column] for feed in feeds):
                headers[name] = feeds[0][column]
        response = fetch_url(feeds[0]["url"], from_user=bool(feeds[0]["trusted"]), headers=headers)
        pages = PageFetcher(self._feeds, self._page_cache, self._clock)
        if response.status != HTTPStatus.NOT_MODIFIED:
            raise_for_status(response)
            if any(feed["checked"] is None for feed in feeds) and (feed_url := find_feed_url(response)):
                self._replace_feeds(feeds, feed_url)
                return
            parsed = parse_feed(response)
            ttl_seconds = parsed.ttl_seconds
            self._feeds.update_feeds(
                feeds, title=parsed.title, malformed=parsed.is_malformed, ttl=ttl_seconds
            )
            self._store_entries(feeds, parsed.entries, pages)
            # Stored last: after a kill, "not modified" would hide the remaining entries.
            etag, modified = response.headers.get("ETag"), response.headers.get("Last-Modified")
            self._feeds.update_feeds(feeds, etag=etag, modified=modified)
        self._retry_pages(feeds, pages)
        interval = max(limits.POLL_SECONDS, min(ttl_seconds, limits.MAX_FEED_TTL_SECONDS))
        self._feeds.record_poll(feeds, self._clock.time(), interval, None)

    def _record_failure(self, feeds: _Subscriptions, error: PerexError) -> None:
        now = self._clock.time()
        with self._database.transaction():
            self._feeds.record_poll(feeds, now, compute_back_off(min(f["failures"] for f in feeds)), error)
            if isinstance(error, TransientFetchError):
                self._feeds.update_feeds(feeds, retry_after=now + error.retry_after_seconds)
            elif error.code == "resource_gone":
                self._feeds.update_feeds(feeds, stopped=True)

    def _replace_feeds(self, feeds: _Subscriptions, url: str) -> None:
        """Follow the feed at `url`, which a web page names, instead of that page."""
        # The page chose `url`, and the owner of a host name could point it at the user's network.
        is_same_machine = get_host(url) == get_host(feeds[0]["url"]) and _NUMERIC_HOST.fullmatch(
            get_host(url)
        )
        trusted = bool(feeds[0]["trusted"] and is_same_machine)
        for feed in feeds:
            with suppress(NotFoundError), self._database.transaction():
                self._feeds.delete_feed(feed["story"], feed["id"])
                self._feeds.add_feed(feed["story"], url, trusted=trusted, checked=self._clock.time())

    def _store_entries(self, feeds: _Subscriptions, entries: Sequence[FeedEntry], pages: PageFetcher) -> None:
        """Queue the new `entries`, oldest first. The newest get their pages now, the others later."""
        by_fingerprint = {compute_fingerprint(entry.dedup_key): entry for entry in entries}
        receivers: defaultdict[bytes, list[sqlite3.Row]] = defaultdict(list)
        for feed in feeds:
            fingerprints = self._feeds.filter_new_entries(feed["id"], list(by_fingerprint))
            if skipped := fingerprints[: -limits.MAX_ENTRIES_PER_POLL]:
                with self._database.transaction():
                    count = sum(self._feeds.add_entry(feed["id"], fingerprint) for fingerprint in skipped)
                    self._stories.count_skipped(feed["story"], "skipped_entries", count)
            for fingerprint in fingerprints[-limits.MAX_ENTRIES_PER_POLL :]:
                receivers[fingerprint].append(feed)
        new_entries = [(key, entry) for key, entry in by_fingerprint.items() if key in receivers]
        for index, (fingerprint, entry) in enumerate(new_entries):
            is_deferred = entry.needs_page and index < len(new_entries) - limits.MAX_PAGES_PER_POLL
            page = PageResult(entry.article, self._clock.time()) if is_deferred else pages.fetch_page(entry)
            with self._database.transaction():
                story_ids = [
                    feed["story"]
                    for feed in receivers[fingerprint]
                    if self._feeds.add_entry(feed["id"], fingerprint)
                ]
                self._articles.add_feed_article(
                    story_ids, page.article, page.retry_time, has_failed=page.has_failed
                )

    def _retry_pages(self, feeds: _Subscriptions, pages: PageFetcher) -> None:
        """Request the pages that are due for the stories of `feeds`, once for all that lack each."""
        due_rows = self._articles.list_due_pages([feed["story"] for feed in feeds], self._clock.time())
        by_teaser: defaultdict[tuple[str, str], list[sqlite3.Row]] = defaultdict(list)
        for row in due_rows:
            by_teaser[row["url"], row["text"]].append(row)
        for (url, text), rows in by_teaser.items():
            if not pages.has_capacity:
                return
            teaser, failure_count = Article(text=text, url=url), rows[0]["page_failures"]
            page = pages.fetch_page(FeedEntry(f"{url} {text}", teaser), failure_count)
            with self._database.transaction():
                for row in rows:
                    self._store_page(row, page, failure_count + page.has_failed)

    def _store_page(self, row: sqlite3.Row, page: PageResult, failure_count: int) -> None:
        is_abandoned = failure_count >= limits.MAX_PAGE_FAILURES
        self._articles.schedule_page(row["id"], None if is_abandoned else page.retry_time, failure_count)
        if is_abandoned:
            self._stories.count_skipped(row["story"], "skipped_pages", 1)
        elif page.article.text != row["text"] and self._articles.extend_teaser(row["id"], page.article.text):
            self._tolls.delete_reports(row["id"])
            self._stories.increment_edition(row["story"])


def validate_feed_url(url: str) -> str:
    """Return `url` without surrounding white space, or raise InputError if it is no web link."""
    url = url.strip()
    if not url.lower().startswith(("http://", "https://")) or not get_host(url):
        raise InputError(
            "invalid_feed_url", "A feed's url starts with http:// or https://. Copy it again in full."
        )
    return url
