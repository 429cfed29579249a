"""The span classifier and the rewriter on their test data, beside plain baselines.

Run as `python -m benchmarks.spans_and_rewrites DATA_DIRECTORY [SENTENCES]`. SENTENCES limits the rewrites.
"""

import sys
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import cast

import click
import numpy as np

from models.architectures.rewriter import bundle as rewriter_bundle
from models.architectures.rewriter import config as rewriter_config
from models.architectures.rewriter import training_task as rewriter_task
from models.architectures.rewriter.dataset import read_examples
from models.architectures.rewriter.network import SentenceGenerator
from models.architectures.spans import config as spans_config
from models.architectures.spans import training_task as spans_task
from models.architectures.spans.bundle import load_network
from models.architectures.spans.dataset import read_splits
from models.architectures.spans.labels import compute_token_metrics, encode_labels
from models.core.bundle import Runtime
from models.core.catalog import find_config


def print_row(name: str, metrics: Mapping[str, float]) -> None:
    click.echo(f"{name:<24}" + "  ".join(f"{metric} {value:.3f}" for metric, value in metrics.items()))


def print_spans(data_directory: Path) -> None:
    config = cast(spans_config.Config, find_config("spans"))
    test = read_splits([str(data_directory / "trec-ts")])[2]
    click.echo(f"Spans: {len(test)} sentences of topics {', '.join(dict.fromkeys(e.topic for e in test))}")
    gold = [encode_labels(example.mask, config.labels) for example in test]
    all_marked = [encode_labels(np.ones_like(example.mask), config.labels) for example in test]
    print_row("marking everything", compute_token_metrics(gold, all_marked))
    print_row("spans", spans_task.evaluate_classifier(load_network(config, Runtime()), test, config.labels))


def print_rewrites(data_directory: Path, max_sentences: int | None) -> None:
    config = cast(rewriter_config.Config, find_config("rewriter"))
    test = list(islice(read_examples([str(data_directory / "compression" / "test.jsonl.xz")]), max_sentences))
    click.echo(f"Rewrites: {len(test)} sentences")
    spans = [" ".join(example.text[start:end] for start, end in example.spans) for example in test]
    print_row(
        "the source sentence", rewriter_task.compute_rewrite_metrics(test, [example.text for example in test])
    )
    print_row("the span alone", rewriter_task.compute_rewrite_metrics(test, spans))
    untuned = SentenceGenerator(config.generator.model_copy(update={"adapter_rank": 0})).eval()
    print_row("untuned", rewriter_task.evaluate_generator(untuned, test))
    print_row(
        "rewriter", rewriter_task.evaluate_generator(rewriter_bundle.load_generator(config, Runtime()), test)
    )


if __name__ == "__main__":
    print_spans(Path(sys.argv[1]))
    print_rewrites(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else None)
