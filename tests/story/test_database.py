"""The database file: migrations, crashes, locks, a full disk, and erasure."""

import json
import os
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from app import limits
from app.story.storage.database import FORMAT_VERSION, StorageError
from app.text.article import Article
from models.common.errors import DiskFullError, NotFoundError
from tests.support.story_service import (
    ARTICLES,
    LEADS,
    OFF_TOPIC_ARTICLE,
    TOLL,
    FeedServer,
    StoryHarness,
    build_rss,
    restore_fixture,
)

FORMAT_VERSIONS = range(1, FORMAT_VERSION + 1)


def read_schema(path):
    with closing(sqlite3.connect(path)) as connection:
        return sorted(
            " ".join(sql.split()) for [sql] in connection.execute("SELECT sql FROM sqlite_schema") if sql
        )


@pytest.mark.parametrize("format_version", FORMAT_VERSIONS)
def test_fixture_of_each_format_opens_whole_and_continues(path, format_version):
    restore_fixture(path, format_version)
    harness = StoryHarness(path)
    assert [(s["query"], s["method"], s["unseen"], s["articles"]) for s in harness.list_stories()] == [
        ("Varnholm ferry rescue", "thesis", 1, 1),
        ("Varnholm ferry sinking", "perex", 1, 2),
    ]
    assert (harness.update_texts, harness.toll_history) == (LEADS[:2], TOLL[:2])
    assert [step["text"] for step in harness.list_tolls(1)[0]["history"]] == LEADS[:2]
    texts = [article["text"] for article in (*ARTICLES[:2], OFF_TOPIC_ARTICLE)]
    assert [harness.get_article(1, article_id)["text"] for article_id in (1, 2, 3)] == texts
    assert harness.story["struck"] == [{"subject": "injured", "value": 5}]
    assert b"urn:uuid:8648a64f-bd60-44e5-ab04-8e96b4c75308" in harness.export_atom_feed(1, "")
    [rewrite] = harness.list_updates(2)
    assert (rewrite["is_rewrite"], rewrite["original"]) == (True, LEADS[0])
    [feed] = harness.story["feeds"]
    assert (feed["title"], feed["state"]) == ("Harbour Post", "working")

    harness.remove_feed(1, feed["id"])
    assert [added["repeated"] for added in harness.process_articles(*ARTICLES)] == [True, True, False, False]
    assert [harness.update_texts.count(lead) for lead in LEADS] == [1, 1, 1, 1]
    assert harness.toll_history == TOLL


@pytest.mark.parametrize("format_version", FORMAT_VERSIONS)
def test_migrated_schema_equals_a_new_one(harness, path, tmp_path, format_version):
    """It fails when a released migration is edited, or a new format has no fixture."""
    restore_fixture(tmp_path / "old", format_version)
    StoryHarness(tmp_path / "old").database.close()
    assert read_schema(tmp_path / "old") == read_schema(path)


def test_format_1_feed_does_not_deliver_a_removed_article_again(path):
    restore_fixture(path, 1)
    with FeedServer({"/feed": build_rss(ARTICLES[1:3])}) as server:
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("UPDATE feeds SET url = ?, trusted = 1", [f"{server.url}/feed"])
            connection.execute("DELETE FROM articles WHERE id = 2")
        harness = StoryHarness(path)
        harness.poll_feeds()
    assert harness.toll_history == [12, 27]


@pytest.mark.parametrize(("last_article", "expected"), [(2, [12]), (1, [12, 19])])
def test_format_1_struck_count_keeps_its_effect(path, last_article, expected):
    restore_fixture(path, 1)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("INSERT INTO struck_counts VALUES (1, 'dead', 19, ?)", [last_article])
    harness = StoryHarness(path)
    assert (harness.toll_history, harness.update_texts) == (expected, LEADS[: len(expected)])


