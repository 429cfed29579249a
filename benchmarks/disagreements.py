"""Precision and recall of "Where they disagree", and the comparison's speed.

Run as `python -m benchmarks.disagreements DATA_DIRECTORY`. The model-labelled disagreements are in
disagreements.json: for each incident their subject, and the article and offset of each sentence with one of
the quantities. An incident that is not listed has none. docs/checking.md gives the method.
"""

import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from app.summary.analysis_source import AnalysisSource
from app.summary.comparison.comparator import ArticleComparator
from app.summary.response import Disagreement
from app.text.article import Article
from app.text.segmentation.pipeline import split_article
from benchmarks.support import create_analysis_sources
from models.common.io import read_records
from models.nlp.quantities import TOLLS

type Labels = dict[str, list[dict[str, Any]]]

_LABELS = Path(__file__).with_suffix(".json")


class Incident(BaseModel):
    id: str
    lang: str = "en"
    articles: list[Article]


def read_incidents(data_directory: Path, name: str) -> Iterator[Incident]:
    return read_records(str(data_directory / f"{name}.jsonl.xz"), Incident)


def read_development_set(data_directory: Path, labels: Labels) -> Iterator[Incident]:
    yield from read_incidents(data_directory, "summaries/multinews.test")
    yield from islice(read_incidents(data_directory, "summaries/multinews_full.train"), 50, None)
    yield from (
        incident
        for incident in read_incidents(data_directory, "summaries/multiling.test")
        if incident.lang in ("cs", "en")
    )
    for topic in read_incidents(data_directory, "timelines/timeline17"):
        days = defaultdict(list)
        for article in topic.articles:
            days[f"{topic.id}/{article.published}"].append(article)
        yield from (Incident(id=day, articles=articles) for day, articles in days.items() if day in labels)


def judge_incident(
    incident: Incident, labels: list[dict[str, Any]], analysis: AnalysisSource, counts: Counter[str]
) -> None:
    splits = [split_article(article.text, incident.lang) for article in incident.articles]
    sentences = [(number, sentence) for number, split in enumerate(splits) for sentence in split.sentences]

    def matches_label(disagreement: Disagreement, label: dict[str, Any]) -> bool:
        """Right if it sets two of the label's quantities against each other."""
        values = {
            claim["value"]
            for claim in disagreement["claims"]
            for article, offset in label["sentences"]
            if (entry := sentences[claim["sentence"]])[0] == article
            and entry[1].start <= offset < entry[1].end
        }
        return len(values) > 1 and label["subject"] == (
            disagreement["subject"] if disagreement["subject"] in TOLLS else "other"
        )

    shown = ArticleComparator(incident.articles, splits, analysis).compare([], analysis)["disagreements"]
    counts["incidents"] += 1
    for disagreement in shown:
        kind = "tolls" if disagreement["subject"] in TOLLS else "others"
        counts[f"{kind} shown"] += 1
        counts[f"{kind} right"] += any(matches_label(disagreement, label) for label in labels)
    for label in (label for label in labels if label["subject"] in TOLLS):
        counts["labelled"] += 1
        counts["found"] += any(matches_label(disagreement, label) for disagreement in shown)


def print_speed(articles: Sequence[Article]) -> None:
    analysis = create_analysis_sources()["encoder"]
    analysis(["Loads the model."])
    splits = [split_article(article.text, "en") for article in articles]
    sentences = sum(len(split.sentences) for split in splits)
    started = time.process_time()
    comparator = ArticleComparator(articles, splits, analysis)
    built = time.process_time()
    selected = range(0, sentences, sentences // 30)
    comparator.compare(selected[:20], analysis)
    compared = time.process_time()
    comparator.compare(selected[:25], analysis)
    build, first, redraw = (
        1000 * s for s in (built - started, compared - built, time.process_time() - compared)
    )
    click.echo(f"| {len(articles)} | {sentences} | {build:.0f} ms | {first:.0f} ms | {redraw:.1f} ms |")


def main(data_directory: Path) -> None:
    labels: dict[str, Labels] = json.loads(_LABELS.read_bytes())
    analysis = create_analysis_sources()["encoder"]
    sets = {
        "held-out": islice(read_incidents(data_directory, "summaries/multinews.train"), 3000),
        "development": read_development_set(data_directory, labels["development"]),
    }
    click.echo(
        "| Set | Incidents | Precision, tolls | Recall, tolls | Precision, others |\n|---|--:|--:|--:|--:|"
    )
    for name, incidents in sets.items():
        counts: Counter[str] = Counter()
        for incident in (incident for incident in incidents if len(incident.articles) > 1):
            judge_incident(incident, labels[name].get(incident.id, []), analysis, counts)
        pairs = (("tolls right", "tolls shown"), ("found", "labelled"), ("others right", "others shown"))
        ratios = (f"{counts[part]} of {counts[total]}" for part, total in pairs)
        click.echo(f"| {name} | {counts['incidents']} | {' | '.join(ratios)} |")
    click.echo("\n| Articles | Sentences | Build | First 20 sentences | 5 more |\n|--:|--:|--:|--:|--:|")
    haiti = next(
        topic for topic in read_incidents(data_directory, "timelines/timeline17") if topic.id == "haiti"
    )
    for count in (10, 50, 200):
        print_speed(haiti.articles[:count])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
