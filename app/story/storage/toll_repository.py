"""Reads and writes a story's casualty reports, and the counts that the user struck out or entered."""

import json
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import asdict

from app.casualties.reports import TollReport
from app.casualties.tracker import TollStep as ResolvedStep
from app.story.storage.article_repository import ENTRY_COLUMNS, build_entry
from app.story.storage.database import Database
from app.story.storage.schemas import StoryToll, StruckCount, TollSource, TollStep
from app.story.storage.story_repository import require_story
from app.story.tracking.parsed_article import ParsedArticle
from app.story.tracking.tolls import LedgerEntry, TollLedger
from app.text.dates import format_timestamp

_MAX_QUOTED_CHARACTERS = 1_000
_TIE_BREAK_SECONDS = 0.001


class TollRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load_ledger(self, story_id: int) -> TollLedger:
        sql = """SELECT time, article, fields FROM articles a JOIN reports ON a.id = article
                 WHERE story = ? ORDER BY turn"""
        entries = [
            LedgerEntry(timestamp, article_id, TollReport(**json.loads(fields)))
            for timestamp, article_id, fields in self._database.execute(sql, story_id)
        ]
        for row in self._list_entered_counts(story_id):
            report = TollReport(
                row["subject"], "correction", row["value"], "exact", 0, 0, 0, is_prominent=True
            )
            entries.append(LedgerEntry(row["time"], None, report))
        return TollLedger(entries, {(each["subject"], each["value"]) for each in self.list_struck(story_id)})

    def list_tolls(self, story_id: int) -> list[StoryToll]:
        with self._database.transaction(read_only=True):
            require_story(self._database, story_id)
            histories = self.load_ledger(story_id).get_histories()
            sql = f"""SELECT r.*, json_extract(fields, '$.subject') AS subject, {ENTRY_COLUMNS}
                      FROM articles a JOIN reports r ON a.id = article WHERE story = ? ORDER BY start"""
            rows = self._database.execute(sql, story_id)
            entered = {(r["subject"], r["value"]): r["entered"] for r in self._list_entered_counts(story_id)}
        # Format 1 stored several reports of one subject for an article.
        by_subject = {(row["article"], row["subject"]): row for row in reversed(rows)}
        by_value = {(r["article"], r["subject"], json.loads(r["fields"])["value"]): r for r in reversed(rows)}

        def build_step(subject: str, step: ResolvedStep[int | None]) -> TollStep:
            source_rows = [
                by_value.get((article_id, subject, step.value)) or by_subject[article_id, subject]
                for article_id in step.sources
                if article_id is not None
            ]
            return TollStep(
                value=step.value,
                qualifier=step.qualifier,
                text=source_rows[0]["text"] if source_rows else "",
                sources=[
                    TollSource(article=build_entry(r), start=r["start"], end=r["end"]) for r in source_rows
                ],
                entered=format_timestamp(entered[subject, step.value]) if step.sources[0] is None else None,
            )

        return [
            StoryToll(subject=subject, value=steps[-1].value, history=[build_step(subject, s) for s in steps])
            for subject, steps in histories.items()
        ]

    def replace_reports(self, article_id: int, article: ParsedArticle, reports: Iterable[TollReport]) -> None:
        self.delete_reports(article_id)
        for report in reports:
            sentence = article.sentences[report.sentence_index]
            self._database.execute(
                "INSERT INTO reports (article, start, end, text, fields) VALUES (?, ?, ?, ?, ?)",
                *(article_id, sentence.start, sentence.end, sentence.text[:_MAX_QUOTED_CHARACTERS]),
                json.dumps(asdict(report)),
            )

    def delete_reports(self, article_id: int) -> None:
        self._database.execute("DELETE FROM reports WHERE article = ?", article_id)

    def delete_story_reports(self, story_id: int) -> None:
        sql = "DELETE FROM reports WHERE article IN (SELECT id FROM articles WHERE story = ?)"
        self._database.execute(sql, story_id)

    def list_struck(self, story_id: int) -> list[StruckCount]:
        rows = self._database.execute("SELECT subject, value FROM struck_counts WHERE story = ?", story_id)
        return [StruckCount(subject=row["subject"], value=row["value"]) for row in rows]

    def set_struck(self, story_id: int, subject: str, value: float, *, struck: bool) -> None:
        insert = "INSERT OR IGNORE INTO struck_counts (story, subject, value) VALUES (?, ?, ?)"
        delete = "DELETE FROM struck_counts WHERE (story, subject, value) = (?, ?, ?)"
        self._database.execute(insert if struck else delete, story_id, subject, value)

    def enter_count(self, story_id: int, subject: str, value: float) -> None:
        """Make `value` the toll of `subject`, after everything that the story has so far."""
        self.set_struck(story_id, subject, value, struck=False)
        self._database.execute(
            f"""INSERT OR REPLACE INTO entered_counts
                SELECT ?1, ?2, ?3, coalesce(max(time), ?4) + {_TIE_BREAK_SECONDS}, ?4
                FROM (SELECT time FROM articles WHERE story = ?1 AND state IN ('read', 'waiting')
                      UNION ALL SELECT time FROM entered_counts WHERE story = ?1)""",
            *(story_id, subject, value, time.time()),
        )

    def delete_entered_count(self, story_id: int, subject: str, value: float) -> None:
        sql = "DELETE FROM entered_counts WHERE (story, subject, value) = (?, ?, ?)"
        self._database.execute(sql, story_id, subject, value)

    def _list_entered_counts(self, story_id: int) -> list[sqlite3.Row]:
        return self._database.execute("SELECT * FROM entered_counts WHERE story = ?", story_id)
