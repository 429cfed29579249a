"""Throughput on a GPU, in one process and without a server."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched

from app.limits import CHUNK_RECORDS
from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from benchmarks.speed.bench import Bench, Sample, TableRow, build_ratio_row, time_call
from models.core.bundle import Runtime
from models.core.catalog import DEFAULT_MODEL
from models.encoder.backend import ReferenceRuntime
from runner.device import get_gpu_name, resolve_device
from runner.inline_engine import InlineEngine

REFERENCE_NAME = "plain padded float32 torch"


def time_one_by_one(
    runtime: Runtime, model: str, samples: Sequence[Sample], warm_up_sample: Sample
) -> list[float]:
    """Return the seconds that each of `samples` takes in this process, summarised by itself."""
    summarizer = Summarizer(InlineEngine(runtime))
    requests = _build_requests(model, [warm_up_sample, *samples])
    return [time_call(partial(summarizer.summarize, request)) for request in requests][1:]


def measure_gpu(bench: Bench) -> Iterator[TableRow]:
    if (device := resolve_device()) == "cpu":
        sys.stderr.write("There is no GPU, so its rows are not measured.\n")
        return
    sys.stderr.write(f"{get_gpu_name(device)}\n")
    for model in (DEFAULT_MODEL, "ssc", "ssc-ctx"):
        warm_up_sample, *samples = bench.corpus.take_articles(1 + 2 * CHUNK_RECORDS)
        summarizer = Summarizer(InlineEngine(Runtime(device)))
        summarizer.summarize_many(_build_requests(model, bench.corpus.take_articles(8)))
        batch_seconds = sum(
            time_call(partial(summarizer.summarize_many, _build_requests(model, chunk)))
            for chunk in batched(samples, CHUNK_RECORDS, strict=True)
        )
        baselines = {
            f"{REFERENCE_NAME} on it, an article at a time": ReferenceRuntime(device),
            "perex on the CPU, an article at a time": Runtime("cpu"),
        }
        for baseline, runtime in baselines.items():
            baseline_seconds = sum(time_one_by_one(runtime, model, samples, warm_up_sample))
            subject = f"`{model}`, an article of a batch on {device}"
            yield build_ratio_row(
                subject, baseline, batch_seconds / len(samples), baseline_seconds / len(samples)
            )


def _build_requests(model: str, samples: Sequence[Sample]) -> list[SummaryRequest]:
    return [SummaryRequest(**sample.build_request(model=model, sentences=3)) for sample in samples]
