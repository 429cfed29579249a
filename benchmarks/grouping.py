"""B-cubed F1 of grouping by event, on sets of ten events with one to six articles each.

python -m benchmarks.grouping DATA [--split val] [--model fast]
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from time import perf_counter

import click

from app.analysis import SentenceAnalyzer
from app.digest.grouping import group_articles
from app.digest.schemas import EventsRequest
from app.evaluation.tables import format_table
from app.text.article import Article
from models.common.io import read_lines
from runner.inline_engine import InlineEngine

_EVENTS_PER_SET = 10
_MAX_EVENT_ARTICLES = 6
_MULTINEWS_EVENTS = 120
_CZECH_ARTICLES = 40

type Event = list[list[Article]]
"""Each report of the event, in all the languages that it has."""
type ArticleSet = list[tuple[int, Article]]
"""Each article with the index of its event."""


def read_events(
    data_directory: Path, name: str, langs: Sequence[str], limit: int | None = None
) -> list[Event]:
    """Read the events of a set. MultiLing has one record for each language, with parallel articles."""
    versions = defaultdict(list)
    for _, line in islice(read_lines(data_directory / "summaries" / f"{name}.jsonl.xz"), limit):
        record = json.loads(line)
        articles = [Article(**fields) for fields in record["articles"] if not fields.get("noise")]
        if articles and record["lang"] in langs:
            key = record["id"].replace(record["lang"], "") if name.startswith("multiling") else record["id"]
            versions[key].append(articles)
    return [list(map(list, zip(*event, strict=True))) for event in versions.values()]


def sample_article_sets(
    large_events: list[Event], small_events: list[Event], count: int
) -> Iterator[ArticleSet]:
    """Yield `count` article sets, each of all `large_events` and enough `small_events` to make ten."""
    rng = random.Random(0)
    for _ in range(count):
        events = large_events + rng.sample(small_events, _EVENTS_PER_SET - len(large_events))
        article_set = [
            (index, rng.choice(translations))
            for index, event in enumerate(events)
            for translations in rng.sample(event, min(len(event), rng.randint(1, _MAX_EVENT_ARTICLES)))
        ]
        yield rng.sample(article_set, len(article_set))


def build_article_sets(data_directory: Path, split: str, count: int) -> dict[str, list[ArticleSet]]:
    multiling = f"multiling.{'train' if split == 'val' else 'test'}"
    english = read_events(data_directory, f"multinews.{split}", ["en"], _MULTINEWS_EVENTS)
    czech = read_events(data_directory, f"czech_perex.{split}", ["cs"], _CZECH_ARTICLES)
    sources = {
        "English: Multi-News": ([], english),
        "English: MultiLing and Multi-News": (read_events(data_directory, multiling, ["en"]), english),
        "Czech: MultiLing and single articles": (read_events(data_directory, multiling, ["cs"]), czech),
        "Czech and English: all three": (
            read_events(data_directory, multiling, ["cs", "en"]),
            english[:_CZECH_ARTICLES] + czech,
        ),
    }
    return {name: list(sample_article_sets(*events, count)) for name, events in sources.items()}


def compute_b_cubed(clusters: Sequence[Sequence[int]], labels: Sequence[int]) -> tuple[float, float, float]:
    """Return the B-cubed precision, recall and F1 (Bagga and Baldwin, 1998) of `clusters`."""
    counts = [
        (sum(labels[other] == labels[index] for other in cluster), len(cluster), labels.count(labels[index]))
        for cluster in clusters
        for index in cluster
    ]
    precision = fmean(matches / size for matches, size, _ in counts)
    recall = fmean(matches / size for matches, _, size in counts)
    return precision, recall, 2 * precision * recall / (precision + recall)


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--split", type=click.Choice(["val", "test"]), default="test", show_default=True)
@click.option("--model", help="The summary model, which decides whether the encoder is used.")
@click.option("--sets", "set_count", default=40, show_default=True)
@click.option("--timing", is_flag=True, help="Also time sets of 125 to 1,000 articles.")
def main(data_directory: Path, split: str, model: str | None, set_count: int, timing: bool) -> None:
    engine = InlineEngine()
    analyzer = SentenceAnalyzer(engine)

    def score_article_set(article_set: ArticleSet) -> tuple[float, float, float]:
        request = EventsRequest(articles=tuple(article for _, article in article_set), model=model)
        clusters = [event["articles"] for event in group_articles(analyzer, request)]
        return compute_b_cubed(clusters, [label for label, _ in article_set])

    rows = (
        [
            name,
            *(f"{fmean(column):.3f}" for column in zip(*map(score_article_set, article_sets), strict=True)),
        ]
        for name, article_sets in build_article_sets(data_directory, split, set_count).items()
    )
    click.echo(format_table(["articles", "precision", "recall", "F1"], rows))
    if timing:
        articles = [event[0][0] for event in read_events(data_directory, f"cnndm.{split}", ["en"], 1000)]
        for size in (125, 250, 500, 1000):
            start_time = perf_counter()
            group_articles(
                SentenceAnalyzer(engine), EventsRequest(articles=tuple(articles[:size]), model=model)
            )
            click.echo(f"{size} articles: {1000 * (perf_counter() - start_time) / size:.1f} ms each")


if __name__ == "__main__":
    main()
