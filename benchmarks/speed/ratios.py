"""The rows that compare perex's time with a peer's or a baseline's."""

import sys
import time
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.peers import BERT, LEXRANK, get_encoder_directory, start_peer
from benchmarks.speed.bench import (
    Bench,
    Sample,
    TableRow,
    build_ratio_row,
    compute_warm_median,
    time_call,
    time_command,
)
from benchmarks.speed.gpu import REFERENCE_NAME, time_one_by_one
from models.core.catalog import DEFAULT_MODEL
from models.encoder.backend import ReferenceRuntime
from runner.device import resolve_device
from tests.support.server import PEREX

_LOAD_ENCODER_PROGRAM = (
    "import sys, torch; from transformers import AutoModel, AutoTokenizer;"
    "AutoModel.from_pretrained(sys.argv[1], dtype=torch.float32); AutoTokenizer.from_pretrained(sys.argv[1])"
)
# A person reads a summary before choosing another model, and the standby Runner starts meanwhile.
_SECONDS_BETWEEN_SWAPS = 3
_REPORT_ARTICLE_COUNT = 190
"""About 300 pages of 500 words."""


def measure_default_model(bench: Bench) -> Iterator[TableRow]:
    return _compare_with_peer(bench, DEFAULT_MODEL, BERT, article_count=15, incident_count=7)


def measure_fast_model(bench: Bench) -> Iterator[TableRow]:
    return _compare_with_peer(bench, "fast", LEXRANK, article_count=61, incident_count=13)


def _compare_with_peer(
    bench: Bench, model: str, peer: str, *, article_count: int, incident_count: int
) -> Iterator[TableRow]:
    corpus = bench.corpus
    groups = {
        "one article": corpus.take_articles(bench.get_repeat_count(article_count)),
        "ten articles": corpus.take_incidents(bench.get_repeat_count(incident_count)),
    }
    time_summary = partial(bench.time_summary, model=model)
    time_summary(corpus.take_warm_up_samples()[-1])
    time.sleep(_SECONDS_BETWEEN_SWAPS)
    # perex runs first and the peer after it, since an idle library's threads keep spinning for a while.
    medians = {
        size: compute_warm_median(time_summary, samples, corpus.take_warm_up_samples())
        for size, samples in groups.items()
    }
    with start_peer(peer) as request_summaries:
        for size, samples in groups.items():
            peer_seconds = compute_warm_median(
                lambda sample: request_summaries(sample.texts, sample.lang, [{"sentences": 3}]).seconds,
                samples,
                corpus.take_warm_up_samples(),
            )
            yield build_ratio_row(f"`{model}`, {size}", peer, medians[size], peer_seconds)


def measure_thesis_models(bench: Bench) -> Iterator[TableRow]:
    for model, count in {"ssc": 7, "rnn": 7, "sts-cluster": 7, "ssc-ctx": 2, "msc": 5}.items():
        samples = bench.corpus.take_articles(bench.get_repeat_count(count))
        # A few sentences are enough to load a model, and a whole article takes `ssc-ctx` seconds.
        warm_up = [Sample(sample.lang, (sample.texts[0][:600],)) for sample in bench.corpus.take_articles(2)]
        seconds = compute_warm_median(partial(bench.time_summary, model=model), samples, warm_up)
        reference_seconds = median(
            time_one_by_one(ReferenceRuntime(resolve_device()), model, samples, warm_up[1])
        )
        yield build_ratio_row(f"`{model}`, one article", REFERENCE_NAME, seconds, reference_seconds)


def measure_swaps(bench: Bench) -> Iterator[TableRow]:
    durations: dict[str, list[float]] = {DEFAULT_MODEL: [], "ssc": []}
    for _ in range(1 + bench.get_repeat_count(3)):
        for model, model_durations in durations.items():
            time.sleep(_SECONDS_BETWEEN_SWAPS)
            model_durations.append(bench.time_summary(bench.corpus.take_articles(1)[0], model))
    time.sleep(_SECONDS_BETWEEN_SWAPS)
    command = (sys.executable, "-c", _LOAD_ENCODER_PROGRAM, get_encoder_directory())
    baseline_seconds = min(time_command(*command) for _ in range(bench.get_repeat_count(2)))
    for model, model_durations in durations.items():
        yield build_ratio_row(
            f"a swap to `{model}`, up to the first summary",
            "a fresh process that loads the encoder",
            median(model_durations[1:]),
            baseline_seconds,
        )


def measure_cold_start(bench: Bench) -> Iterator[TableRow]:
    def time_perex(sample: Sample) -> float:
        (path := bench.scratch_directory / "article.txt").write_text(sample.texts[0], encoding="utf-8")
        return time_command(PEREX, "summarize", str(path), "--sentences", "3")

    def run_peer(sample: Sample) -> None:
        with start_peer(BERT) as request_summaries:
            request_summaries(sample.texts, sample.lang, [{"sentences": 3}])

    samples = bench.corpus.take_articles(bench.get_repeat_count(4))
    seconds = compute_warm_median(time_perex, samples, bench.corpus.take_articles(1))
    peer_seconds = min(time_call(partial(run_peer, sample)) for sample in samples[:2])
    yield build_ratio_row("`perex summarize` from a cold start", BERT, seconds, peer_seconds)


def measure_length_change(bench: Bench) -> Iterator[TableRow]:
    count = bench.get_repeat_count(9)
    incidents = [Sample("en", tuple(bench.corpus.take_english_texts(10))) for _ in range(count)]
    yield _compare_with_first_request(
        bench, "a new length, one article", bench.corpus.take_articles(count), sentences=5
    )
    yield _compare_with_first_request(bench, "a new length, ten articles", incidents, sentences=5)


def measure_long_selection(bench: Bench) -> Iterator[TableRow]:
    text = "\n\n".join(bench.corpus.take_english_texts(10 if bench.quick else _REPORT_ARTICLE_COUNT))
    subject = "`percent: 50` of a 300-page report that is scored already"
    yield _compare_with_first_request(bench, subject, [Sample("en", (text,))], percent=50)


def _compare_with_first_request(bench: Bench, subject: str, samples: list[Sample], **length: int) -> TableRow:
    """Time each of `samples` with three sentences, and then again with `length`."""
    for sample in bench.corpus.take_warm_up_samples():
        bench.time_summary(sample, DEFAULT_MODEL)
    first_durations, second_durations = [], []
    for sample in samples:
        first_durations.append(bench.time_summary(sample, DEFAULT_MODEL))
        second_durations.append(bench.time_summary(sample, DEFAULT_MODEL, **length))
    return build_ratio_row(subject, "its first request", median(second_durations), median(first_durations))
