"""Measures a poll of one feed that many stories share: `python -m benchmarks.story_polling [STORIES]...`."""

import json
import lzma
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from app import limits
from app.evaluation.tables import format_table
from benchmarks.following import INCIDENTS, generate_articles
from tests.support.story_service import FeedServer, StoryHarness, build_rss

_FEED_ENTRIES = 20
_NEW_ENTRY_COUNTS = (0, 1, 10)


def measure_polls(story_count: int, directory: Path) -> list[float]:
    """Return the processor seconds of a poll, up to its stored updates, for each of _NEW_ENTRY_COUNTS."""
    with lzma.open(INCIDENTS) as lines:
        queries = [incident["articles"][0]["title"] for incident in map(json.loads, lines)]
    articles = generate_articles()
    entries = [{"text": next(articles).text} for _ in range(_FEED_ENTRIES)]
    harness = StoryHarness(directory / f"{story_count}.sqlite")
    harness.delete_story(1)
    with FeedServer({"/feed": build_rss(entries)}) as server:
        for index in range(story_count):
            story = harness.create_story(queries[index % len(queries)], "perex", 3)
            harness.add_feed(story["id"], f"{server.url}/feed", trusted=True)
        harness.run_pending_jobs()
        seconds = []
        for entry_count in _NEW_ENTRY_COUNTS:
            entries += [{"text": next(articles).text} for _ in range(entry_count)]
            server.pages["/feed"] = build_rss(entries[-_FEED_ENTRIES:])
            start = time.process_time()
            harness.advance_clock(limits.POLL_SECONDS)
            seconds.append(time.process_time() - start)
    harness.database.close()
    return seconds


@click.command(help=__doc__)
@click.argument("story_counts", metavar="[STORIES]...", nargs=-1, type=click.IntRange(1, limits.MAX_STORIES))
def main(story_counts: tuple[int, ...]) -> None:
    with TemporaryDirectory() as directory:
        rows = [
            [str(count), *(f"{seconds:.3f} s" for seconds in measure_polls(count, Path(directory)))]
            for count in story_counts or (20, 21, limits.MAX_STORIES)
        ]
    click.echo(format_table(["stories", *(f"{count} new entries" for count in _NEW_ENTRY_COUNTS)], rows))


if __name__ == "__main__":
    main()
