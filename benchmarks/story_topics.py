"""Measures the topic filter, or fits it: `python -m benchmarks.story_topics DATA [--fit]`.

DATA holds summaries/ (MultiLing, CNN/DailyMail, czech_perex) and timelines/ (Timeline17). The made-up
streams are those of tests/story/cases. They and story_categories.jsonl are model-written. The filter is
fitted on `val`, whose rows are cross-validated by stream.
"""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import safetensors.numpy
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from app.analysis import SentenceAnalyzer
from app.evaluation.tables import format_table
from app.story.tracking.parsed_article import Analyze, cache_analyses
from app.story.tracking.topic_features import StoryTopic, TopicFeatures
from app.story.tracking.topic_filter import Origin, TopicFilter
from app.story.tracking.topic_model import MODEL_PATH, TopicModel, load_topic_model
from app.story.tracking.topic_profile import extract_evidence
from app.story.tracking.topic_terms import (
    FREQUENCIES_PATH,
    FREQUENCY_SCALE,
    MIN_FREQUENCY,
    extract_names,
    extract_term_keys,
    load_rarities,
)
from benchmarks.story_streams import (
    NEWS_SETS,
    Stream,
    read_real_streams,
    read_records,
    read_synthetic_streams,
)
from models.core.datatypes import Floats
from models.nlp.tokenization import WORD
from runner.inline_engine import InlineEngine

_CATEGORIES_PATH = Path(__file__).with_name("story_categories.jsonl")
_CATEGORY_SHRINKAGE, _CATEGORY_TEMPERATURE = 0.7, 3
_SAMPLE_WEIGHTS = {
    "made-up": 1,
    "tolls": 0.4,
    "MultiLing": 0.3,
    "MultiLing teasers": 0.3,
    "Timeline17": 0.4,
}
_CROSS_STREAM_WEIGHT = 0.15
_COUNTED_CHARACTERS = 4_000
_FOLDS = 5


class Example(NamedTuple):
    features: TopicFeatures
    is_on_topic: bool
    weight: float


def write_term_frequencies(directory: Path) -> None:
    tables: defaultdict[str, dict[str, dict[str, int]]] = defaultdict(dict)
    for lang, name in NEWS_SETS.items():
        counts = {"words": Counter[str](), "names": Counter[str]()}
        for record in read_records(directory / f"summaries/{name}.train.jsonl.xz", FREQUENCY_SCALE):
            text = record["articles"][0]["text"][:_COUNTED_CHARACTERS]
            counts["words"].update(extract_term_keys(" ".join(filter(str.islower, WORD.findall(text))), lang))
            sentences = chain.from_iterable(line.split(". ") for line in text.splitlines())
            names = chain.from_iterable(extract_names(sentence, lang) for sentence in sentences)
            counts["names"].update({key for each in names if each.is_certain for key in each.keys})
        for table, counter in counts.items():
            tables[table][lang] = {key: n for key, n in sorted(counter.items()) if n >= MIN_FREQUENCY}
    FREQUENCIES_PATH.write_text(json.dumps(tables, separators=(",", ":")) + "\n", "utf-8")
    load_rarities.cache_clear()


def fit_category_weights(analyze: Analyze) -> Floats:
    records = read_records(_CATEGORIES_PATH)
    vectors = [each.topic_vector for record in records for each in analyze(record["texts"])]
    categories = [record["category"] for record in records for _ in record["texts"]]
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=_CATEGORY_SHRINKAGE).fit(vectors, categories)
    weights = np.vstack([lda.coef_.T, lda.intercept_]) / _CATEGORY_TEMPERATURE
    return np.ascontiguousarray(weights - weights.mean(axis=1, keepdims=True), np.float32)


