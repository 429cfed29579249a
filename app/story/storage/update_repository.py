"""Reads and writes a story's updates, and the sentences that repeat them."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import cast

from app.story.storage.article_repository import ENTRY_COLUMNS, build_entry
from app.story.storage.database import Database
from app.story.storage.schemas import StoryToll, StoryUpdate
from app.story.storage.story_repository import require_story
from app.story.tracking.datatypes import Reason, Repeat, Update
from app.story.tracking.fingerprints import compute_fingerprint
from app.story.tracking.parsed_article import ArticleSentence, parse_article
from app.story.tracking.tolls import CountKey
from app.text.dates import format_timestamp

_MAX_REPEATS_PER_UPDATE = 20


class Visibility(IntEnum):
    """The values of the column `withdrawn`."""

    VISIBLE = 0
    WITHDRAWN = 1
    """The story is being reprocessed. If the sentence is emitted again, it keeps its id."""
    STRUCK = 2
    """It presents a struck-out count."""


class UpdateRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    def list_updates(self, story_id: int, after_id: int = 0) -> list[StoryUpdate]:
        """Return the visible updates with an id above `after_id`, in order of emission."""
        require_story(self._database, story_id)
        sql = f"""SELECT u.id, u.text, lang, reason, original, start, end, told, contradicted_by,
                      {ENTRY_COLUMNS}
                  FROM updates u JOIN articles a ON a.id = article
                  WHERE u.story = ? AND withdrawn = 0 AND u.id > ? ORDER BY u.id"""
        return [_build_update(row) for row in self._database.execute(sql, story_id, after_id)]

    def list_outcome_ids(self, story_id: int) -> set[int]:
        sql = "SELECT id FROM updates WHERE story = ? AND withdrawn = 0 AND is_outcome"
        return {row["id"] for row in self._database.execute(sql, story_id)}

    def list_contradicted_sentences(self, story_id: int) -> set[tuple[int, int]]:
        """Return the article id and start offset of each contradicted update, and of its repeats."""
        sql = """WITH u AS (SELECT * FROM updates WHERE story = ? AND contradicted_by IS NOT NULL)
                 SELECT article, start FROM u
                 UNION SELECT r.article, r.start FROM u JOIN repeats r ON r.update_id = u.id"""
        return {(row["article"], row["start"]) for row in self._database.execute(sql, story_id)}

    def add_update(
        self, story_id: int, article_id: int, update: Update, counts: Sequence[CountKey]
    ) -> int | None:
        """Store `update` and return its id, or None if the story has its sentence already."""
        rewrite = update.text if update.is_rewrite else None
        update_id = self._insert_update(story_id, article_id, update.sentence, update.reason, counts, rewrite)
        if update_id is not None:
            execute = self._database.execute
            execute("UPDATE updates SET is_outcome = ? WHERE id = ?", update.is_outcome, update_id)
            for fingerprint in update.contradicted:
                sql = "UPDATE updates SET contradicted_by = ? WHERE story = ? AND fingerprint = ?"
                execute(sql, update_id, story_id, fingerprint)
        return update_id

    def add_repeats(self, story_id: int, article_id: int, repeats: Iterable[Repeat]) -> None:
        for fingerprint, sentence in repeats:
            self._database.execute(
                f"""INSERT OR IGNORE INTO repeats SELECT id, ?3, ?4, ?5, ?6, ?7 FROM updates u
                    WHERE story = ?1 AND fingerprint = ?2 AND article != ?3
                    AND (SELECT count(*) FROM repeats WHERE update_id = u.id) < {_MAX_REPEATS_PER_UPDATE}""",
                *(
                    story_id,
                    fingerprint,
                    article_id,
                    sentence.start,
                    sentence.end,
                    sentence.text,
                    sentence.lang,
                ),
            )

    def withdraw_updates(self, story_id: int) -> None:
        execute = self._database.execute
        execute("DELETE FROM repeats WHERE update_id IN (SELECT id FROM updates WHERE story = ?)", story_id)
        sql = "UPDATE updates SET withdrawn = ?, contradicted_by = NULL WHERE story = ?"
        execute(sql, Visibility.WITHDRAWN, story_id)

    def reassign_updates(self, story_id: int, article_id: int) -> None:
        """Credit each update of `article_id` to the earliest other article that reports its fact, if any."""
        execute = self._database.execute
        repeats = execute(
            """SELECT r.*, min(a.time) FROM updates u JOIN repeats r ON r.update_id = u.id
               JOIN articles a ON a.id = r.article WHERE u.story = ? AND u.article = ? GROUP BY u.id""",
            *(story_id, article_id),
        )
        for repeat in repeats:
            update_id, fingerprint = repeat["update_id"], compute_fingerprint(repeat["text"])
            sql = "DELETE FROM updates WHERE story = ? AND fingerprint = ? AND withdrawn = ?"
            execute(sql, story_id, fingerprint, Visibility.WITHDRAWN)
            execute(
                """UPDATE OR IGNORE updates SET (article, start, end, text, lang, fingerprint, original)
                       = (?, ?, ?, ?, ?, ?, NULL) WHERE id = ?""",
                *(repeat[name] for name in ("article", "start", "end", "text", "lang")),
                *(fingerprint, update_id),
            )
            execute("DELETE FROM repeats WHERE update_id = ? AND article = ?", update_id, repeat["article"])
            execute("DELETE FROM update_records WHERE update_id = ?", update_id)

    def reconcile_with_tolls(self, story_id: int, tolls: Iterable[StoryToll]) -> None:
        """Hide the updates with a struck-out count, and add one for each current toll that has none."""
        self._database.execute(
            """UPDATE updates SET withdrawn = iif(EXISTS (
                   SELECT 1 FROM json_each(counts) c JOIN struck_counts s ON s.story = updates.story
                   AND (s.subject, s.value) = (json_extract(c.value, '$[0]'), json_extract(c.value, '$[1]'))
               ), ?, ?) WHERE story = ? AND withdrawn != ? AND counts != '[]'""",
            *(Visibility.STRUCK, Visibility.VISIBLE, story_id, Visibility.WITHDRAWN),
        )
        sql = "SELECT counts FROM updates WHERE story = ? AND withdrawn != ?"
        rows = self._database.execute(sql, story_id, Visibility.WITHDRAWN)
        emitted = {(subject, value) for row in rows for subject, value in json.loads(row["counts"])}
        for toll in tolls:
            count = (toll["subject"], toll["value"])
            if count not in emitted and (sources := toll["history"][-1]["sources"]):
                self._add_toll_update(story_id, sources[0]["article"]["id"], sources[0]["start"], count)

    def _add_toll_update(self, story_id: int, article_id: int, start: int, count: CountKey) -> None:
        [row] = self._database.execute("SELECT text, title, time FROM articles WHERE id = ?", article_id)
        for sentence in parse_article(row["text"], row["title"], row["time"]).sentences:
            if sentence.start == start:
                self._insert_update(story_id, article_id, sentence, "figure", [count], None)

    def _insert_update(
        self,
        story_id: int,
        article_id: int,
        sentence: ArticleSentence,
        reason: Reason,
        counts: Sequence[CountKey],
        rewrite: str | None,
    ) -> int | None:
        rows = self._database.execute(
            f"""INSERT INTO updates
                    (story, fingerprint, told, article, start, end, text, lang, reason, original, counts)
                VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
                ON CONFLICT DO UPDATE
                SET (article, start, end, text, lang, reason, original, counts, withdrawn)
                    = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, 0) WHERE withdrawn = {Visibility.WITHDRAWN}
                RETURNING id""",
            *(story_id, sentence.fingerprint, time.time(), article_id, sentence.start, sentence.end),
            *(rewrite or sentence.text, sentence.lang, reason, rewrite and sentence.text, json.dumps(counts)),
        )
        return rows[0]["id"] if rows else None


def _build_update(row: sqlite3.Row) -> StoryUpdate:
    names = ("id", "text", "lang", "reason", "original", "start", "end", "contradicted_by")
    converted = {
        "is_rewrite": row["original"] is not None,
        "told": format_timestamp(row["told"]),
        "article": build_entry(row),
    }
    return cast(StoryUpdate, {name: row[name] for name in names} | converted)
