"""Kills the story service in each of its transactions in turn, restarts it, and prints each resulting
story.

It runs in its own process, which has no threads and can therefore fork. Arguments: a directory and a feed
URL.
"""

import json
import os
import signal
import sqlite3
import sys
from itertools import count
from pathlib import Path

from tests.support.story_service import ARTICLES, StoryHarness

_WRITES = ("INSERT", "UPDATE", "DELETE", "CREATE")


def run_scenario(path, feed_url):
    harness = StoryHarness(path)
    harness.process_articles(ARTICLES[0])
    harness.follow_feed(feed_url)
    harness.poll_feeds()
    harness.database.close()
    return harness


def kill_before_commit(commit_number):
    connect, commits, has_written = sqlite3.connect, count(1), False

    def trace_statement(statement):
        nonlocal has_written
        statement = statement.strip().rstrip(";")
        if statement == "COMMIT" and has_written and next(commits) == commit_number:
            os.kill(os.getpid(), signal.SIGKILL)
        has_written = statement != "BEGIN" and (has_written or statement.startswith(_WRITES))

    def connect_with_trace(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(trace_statement)
        # With a one-page cache, uncommitted changes reach the database file.
        connection.execute("PRAGMA cache_size = 1")
        return connection

    sqlite3.connect = connect_with_trace


def print_story(harness, before):
    story = {
        "told": harness.update_texts,
        "dead": harness.toll_history,
        "articles": harness.story["articles"],
        "before": before,
    }
    sys.stdout.write(json.dumps(story) + "\n")
    harness.database.close()


def main(directory, feed_url):
    print_story(run_scenario(directory / "unbroken", feed_url), [])
    for commit_number in count(1):
        path = directory / str(commit_number)
        if not (child := os.fork()):
            kill_before_commit(commit_number)
            run_scenario(path, feed_url)
            os._exit(0)
        if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
            return
        restarted = StoryHarness(path)
        before = restarted.update_texts
        restarted.database.close()
        print_story(run_scenario(path, feed_url), before)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
