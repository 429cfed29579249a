"""Reads and writes the `articles` table, which is also the queue of articles to process."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from app import limits
from app.story.storage.database import Database
from app.story.storage.schemas import Added, ArticleEntry, FullArticle, ListedArticle
from app.story.storage.story_repository import IS_EXCLUDED, MAX_ID, StoryRepository, require_story
from app.story.tracking.fingerprints import compute_fingerprint
from app.story.tracking.parsed_article import parse_article_date, resolve_timestamp
from app.story.tracking.topic_filter import Origin
from app.text.article import Article, validate_article_text
from app.text.dates import ParsedDate, format_timestamp
from models.common.errors import InputError

ENTRY_COLUMNS = "a.id AS article_id, state, title, source, url, published, added, late, a.time"
"""The columns of `articles a` that `build_entry` reads."""

_PREFIX_CHARACTERS = 120


class _PreparedArticle(NamedTuple):
    article: Article
    fingerprint: bytes
    published: ParsedDate | None


class ArticleRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_articles(self, story_id: int, articles: Sequence[Article], origin: Origin) -> list[Added]:
        """Queue all of `articles` or none. An undated article counts as published now."""
        prepared = []
        for number, article in enumerate(articles, 1):
            try:
                prepared.append(_prepare_article(article))
            except InputError as error:
                prefix = f"Article {number}: " if len(articles) > 1 else ""
                raise type(error)(error.code, f"{prefix}{error}", **error.params, article=number) from None
        with self._database.transaction():
            require_story(self._database, story_id)
            now = time.time()
            added = [self._insert_article(story_id, origin, each, now) for each in prepared]
            # A date without a time of day also follows the later members of `articles` from that day.
            for each, entry in zip(prepared, added, strict=True):
                if each.published and not each.published.has_time and not entry["repeated"]:
                    timestamp = self._resolve_timestamp(story_id, each.published, now)
                    self._database.execute(
                        "UPDATE articles SET time = ? WHERE id = ?", timestamp, entry["id"]
                    )
            return added

    def add_feed_article(
        self, story_ids: Sequence[int], article: Article, page_due: float | None, *, has_failed: bool
    ) -> None:
        """Queue `article` in each story. With `page_due`, it is a teaser whose page is requested then."""
        prepared, now = _prepare_article(article), time.time()
        for story_id in story_ids:
            added = self._insert_article(story_id, Origin.FEED, prepared, now)
            if page_due is not None and not added["repeated"]:
                self.schedule_page(added["id"], page_due, int(has_failed))

    def _resolve_timestamp(self, story_id: int, published: ParsedDate | None, now: float) -> float:
        def find_latest(start: float, end: float) -> float | None:
            sql = """SELECT max(time) FROM articles
                     WHERE story = ? AND state IN ('read', 'waiting') AND time >= ? AND time < ?"""
            return cast(float | None, self._database.execute(sql, story_id, start, end)[0][0])

        return resolve_timestamp(published, now, find_latest)

    def _insert_article(self, story_id: int, origin: Origin, prepared: _PreparedArticle, now: float) -> Added:
        article, fingerprint, published_date = prepared
        execute = self._database.execute
        if rows := execute(
            "SELECT id FROM articles WHERE story = ? AND fingerprint = ?", story_id, fingerprint
        ):
            # An excluded article is queued again if its new origin has a laxer topic filter.
            is_requeued = origin is not Origin.FEED and execute(
                f"""UPDATE articles SET state = 'waiting', origin = ?1
                    WHERE id = ?2 AND origin NOT IN (?1, 'INSISTED') AND {IS_EXCLUDED} RETURNING id""",
                origin.name,
                rows[0]["id"],
            )
            return Added(id=rows[0]["id"], repeated=not is_requeued)
        timestamp = self._resolve_timestamp(story_id, published_date, now)
        published = None if published_date is None else format_timestamp(timestamp)
        if published_date and not published_date.has_time and published_date.value.timestamp() <= now:
            published = published_date.format_iso()
        [row] = execute(
            """INSERT INTO articles
                   (story, fingerprint, origin, time, added, title, source, published, url, text)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
            *(story_id, fingerprint, origin.name, timestamp, now),
            *(article.title, article.source, published, article.url, article.text),
        )
        return Added(id=row["id"], repeated=False)

    def include_article(self, story_id: int, article_id: int) -> None:
        """Queue an excluded article again, bypassing the topic filter."""
        self._database.execute(
            f"UPDATE articles SET state = 'waiting', origin = ? WHERE story = ? AND id = ? AND {IS_EXCLUDED}",
            *(Origin.INSISTED.name, story_id, article_id),
        )

    def delete_article(self, story_id: int, article_id: int) -> None:
        sql = "DELETE FROM articles WHERE story = ? AND id = ? RETURNING id"
        self._database.require_row("article", sql, story_id, article_id)

    def list_articles(
        self, story_id: int, *, limit: int, excluded: bool = False, before_id: int = MAX_ID
    ) -> list[ListedArticle]:
        """Return the `excluded` articles, or else all except off-topic feed entries, last added first."""
        require_story(self._database, story_id)
        condition = IS_EXCLUDED if excluded else "NOT (state = 'off_topic' AND origin = 'FEED')"
        sql = f"""SELECT {ENTRY_COLUMNS}, substr(text, 1, {_PREFIX_CHARACTERS}) AS prefix,
                      (SELECT count(*) FROM updates WHERE article = a.id AND withdrawn = 0) AS updates
                  FROM articles a INDEXED BY articles_by_id
                  WHERE story = ? AND id < ? AND {condition} ORDER BY id DESC LIMIT ?"""
        return [
            ListedArticle(**build_entry(row), updates=row["updates"], opening=" ".join(row["prefix"].split()))
            for row in self._database.execute(sql, story_id, before_id, limit)
        ]

    def get_article(self, story_id: int, article_id: int) -> FullArticle:
        sql = f"SELECT {ENTRY_COLUMNS}, text FROM articles a WHERE story = ? AND id = ?"
        row = self._database.require_row("article", sql, story_id, article_id)
        return FullArticle(**build_entry(row), text=row["text"])

    def list_waiting_stories(self, method: str) -> list[int]:
        """Return the ids of the stories of `method` that have queued articles, or no tracker state yet."""
        sql = """SELECT id FROM stories s WHERE method = ? AND (
                     EXISTS (SELECT 1 FROM articles WHERE story = s.id AND state = 'waiting')
                     OR method = 'perex' AND id NOT IN (SELECT story FROM tracker_states)
                     AND EXISTS (SELECT 1 FROM articles WHERE story = s.id AND state = 'read'))"""
        return [row["id"] for row in self._database.execute(sql, method)]

    def iterate_waiting(self, story_id: int, limit: int) -> Iterator[sqlite3.Row]:
        """Yield the oldest queued articles."""
        sql = "SELECT id FROM articles WHERE story = ? AND state = 'waiting' ORDER BY time, id LIMIT ?"
        for [article_id] in self._database.execute(sql, story_id, limit):
            yield from self._database.execute("SELECT * FROM articles WHERE id = ?", article_id)

    def get_latest_time(self, story_id: int) -> float | None:
        """Return the time of the latest accepted article."""
        sql = "SELECT max(time) FROM articles WHERE story = ? AND state = 'read'"
        return cast(float | None, self._database.execute(sql, story_id)[0][0])

    def clamp_future_times(self, story_id: int, now: float) -> None:
        """Move to `now` the articles that were added while the clock was ahead."""
        sql = "UPDATE articles SET time = ?2, added = min(added, ?2) WHERE story = ?1 AND time > ?2"
        self._database.execute(sql, story_id, now)

    def mark_accepted(self, story_id: int, article_id: int, *, is_late: bool) -> None:
        self._database.execute(
            """UPDATE articles SET state = 'read', was_accepted = 1, late = iif(turn IS NULL, ?, late),
                   turn = (SELECT coalesce(max(turn), 0) + 1 FROM articles WHERE story = ?)
               WHERE id = ?""",
            *(is_late, story_id, article_id),
        )

    def mark_off_topic(self, article_id: int) -> None:
        self._database.execute("UPDATE articles SET state = 'off_topic' WHERE id = ?", article_id)

    def prune_off_topic(self, story_id: int) -> None:
        """Delete old off-topic feed entries that were never accepted. A news feed has hundreds a day."""
        pruned = self._database.execute(
            """DELETE FROM articles WHERE id IN (
                   SELECT id FROM articles INDEXED BY articles_prunable
                   WHERE story = ? AND state = 'off_topic' AND origin = 'FEED' AND was_accepted = 0
                   ORDER BY time DESC LIMIT -1 OFFSET ?) RETURNING id""",
            *(story_id, limits.MAX_OFF_TOPIC_ARTICLES),
        )
        if pruned:
            StoryRepository(self._database).count_skipped(story_id, "pruned_articles", len(pruned))

    def schedule_page(self, article_id: int, due: float | None, failure_count: int) -> None:
        sql = "UPDATE articles SET page_due = ?, page_failures = ? WHERE id = ?"
        self._database.execute(sql, due, failure_count, article_id)

    def list_due_pages(self, story_ids: Sequence[int], now: float) -> list[sqlite3.Row]:
        """Return the teasers whose page is due, or was scheduled by a clock that was ahead, newest first."""
        sql = """SELECT id, story, url, text, page_failures FROM articles INDEXED BY articles_by_page_due
                 WHERE story IN (SELECT value FROM json_each(?1)) AND page_due IS NOT NULL
                 AND page_due NOT BETWEEN ?2 + 0.001 AND ?2 + ?3 ORDER BY id DESC"""
        return self._database.execute(sql, json.dumps(story_ids), now, limits.MAX_RETRY_AFTER_SECONDS + 60)

    def extend_teaser(self, article_id: int, page_text: str) -> bool:
        """Queue an article again with its page. Return False if it has been removed.

        The teaser stays at the start of the text, so that the offsets of its updates remain valid.
        """
        if not (rows := self._database.execute("SELECT text FROM articles WHERE id = ?", article_id)):
            return False
        teaser = rows[0]["text"]
        text = page_text if page_text.startswith(teaser) else f"{teaser}\n\n{page_text}"
        sql = "UPDATE articles SET text = ?, state = 'waiting' WHERE id = ?"
        self._database.execute(sql, text[: limits.MAX_CHARACTERS], article_id)
        return True

    def mark_failed(self, article_id: int) -> None:
        self._database.execute("UPDATE articles SET state = 'failed' WHERE id = ?", article_id)

    def requeue_off_topic(self, story_id: int) -> None:
        sql = "UPDATE articles SET state = 'waiting' WHERE story = ? AND state = 'off_topic'"
        self._database.execute(sql, story_id)

    def requeue_articles(self, story_id: int) -> None:
        sql = "UPDATE articles SET state = 'waiting', turn = NULL, late = 0 WHERE story = ?"
        self._database.execute(sql, story_id)


def _prepare_article(article: Article) -> _PreparedArticle:
    validate_article_text(article)
    return _PreparedArticle(article, compute_fingerprint(article.text), parse_article_date(article))


def build_entry(row: sqlite3.Row) -> ArticleEntry:
    copied = {name: row[name] for name in ("state", "title", "source", "url", "published")}
    times = {name: format_timestamp(row[name]) for name in ("added", "time")}
    converted = times | {"id": row["article_id"], "late": bool(row["late"])}
    return cast(ArticleEntry, copied | converted)
