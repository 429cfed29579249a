"""Measures the tracker's throughput, and whether time or memory grows with the stream.

Run as `python -m benchmarks.following [SENTENCES]`.
"""

import json
import lzma
import random
import re
import string
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import click
import psutil

from app.analysis import SentenceAnalyzer
from app.evaluation.tables import format_table
from app.story.tracking.parsed_article import cache_analyses, parse_article
from app.story.tracking.screening import screen_article
from app.story.tracking.topic_filter import Origin, TopicFilter
from app.story.tracking.tracker import StoryTracker, create_selector
from app.text.article import Article
from runner.inline_engine import InlineEngine

INCIDENTS = Path(__file__).parents[1] / "tests" / "quality" / "multiling.jsonl.xz"
MAX_SLOWDOWN, MAX_MEMORY_GROWTH = 1.25, 1.1

_START = 1_700_000_000
_INTERVAL_SECONDS = 900
_PERTURBED_FRACTION = 0.1


def generate_articles() -> Iterator[Article]:
    """Czech and English news, with new numbers and some made-up words, so that the vocabulary never ends."""
    with lzma.open(INCIDENTS) as lines:
        texts = [article["text"] for incident in map(json.loads, lines) for article in incident["articles"]]
    rng = random.Random(0)

    def perturb_word(word: re.Match[str]) -> str:
        if word[0].isdigit():
            return str(rng.randrange(2, 2000))
        if rng.random() < _PERTURBED_FRACTION:
            return word[0][:2] + "".join(rng.choices(string.ascii_lowercase, k=5))
        return word[0]

    while True:
        for text in rng.sample(texts, len(texts)):
            yield Article(text=re.sub(r"\d+|\w{5,}", perturb_word, text))


@click.command()
@click.argument("sentences", type=click.IntRange(1), default=10_000)
def main(sentences: int) -> None:
    query = "London bombings"
    engine = InlineEngine()  # The encoder runs in this process, so that its time and memory count.
    analyze = cache_analyses(SentenceAnalyzer(engine).analyze)
    topic, tracker = (
        TopicFilter(query, analyze),
        StoryTracker(create_selector("perex", query, engine, analyze), analyze),
    )
    articles, times = generate_articles(), count(_START, _INTERVAL_SECONDS)

    def measure_throughput(min_sentences: int) -> tuple[float, float]:
        """Sentences a second of processor time, from raw text to updates, and the megabytes in use."""
        sentence_count, seconds = 0, 0.0
        while sentence_count < min_sentences:
            article, before = next(articles), time.process_time()
            timestamp = next(times)
            parsed_article = parse_article(article.text, None, timestamp)
            topic.admit_article(parsed_article, Origin.INSISTED)
            tracker.process_article(screen_article(parsed_article, analyze), timestamp)
            seconds += time.process_time() - before
            sentence_count += len(parsed_article.sentences)
        return sentence_count / seconds, psutil.Process().memory_info().rss / 1e6

    measure_throughput(200)  # Loads the word lists and the language detector.
    measurements = [measure_throughput(sentences) for _ in range(10)]
    rows = (
        [f"{n * sentences:,}", f"{speed:.0f}", f"{size:.0f}"]
        for n, (speed, size) in enumerate(measurements, 1)
    )
    click.echo(format_table(["sentences", "a second", "MB"], rows))
    (first_speed, first_size), (last_speed, last_size) = measurements[0], measurements[-1]
    if first_speed > MAX_SLOWDOWN * last_speed or last_size > MAX_MEMORY_GROWTH * first_size:
        raise click.ClickException("Time or memory grew with the stream.")


if __name__ == "__main__":
    main()
