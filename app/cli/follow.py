"""`perex follow`: updates from a stream of articles, as they are decided."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

import click

from app.analysis import SentenceAnalyzer
from app.cli.options import start_cli_engine
from app.export.blocks import sanitize_text
from app.ingest.record_files import read_article_records
from app.ingest.records import list_article_records, parse_record
from app.story.tracking.datatypes import Method, Update
from app.story.tracking.parsed_article import (
    cache_analyses,
    parse_article,
    parse_article_date,
    resolve_timestamp,
)
from app.story.tracking.screening import ScreenedArticle, screen_article
from app.story.tracking.topic_filter import Origin, TopicFilter
from app.story.tracking.tracker import StoryTracker, create_selector, validate_query
from app.story.tracking.trec_run import run_relevance_model, run_selector
from app.story.tracking.update_selector import DEFAULT_DETAIL, DETAIL_LEVELS
from app.text.article import Article
from app.text.dates import ParsedDate
from models.common.errors import InputError
from models.core.catalog import find_config
from models.datasets.trec.corpus import find_year_directories, read_topics


@click.command()
@click.argument("stream", required=False)
@click.option("--query", metavar="TEXT", help="A few words that name the event.")
@click.option(
    "--detail",
    type=click.IntRange(min(DETAIL_LEVELS), max(DETAIL_LEVELS)),
    default=DEFAULT_DETAIL,
    show_default=True,
    help="How much to hear.",
)
@click.option("--method", type=click.Choice(["perex", "thesis"]), default="perex", show_default=True)
@click.option("--format", "form", type=click.Choice(["text", "jsonl"]), default="text", show_default=True)
@click.option("--trec", type=Path, metavar="FOLDER", help="Print a run file for these TREC topics instead.")
def follow(
    stream: str | None, query: str | None, detail: int, method: Method, form: str, trec: Path | None
) -> None:
    """Report what is new in a developing story.

    STREAM has one JSON article a line: text, and optionally title, source, published and url.
    "-" or no STREAM reads standard input.
    """
    if trec and (stream or query):
        raise click.UsageError(
            "--trec takes its queries and sentences from its directory. Pass no STREAM or --query."
        )
    if not trec and query is None:
        raise click.UsageError("Specify the event with --query.")
    if trec:
        _print_run(trec, method, detail)
        return
    query = validate_query(query or "")
    with start_cli_engine() as engine, ThreadPoolExecutor(1) as executor:
        analyzer = SentenceAnalyzer(engine)
        analyze = cache_analyses(analyzer.analyze)
        tracker = StoryTracker(create_selector(method, query, engine, analyze), analyze)
        format_update = _format_json if form == "jsonl" else _format_text

        def print_updates(index: int, article: Article, screened: ScreenedArticle) -> None:
            for update in tracker.process_article(screened, index, detail).updates:
                click.echo(format_update(update, article, index))

        # The tracker decides on one article while the Runner encodes the next one.
        pending = executor.submit(lambda: None)
        try:
            for accepted in _screen_stream(stream or "-", query, analyzer):
                pending.result()
                pending = executor.submit(print_updates, *accepted)
        finally:
            pending.result()


def _screen_stream(
    stream: str, query: str, analyzer: SentenceAnalyzer
) -> Iterator[tuple[int, Article, ScreenedArticle]]:
    """Yield each on-topic article of `stream` with its index."""
    analyze = cache_analyses(analyzer.analyze)
    topic, latest_timestamp = TopicFilter(query, analyze), 0.0
    for index, article, published in _read_articles(stream):
        parsed = parse_article(article.text, article.title, _resolve_stream_time(published, latest_timestamp))
        if topic.admit_article(parsed, Origin.USER):
            latest_timestamp = max(latest_timestamp, parsed.timestamp)
            yield index, article, screen_article(parsed, analyze)


def _resolve_stream_time(published: ParsedDate | None, latest: float) -> float:
    """An undated article is as new as the latest one, whose time is `latest`."""
    if published is None:
        return latest
    return resolve_timestamp(
        published, time.time(), lambda start, end: latest if start <= latest < end else None
    )


def _print_run(directory: Path, method: Method, detail: int) -> None:
    with start_cli_engine() if method == "thesis" else nullcontext() as engine:
        for topic in chain.from_iterable(map(read_topics, find_year_directories(directory))):
            if engine:
                selector = create_selector(method, topic.query, engine, SentenceAnalyzer(engine).analyze)
                run = run_selector(topic, selector)
            else:
                run = run_relevance_model(topic, find_config("relevance"), detail)
            for sentence, score in run:
                position = f"{sentence.document} {sentence.number} {sentence.time}"
                click.echo(f"{topic.id} perex {method} {position} {score:.4f}")


def _read_articles(stream: str) -> Iterator[tuple[int, Article, ParsedDate | None]]:
    """Yield each article with its index. Report and skip an invalid line: a pipe cannot be re-read."""
    index = failure_count = 0
    for line in read_article_records(stream):
        try:
            articles = [parse_record(record) for record in list_article_records(line.parse())]
            dates = [parse_article_date(article) for article in articles]
        except InputError as error:
            click.echo(f"Line {line.number}: {error}", err=True)
            failure_count += 1
            index += 1
            continue
        for article, published in zip(articles, dates, strict=True):
            for warning in article.warnings:
                click.echo(sanitize_text(f"Line {line.number}: {warning.message}"), err=True)
            yield index, article, published
            index += 1
    if failure_count:
        raise InputError(
            "invalid_lines",
            f"Lines that could not be read: {failure_count}. The others were followed.",
            line_count=failure_count,
        )


def _format_json(update: Update, article: Article, index: int) -> str:
    record = {"text": update.text, "reason": update.reason, "is_rewrite": update.is_rewrite}
    position = {"article": index, "start": update.sentence.start, "end": update.sentence.end}
    fields = article.model_dump(include={"title", "source", "published", "url"})
    return json.dumps(record | position | fields, ensure_ascii=False)


def _format_text(update: Update, article: Article, index: int) -> str:
    origin = ", ".join(filter(None, (article.published, article.source)))
    text = f"{update.text} [rewritten from: {update.sentence.text}]" if update.is_rewrite else update.text
    return sanitize_text(f"[{origin}] {text}" if origin else text)
