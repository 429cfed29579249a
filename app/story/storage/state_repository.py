"""Reads and writes the tracker's state, so that a restart neither repeats nor recomputes anything."""

import sqlite3
from collections.abc import Iterator

import numpy as np
import safetensors.numpy

from app import limits
from app.story.storage.database import Database
from app.story.tracking.datatypes import SelectorState, UpdateRecord
from app.story.tracking.parsed_article import ArticleSentence
from app.story.tracking.topic_features import MAX_PROFILES
from app.story.tracking.topic_profile import TopicProfile
from app.story.tracking.tracker import MAX_FINGERPRINTS
from app.story.tracking.update_selector import MAX_UPDATES


class StateRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get_header(self, story_id: int) -> sqlite3.Row | None:
        """Return the `version` and the story's `time` of the stored state, if there is one."""
        rows = self._database.execute("SELECT version, time FROM tracker_states WHERE story = ?", story_id)
        return rows[0] if rows else None

    def load_selector_state(self, story_id: int) -> SelectorState:
        rows = self._database.execute("SELECT state FROM tracker_states WHERE story = ?", story_id)
        return safetensors.numpy.load(rows[0]["state"]) if rows else {}

    def save_selector_state(
        self, story_id: int, version: str, timestamp: float, state: SelectorState
    ) -> None:
        sql = "INSERT OR REPLACE INTO tracker_states VALUES (?, ?, ?, ?)"
        self._database.execute(sql, story_id, version, timestamp, safetensors.numpy.save(dict(state)))

    def delete_state(self, story_id: int) -> None:
        execute = self._database.execute
        execute("DELETE FROM tracker_states WHERE story = ?", story_id)
        execute("DELETE FROM article_profiles WHERE story = ?", story_id)
        execute(
            "DELETE FROM update_records WHERE update_id IN (SELECT id FROM updates WHERE story = ?)", story_id
        )

    def load_profiles(self, story_id: int) -> list[TopicProfile]:
        sql = "SELECT vector, term_keys FROM article_profiles WHERE story = ? ORDER BY id DESC LIMIT ?"
        rows = self._database.execute(sql, story_id, MAX_PROFILES)
        return [TopicProfile.deserialize_fields(*row) for row in reversed(rows)]

    def save_profile(self, story_id: int, article_id: int, fingerprint: bytes, profile: TopicProfile) -> None:
        sql = "INSERT OR REPLACE INTO article_profiles VALUES (NULL, ?, ?, ?, ?, ?)"
        self._database.execute(sql, article_id, story_id, fingerprint, *profile.serialize_fields())

    def load_fingerprints(self, story_id: int) -> tuple[list[bytes], list[bytes]]:
        """Return the fingerprints of the latest visible updates and article bodies, oldest first."""

        def load_column(table_and_condition: str) -> list[bytes]:
            sql = f"SELECT fingerprint FROM {table_and_condition} story = ? ORDER BY id DESC LIMIT ?"
            return [row[0] for row in reversed(self._database.execute(sql, story_id, MAX_FINGERPRINTS))]

        return load_column("updates WHERE withdrawn = 0 AND"), load_column("article_profiles WHERE")

    def load_records(self, story_id: int) -> dict[int, UpdateRecord | ArticleSentence]:
        """Return the latest visible updates by id, oldest first: each one's record, or else its sentence."""
        sql = """SELECT u.id, u.fingerprint, coalesce(original, u.text) AS text, lang,
                     a.time AS article_time, r.time, terms, vector
                 FROM updates u JOIN articles a ON a.id = article
                 LEFT JOIN update_records r ON update_id = u.id
                 WHERE u.story = ? AND withdrawn = 0 ORDER BY u.id DESC LIMIT ?"""
        return {
            row["id"]: _build_record(row)
            for row in reversed(self._database.execute(sql, story_id, MAX_UPDATES))
        }

    def save_record(self, update_id: int, record: UpdateRecord) -> None:
        terms, vector = np.array(record.terms, "<u4").tobytes(), record.vector.astype("<f4").tobytes()
        sql = "INSERT OR REPLACE INTO update_records VALUES (?, ?, ?, ?)"
        self._database.execute(sql, update_id, record.timestamp, terms, vector)

    def iterate_accepted_articles(self, story_id: int) -> Iterator[sqlite3.Row]:
        """Yield the latest MAX_RESTORED_ARTICLES accepted articles, in the order of processing."""
        sql = "SELECT id FROM articles WHERE story = ? AND state = 'read' ORDER BY turn DESC LIMIT ?"
        for [article_id] in reversed(self._database.execute(sql, story_id, limits.MAX_RESTORED_ARTICLES)):
            yield from self._database.execute("SELECT * FROM articles WHERE id = ?", article_id)


def _build_record(row: sqlite3.Row) -> UpdateRecord | ArticleSentence:
    sentence = ArticleSentence(row["text"], row["lang"], 0, row["article_time"])
    if row["vector"] is None:
        return sentence
    terms, vector = np.frombuffer(row["terms"], "<u4").tolist(), np.frombuffer(row["vector"], "<f4")
    return UpdateRecord(row["fingerprint"], sentence, row["time"], terms, vector)
