"""Precision and recall of the tolls, against people's coding: `python -m benchmarks.casualties DATA [SPLIT]`.

Each report is the one article of a story. A toll is right if it equals the coded count. SPLIT is `test` or
`val`.
"""

import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from pydantic import BaseModel

from app.analysis import SentenceAnalyzer
from app.story.service import StoryService
from app.text.article import Article
from models.common.io import read_records
from runner.inline_engine import InlineEngine

_SETS = ("rand", "satp")
_SUBJECTS = ("dead", "injured")
_SPLIT_REMAINDERS = {"test": (0, 1), "val": (2,)}
_QUERY = "attack"
_MIN_DETAIL = 1


class CodedReport(BaseModel):
    id: str
    text: str
    dead: int | None
    injured: int | None


def read_reports(data_directory: Path, name: str, split: str) -> Iterator[CodedReport]:
    reports = read_records(str(data_directory / "casualties" / f"{name}.jsonl.xz"), CodedReport)
    return (report for report in reports if zlib.crc32(report.id.encode()) % 10 in _SPLIT_REMAINDERS[split])


def extract_tolls(text: str, service: StoryService) -> dict[str, float]:
    """Return the tolls of a new story whose only article is `text`, which bypasses the topic filter."""
    story_id = service.create_story(_QUERY, "perex", _MIN_DETAIL)["id"]
    service.add_articles(story_id, [Article(text=text)], include=True)
    service.run_pending_jobs()
    tolls = {toll["subject"]: toll["value"] for toll in service.list_tolls(story_id)}
    service.delete_story(story_id)
    return tolls


def count_results(reports: Iterator[CodedReport], service: StoryService) -> Counter[str]:
    counts = Counter[str]()
    for report in reports:
        tolls = extract_tolls(report.text, service)
        counts["reports"] += 1
        for subject in _SUBJECTS:
            expected, actual = getattr(report, subject), tolls.get(subject)
            counts["coded"] += bool(expected)
            counts["extracted"] += bool(actual)
            counts["correct"] += bool(actual) and actual == expected
    return counts


def main(data_directory: Path, split: str = "test") -> None:
    click.echo("| Set | Reports | Precision | Recall |\n|---|--:|--:|--:|")
    engine, totals = InlineEngine(), Counter[str]()
    with TemporaryDirectory() as directory:
        service = StoryService(Path(directory) / "stories.sqlite", engine, SentenceAnalyzer(engine))
        for name in _SETS:
            totals += (counts := count_results(read_reports(data_directory, name, split), service))
            print_row(name, counts)
        service.database.close()
    print_row("both", totals)


def print_row(name: str, counts: Counter[str]) -> None:
    precision, recall = counts["correct"] / counts["extracted"], counts["correct"] / counts["coded"]
    click.echo(f"| {name} | {counts['reports']} | {precision:.3f} | {recall:.3f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
