"""Reads and writes the `stories` table."""

import sqlite3
import time
import uuid
from typing import Literal, cast

from app.limits import MAX_STORIES
from app.story.storage.database import Database
from app.story.storage.schemas import Story
from app.story.tracking.datatypes import Method
from app.story.tracking.tracker import validate_query
from app.text.dates import format_timestamp
from models.common.errors import TooLargeError

MAX_ID = 2**53 - 1
"""The largest integer that JavaScript represents exactly."""
IS_EXCLUDED = "state IN ('off_topic', 'failed')"

_SELECT_STORIES = f"""
SELECT id, query, method, detail, created, seen, edition, skipped_entries, pruned_articles, skipped_pages,
    (SELECT count(*) FROM updates WHERE story = s.id AND withdrawn = 0) AS updates,
    (SELECT count(*) FROM updates WHERE story = s.id AND withdrawn = 0 AND id > seen) AS unseen,
    (SELECT count(*) FROM articles WHERE story = s.id AND state = 'read') AS articles,
    (SELECT count(*) FROM articles WHERE story = s.id AND state = 'waiting') AS waiting,
    (SELECT count(*) FROM articles WHERE story = s.id AND {IS_EXCLUDED}) AS set_aside,
    (SELECT count(*) FROM articles
     WHERE story = s.id AND {IS_EXCLUDED} AND origin != 'FEED') AS own_set_aside,
    (SELECT count(*) FROM feeds WHERE story = s.id AND failures > 0) AS failing_feeds,
    (SELECT count(*) FROM struck_counts WHERE story = s.id) AS struck_counts
FROM stories s"""


class StoryRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create_story(self, query: str, method: Method, detail: int) -> Story:
        with self._database.transaction():
            if len(self._database.execute("SELECT id FROM stories")) >= MAX_STORIES:
                message = f"perex follows up to {MAX_STORIES} stories. Delete one first."
                raise TooLargeError("too_many_stories", message, limit=MAX_STORIES)
            [row] = self._database.execute(
                """INSERT INTO stories (uuid, query, method, detail, created)
                   VALUES (?, ?, ?, ?, ?) RETURNING id""",
                *(str(uuid.uuid4()), validate_query(query), method, detail, time.time()),
            )
            return self.get_story(row["id"])

    def list_stories(self) -> list[Story]:
        return [_build_story(row) for row in self._database.execute(f"{_SELECT_STORIES} ORDER BY id DESC")]

    def get_story(self, story_id: int) -> Story:
        return _build_story(self._database.require_row("story", f"{_SELECT_STORIES} WHERE id = ?", story_id))

    def get_uuid(self, story_id: int) -> uuid.UUID:
        return uuid.UUID(require_story(self._database, story_id)["uuid"])

    def update_story(
        self, story_id: int, query: str | None, method: Method | None, detail: int | None, seen: int | None
    ) -> None:
        """Change the settings that are not None. `seen` never decreases or exceeds the last update id."""
        self._database.execute(
            """UPDATE stories SET query = coalesce(?2, query), method = coalesce(?3, method),
                   detail = coalesce(?4, detail), seen = max(seen, min(coalesce(?5, 0),
                       (SELECT coalesce(max(id), 0) FROM updates WHERE story = ?1))) WHERE id = ?1""",
            *(story_id, None if query is None else validate_query(query), method, detail, seen),
        )

    def increment_edition(self, story_id: int) -> None:
        """Signal to clients and to the article processor that existing updates have changed."""
        sql = "UPDATE stories SET edition = edition + 1 WHERE id = ? RETURNING id"
        self._database.require_row("story", sql, story_id)

    def count_skipped(
        self,
        story_id: int,
        column: Literal["skipped_entries", "pruned_articles", "skipped_pages"],
        count: int,
    ) -> None:
        self._database.execute(f"UPDATE stories SET {column} = {column} + ? WHERE id = ?", count, story_id)

    def delete_story(self, story_id: int) -> None:
        self._database.require_row("story", "DELETE FROM stories WHERE id = ? RETURNING id", story_id)


def require_story(database: Database, story_id: int) -> sqlite3.Row:
    """Return the row of `story_id`, or raise NotFoundError."""
    return database.require_row("story", "SELECT * FROM stories WHERE id = ?", story_id)


def _build_story(row: sqlite3.Row) -> Story:
    return cast(Story, dict(row) | {"created": format_timestamp(row["created"])})
