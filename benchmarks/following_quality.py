"""Scores both update runners on TREC Temporal Summarization, by the rules of 2014.

Run as `python -m benchmarks.following_quality TREC_DIRECTORY perex|thesis`.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import click
from tqdm import tqdm

from app.evaluation.tables import format_trec_metrics
from app.evaluation.trec_scoring import compute_mean_metrics
from app.story.tracking.peluso_selector import PelusoSelector
from app.story.tracking.trec_run import Run, run_relevance_model, run_selector
from models.architectures.spans import config as spans_config
from models.architectures.spans.bundle import load_network, predict_spans
from models.architectures.spans.datatypes import SpanPrediction, SpanRequest
from models.core.bundle import Runtime
from models.core.catalog import find_config, read_config
from models.core.config import ModelConfig
from models.core.overrides import apply_overrides
from models.datasets.trec.corpus import Topic
from models.datasets.trec.judgements import JudgedTopic, read_judged_topics
from models.datasets.trec.metrics import compute_metrics
from models.nlp.sentence_analysis import WORD_COUNTS, analyze_sentence
from models.training.pipeline import train_model
from runner.engine import DEFAULT_CONTEXT, Engine, RequestContext

FOLDS = 5

type Runners = Iterator[tuple[JudgedTopic, Callable[[Topic], Run]]]
"""Each topic, with a function that tracks a stream of its sentences."""


def build_cross_validated_runners(
    directory: Path, topics: Sequence[JudgedTopic], models_directory: Path
) -> Runners:
    """Yield each topic with a run function whose model was trained without it. Models are kept in
    `models_directory`.
    """
    data = [f"training.{field}={json.dumps([str(directory)])}" for field in ("data", "validation")]
    for fold in range(FOLDS):
        held_out, fold_directory = topics[fold::FOLDS], models_directory / f"fold{fold}"
        if not fold_directory.exists():
            ids = json.dumps([judged.topic.id for judged in held_out])
            config = apply_overrides(find_config("relevance"), [*data, f"training.held_out_topics={ids}"])
            train_model(config, name=fold_directory.name, output_url=str(fold_directory))
        for judged in held_out:
            yield judged, partial(run_relevance_model, config=read_config(fold_directory))


class PrecomputedSpanEngine:
    """An engine that predicts a topic's spans in advance, in batches, which halves the time."""

    def __init__(self) -> None:
        self._network = load_network(cast(spans_config.Config, find_config("spans")), Runtime())
        self._predictions: dict[str, SpanPrediction] = {}

    def predict_topic(self, judged: JudgedTopic) -> None:
        sentences = (analyze_sentence(sentence.text, "en") for sentence in judged.topic.sentences)
        texts = sorted({s.text for s in sentences if len(s.words) in WORD_COUNTS}, key=lambda t: (len(t), t))
        self._predictions = {}
        for batch in batched(texts, 16, strict=False):
            predictions = predict_spans(
                self._network, [SpanRequest(text, judged.topic.query) for text in batch]
            )
            self._predictions |= zip(batch, predictions, strict=True)

    def run(
        self, config: ModelConfig, inputs: Sequence[Any], context: RequestContext = DEFAULT_CONTEXT
    ) -> list[Any]:
        return [self._predictions[request.text] for request in inputs]


def build_peluso_runners(topics: Sequence[JudgedTopic]) -> Runners:
    """Yield each topic with Peluso's selector. The track scores source sentences, so nothing is rewritten."""
    engine, config = PrecomputedSpanEngine(), find_config("rewriter")

    def run_topic(topic: Topic) -> Run:
        return run_selector(topic, PelusoSelector(topic.query, config, cast(Engine, engine), rewrite=False))

    for judged in topics:
        engine.predict_topic(judged)
        yield judged, run_topic


@click.command()
@click.argument("directory", type=Path)
@click.argument("method", type=click.Choice(["perex", "thesis"]))
@click.option("--keep", type=Path, help="Keep the folds' models here, and use those that are there.")
def main(directory: Path, method: str, keep: Path | None) -> None:
    topics = read_judged_topics(directory)
    scores = defaultdict(list)
    with TemporaryDirectory() as temporary_directory:
        models_directory = keep or Path(temporary_directory)
        runners = (
            build_cross_validated_runners(directory, topics, models_directory)
            if method == "perex"
            else build_peluso_runners(topics)
        )
        for judged, run_topic in tqdm(runners, total=len(topics), unit="topic"):
            relevant = tuple(s for s in judged.topic.sentences if judged.judged[s.id].matches)
            streams = {"whole pool": judged.topic, "relevant only": replace(judged.topic, sentences=relevant)}
            for name, stream in streams.items():
                emitted = [(sentence.id, sentence.time) for sentence, _ in run_topic(stream)]
                scores[name].append(compute_metrics(judged, emitted))
    click.echo(format_trec_metrics({name: compute_mean_metrics(metrics) for name, metrics in scores.items()}))


if __name__ == "__main__":
    main()