def test_newer_damaged_or_empty_file_is_reported_and_unchanged(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    codes = {
        path.read_bytes(): "stories_format_too_new",
        b"not a database" * 99: "stories_unreadable",
        b"": "stories_file_empty",
    }
    for content, code in codes.items():
        path.write_bytes(content)
        with pytest.raises(StorageError) as raised:
            StoryHarness(path)
        assert (raised.value.code, path.read_bytes()) == (code, content)


@pytest.mark.parametrize("lock", ["BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"])
def test_write_waits_for_a_backup(harness, path, lock):
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as backup:
        backup.execute(lock)
        threading.Timer(0.2, backup.rollback).start()
        harness.process_articles(ARTICLES[0])
    assert harness.toll_history == TOLL[:1]


def test_lock_past_the_timeout_is_reported_as_a_lock(harness, path, monkeypatch):
    monkeypatch.setattr(limits, "STORY_LOCK_SECONDS", 0.01)
    harness.database.close()
    with closing(sqlite3.connect(path, isolation_level=None)) as backup:
        backup.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StorageError) as raised:
            harness.list_stories()
    assert raised.value.code == "stories_locked"
    assert len(harness.list_stories()) == 1


def test_kill_in_any_transaction_loses_no_article_and_repeats_no_update(tmp_path):
    with FeedServer({"/feed": build_rss(ARTICLES[:3])}) as server:
        command = [sys.executable, "-m", "tests.story.crash_driver", tmp_path, f"{server.url}/feed"]
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        process = subprocess.run(command, env=env, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    expected, *recovered = map(json.loads, process.stdout.splitlines())
    assert (expected["articles"], expected["dead"]) == (3, TOLL[:3])
    assert len(recovered) > 12
    for story in recovered:
        assert story["told"][: len(story["before"])] == story["before"]
        assert story | {"before": []} == expected


def test_deletion_erases_the_text(harness, path):
    def read_stored_bytes():
        return b"".join(file.read_bytes() for file in path.parent.iterdir()).lower()

    harness.add_articles(harness.create_story("bank", "perex", 3)["id"], [Article(**OFF_TOPIC_ARTICLE)])
    long_article = ARTICLES[1] | {"text": ARTICLES[1]["text"] + " The coastguard is still at sea." * 400}
    with FeedServer({"/tip-off": build_rss(ARTICLES[2:])}) as server:
        harness.process_articles(ARTICLES[0])
        [second] = harness.process_articles(long_article)
        harness.follow_feed(f"{server.url}/tip-off")
    harness.reprocess_story(1)
    harness.run_pending_jobs()
    assert b"coastguard" in read_stored_bytes()
    harness.remove_article(1, second["id"])
    assert b"coast" not in read_stored_bytes()
    assert harness.toll_history == [12, 27, 34]
    harness.delete_story(1)
    assert not [word for word in (b"varnh", b"harbour", b"tip-off", b"lorri") if word in read_stored_bytes()]
    assert b"economists" in read_stored_bytes()
    assert harness.create_story("another", "perex", 3)["id"] == 3


def test_file_and_journal_are_private_even_if_a_backup_was_not(path):
    restore_fixture(path, 1)
    path.chmod(0o644)
    harness = StoryHarness(path)
    with harness.database.transaction():
        harness.create_story("another", "perex", 3)
        assert [stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()] == [0o600, 0o600]


def test_full_disk_is_reported_and_loses_nothing(harness):
    harness.process_articles(ARTICLES[0])
    harness.database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(DiskFullError):
        harness.process_articles(ARTICLES[1], {"text": "The ferry sank. " * 10_000})
    harness.process_articles(ARTICLES[1])
    assert (harness.story["articles"], harness.toll_history) == (2, TOLL[:2])


def test_story_cannot_reach_the_articles_of_another(harness):
    [added] = harness.process_articles(ARTICLES[0])
    other_id = harness.create_story("bank", "perex", 3)["id"]
    for operation in (harness.get_article, harness.remove_article):
        with pytest.raises(NotFoundError):
            operation(other_id, added["id"])
