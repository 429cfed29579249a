"""Reads and writes feeds, the entries that they have delivered, and the hosts that asked for a pause."""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from app import limits
from app.story.storage.database import Database
from app.story.storage.story_repository import require_story
from app.story.tracking.fingerprints import WORDS_DIGEST_BYTES, compute_fingerprint
from models.common.errors import PerexError, TooLargeError

_DUE_NOW = 0
"""The `due` of a feed that is new, or for which the user requested a poll."""
_CLOCK_TOLERANCE_SECONDS = 60
"""A time that was recorded this far in the future shows that the clock was ahead then."""


class FeedRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_feed(self, story_id: int, url: str, *, trusted: bool, checked: float | None = None) -> None:
        """Follow `url`. A Retry-After that another story's poll of it received applies to it too."""
        with self._database.transaction():
            limit = limits.MAX_FEEDS_PER_STORY
            if sum(feed["url"] != url for feed in self.list_feeds(story_id)) >= limit:
                message = f"A story can have {limit} feeds. Remove one first."
                raise TooLargeError("too_many_feeds", message, limit=limit)
            self._database.execute(
                """INSERT OR IGNORE INTO feeds (story, url, trusted, checked, retry_after, scheduled)
                   SELECT ?1, ?2, ?3, ?4, coalesce(max(retry_after), 0), coalesce(max(scheduled), 0)
                   FROM feeds WHERE url = ?2""",
                *(story_id, url, trusted, checked),
            )

    def list_feeds(self, story_id: int) -> list[sqlite3.Row]:
        require_story(self._database, story_id)
        return self._database.execute("SELECT * FROM feeds WHERE story = ? ORDER BY id", story_id)

    def delete_feed(self, story_id: int, feed_id: int) -> None:
        sql = "DELETE FROM feeds WHERE story = ? AND id = ? RETURNING id"
        self._database.require_row("feed", sql, story_id, feed_id)

    def request_poll(self, story_id: int) -> None:
        """Make the story's feeds due, also the stopped ones. A pending Retry-After still applies."""
        self._database.execute("UPDATE feeds SET due = ?, stopped = 0 WHERE story = ?", _DUE_NOW, story_id)

    def list_due_sources(self, now: float) -> list[sqlite3.Row]:
        """Return each `url` and `trusted` of which a feed is due, the longest overdue first."""
        sql = """SELECT url, trusted FROM feeds
                 WHERE NOT stopped AND (max(due, retry_after) <= ?1 OR scheduled > ?1 + ?2)
                 GROUP BY url, trusted ORDER BY min(due)"""
        return self._database.execute(sql, now, _CLOCK_TOLERANCE_SECONDS)

    def list_subscriptions(self, url: str, *, trusted: bool) -> list[sqlite3.Row]:
        """Return the feeds of all stories that one request for `url` serves."""
        sql = "SELECT * FROM feeds WHERE url = ? AND trusted = ? AND NOT stopped ORDER BY id"
        return self._database.execute(sql, url, trusted)

    def update_feeds(self, feeds: Iterable[sqlite3.Row], **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        sql = f"UPDATE feeds SET {assignments} WHERE id IN (SELECT value FROM json_each(?))"
        self._database.execute(sql, *columns.values(), json.dumps([feed["id"] for feed in feeds]))

    def record_poll(
        self, feeds: Sequence[sqlite3.Row], now: float, interval_seconds: float, error: PerexError | None
    ) -> None:
        """Store a poll's result. The next one follows `interval_seconds`, unless one was requested."""
        self._database.execute(
            """UPDATE feeds SET checked = ?1, scheduled = ?1, due = iif(due = ?2, due, ?1 + ?3),
                   failures = iif(?4 IS NULL, 0, failures + 1), error = ?4, error_code = ?5, error_params = ?6
               WHERE id IN (SELECT value FROM json_each(?7))""",
            *(now, _DUE_NOW, interval_seconds),
            *((str(error), error.code, json.dumps(error.params)) if error else (None, None, "{}")),
            json.dumps([feed["id"] for feed in feeds]),
        )

    def filter_new_entries(self, feed_id: int, fingerprints: Sequence[bytes]) -> list[bytes]:
        """Return those of `fingerprints` that the feed has not delivered. Format 1 stored only a prefix."""
        prefixes = [fingerprint[:WORDS_DIGEST_BYTES] for fingerprint in fingerprints]
        sql = "SELECT 1 FROM entries WHERE feed = ? AND fingerprint IN (?, ?)"
        with self._database.transaction(read_only=True) as connection:
            return [
                fingerprint
                for fingerprint, prefix in zip(fingerprints, prefixes, strict=True)
                if not connection.execute(sql, (feed_id, fingerprint, prefix)).fetchone()
            ]

    def add_entry(self, feed_id: int, fingerprint: bytes) -> bool:
        """Record a delivered entry. Return False if the feed has been removed."""
        sql = "INSERT OR IGNORE INTO entries SELECT id, ? FROM feeds WHERE id = ? RETURNING feed"
        return bool(self._database.execute(sql, fingerprint, feed_id))

    def get_host_retry_time(self, host: str, now: float) -> float | None:
        """Return the time until which `host` has asked for no requests, if that is after `now`."""
        sql = """SELECT retry_after FROM rate_limited_hosts
                 WHERE fingerprint = ?1 AND retry_after > ?2 AND recorded <= ?2 + ?3"""
        rows = self._database.execute(sql, compute_fingerprint(host), now, _CLOCK_TOLERANCE_SECONDS)
        return rows[0]["retry_after"] if rows else None

    def pause_host(self, host: str, now: float, retry_time: float) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM rate_limited_hosts WHERE retry_after <= ?", now)
            sql = "INSERT OR REPLACE INTO rate_limited_hosts VALUES (?, ?, ?)"
            self._database.execute(sql, compute_fingerprint(host), now, retry_time)