def generate_examples(
    stream: Stream, streams: Sequence[Stream], analyze: Analyze, model: TopicModel, rng: random.Random
) -> Iterator[Example]:
    """Follow the true history of `stream`. A made-up one also rejects the articles of the other `streams`."""
    topic, query_vector = StoryTopic(stream.query), analyze([stream.query])[0].topic_vector
    others = [a for s in streams if s is not stream and s.source == "made-up" for a, _ in s.articles]
    for index, (article, is_on_topic) in enumerate(stream.articles):
        labelled = [(article, is_on_topic, _SAMPLE_WEIGHTS[stream.source])]
        if stream.source == "made-up":
            labelled += [(other, False, _CROSS_STREAM_WEIGHT) for other in rng.sample(others, 2)]
        for each, label, weight in labelled if index else ():
            features = topic.compute_features(extract_evidence(each, analyze), query_vector, model)
            yield Example(features, label, weight)
        if is_on_topic:
            topic.add_profile(extract_evidence(article, analyze).profile)


def fit_feature_weights(examples_by_stream: Sequence[Sequence[Example]]) -> Floats:
    features, labels, sample_weights = map(np.array, zip(*chain(*examples_by_stream), strict=True))
    mean, std = features.mean(axis=0), features.std(axis=0)
    regression = LogisticRegression(max_iter=1_000).fit((features - mean) / std, labels, sample_weights)
    weights = regression.coef_[0] / std
    return np.append(weights, regression.intercept_[0] - weights @ mean).astype(np.float32)


def format_errors(streams: Sequence[tuple[Stream, TopicModel]], analyze: Analyze) -> str:
    totals: defaultdict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for stream, model in streams:
        for origin in (Origin.USER, Origin.FEED):
            topic = TopicFilter(stream.query, analyze, model=model)
            results = [
                (expected, bool(topic.admit_article(each, origin))) for each, expected in stream.articles
            ]
            counts = totals[stream.split, stream.source, origin.name.lower()]
            counts.update("on_topic" if expected else "off_topic" for expected, _ in results)
            counts.update(
                "lost" if expected else "accepted" for expected, actual in results if expected != actual
            )
            counts.update(streams=1, exact=all(expected == actual for expected, actual in results))
    ratios = (("lost", "on_topic"), ("accepted", "off_topic"), ("exact", "streams"))
    rows = ([*key, *(f"{c[part]}/{c[total]}" for part, total in ratios)] for key, c in sorted(totals.items()))
    return format_table(["split", "source", "origin", "on topic, lost", "off topic, accepted", "exact"], rows)


def assign_models(
    streams: Sequence[Stream], analyze: Analyze, *, fit: bool
) -> list[tuple[Stream, TopicModel]]:
    """Pair each of `streams` with a model that was fitted without it. With `fit`, replace the shipped one."""
    model = TopicModel(fit_category_weights(analyze), np.zeros(0, np.float32)) if fit else load_topic_model()
    fitted, rng = [stream for stream in streams if stream.split == "val"], random.Random(0)
    examples = [list(generate_examples(stream, fitted, analyze, model, rng)) for stream in fitted]
    if fit:
        model = model._replace(feature_weights=fit_feature_weights(examples))
        safetensors.numpy.save_file(model._asdict(), MODEL_PATH)
    pairs = [(stream, model) for stream in streams if stream.split != "val"]
    for fold in range(_FOLDS):
        weights = fit_feature_weights([each for index, each in enumerate(examples) if index % _FOLDS != fold])
        pairs += [(stream, model._replace(feature_weights=weights)) for stream in fitted[fold::_FOLDS]]
    return pairs


@click.command(help=__doc__)
@click.argument("directory", metavar="DATA", type=Path)
@click.option("--fit", is_flag=True, help="First rewrite the term frequencies and the filter's weights.")
def main(directory: Path, fit: bool) -> None:
    analyze = cache_analyses(SentenceAnalyzer(InlineEngine()).analyze)
    if fit:
        write_term_frequencies(directory)
    streams = [*read_synthetic_streams(), *read_real_streams(directory)]
    click.echo(format_errors(assign_models(streams, analyze, fit=fit), analyze))


if __name__ == "__main__":
    main()
