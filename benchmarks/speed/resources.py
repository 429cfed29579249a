"""The rows of absolute metrics: memory, throughput, overhead and growth."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from statistics import median

import psutil

from app.limits import MAX_ARTICLES, MEGABYTE
from app.text.segmentation.pipeline import split_article
from benchmarks.speed.bench import Bench, Sample, TableRow, compute_warm_median, time_call, time_command
from benchmarks.speed.gpu import time_one_by_one
from models.core.bundle import Runtime
from models.core.catalog import DEFAULT_MODEL
from tests.support.server import PEREX

_LARGE_INPUT_CHARACTERS = 4_500_000
_MEMORY_POLL_SECONDS = 0.01


def _build_row(subject: str, value: float, unit: str) -> TableRow:
    number = f"{value:.2f}" if value < 10 else f"{value:,.0f}"
    return TableRow("Memory and throughput", {"what": subject, "measured": number + unit})


def measure_peak_memory(bench: Bench) -> Iterator[TableRow]:
    character_count = _LARGE_INPUT_CHARACTERS // (20 if bench.quick else 1)
    all_text = "\n\n".join(
        sample.texts[0] for sample in islice(bench.corpus.read_samples("cnndm.train"), 2000)
    )
    step = character_count // MAX_ARTICLES * (20 if bench.quick else 1)
    pieces = tuple(all_text[start : start + step] for start in range(0, character_count, step))
    inputs = {
        "50 articles": tuple(bench.corpus.take_english_texts(50)),
        f"{character_count:,} characters in one text": (all_text[:character_count],),
        f"{character_count:,} characters in {len(pieces):,} articles": pieces,
    }
    for sample in bench.corpus.take_warm_up_samples():
        bench.time_summary(sample, DEFAULT_MODEL)
    runner = psutil.Process(bench.server.get("/api/status").json["runner_pid"])
    master = psutil.Process(bench.server.pid)
    process_groups = {"the Runner": [runner], "the Interface": [master, *master.children()]}
    for size, texts in inputs.items():
        peaks = dict.fromkeys(process_groups, 0)
        with ThreadPoolExecutor(1) as pool:
            request = pool.submit(bench.time_summary, Sample("en", texts), DEFAULT_MODEL)
            while not request.done():
                for name, processes in process_groups.items():
                    peaks[name] = max(peaks[name], sum(process.memory_info().rss for process in processes))
                time.sleep(_MEMORY_POLL_SECONDS)
        yield _build_row(f"`{DEFAULT_MODEL}` on {size}", request.result(), " s")
        for name, peak in peaks.items():
            yield _build_row(f"{name}'s peak memory on those", peak / MEGABYTE, " MB")


def measure_story_throughput(bench: Bench) -> Iterator[TableRow]:
    """Yield the sentences a second of `perex follow`, with a short run subtracted as start-up."""
    articles = list(islice(bench.corpus.read_coverage("h1n1"), 20 if bench.quick else 300))

    def time_stream(article_count: int) -> float:
        path = bench.write_records("stream.jsonl", articles[:article_count])
        return time_command(PEREX, "follow", path, "--query", "swine flu")

    startup_seconds = min(time_stream(3) for _ in range(2))
    seconds = time_stream(len(articles)) - startup_seconds
    sentence_count = sum(len(split_article(article["text"]).sentences) for article in articles[3:])
    yield _build_row("following a story", sentence_count / seconds, " sentences a second")


def measure_http_overhead(bench: Bench) -> Iterator[TableRow]:
    warm_up_sample, *samples = bench.corpus.take_articles(1 + bench.get_repeat_count(60))
    time_summary = partial(bench.time_summary, model="fast")
    http_seconds = compute_warm_median(time_summary, samples, bench.corpus.take_warm_up_samples())
    inline_seconds = median(time_one_by_one(Runtime(), "fast", samples, warm_up_sample))
    status_seconds = median(time_call(partial(bench.server.get, "/api/status")) for _ in range(len(samples)))
    yield _build_row("`fast`, one article, in process", 1000 * inline_seconds, " ms")
    yield _build_row("the same through HTTP and the Runner", 1000 * http_seconds, " ms")
    yield _build_row("`GET /api/status`, on a new connection", 1000 * status_seconds, " ms")


def measure_growth(bench: Bench) -> Iterator[TableRow]:
    def measure_word_cost(model: str, samples: Sequence[Sample]) -> float:
        return compute_warm_median(
            lambda sample: bench.time_summary(sample, model) / sample.word_count,
            samples,
            bench.corpus.take_warm_up_samples(),
        )

    take_texts, count = bench.corpus.take_english_texts, bench.get_repeat_count(5)
    for model in (DEFAULT_MODEL, "fast"):
        typical_cost = measure_word_cost(model, [Sample("en", (text,)) for text in take_texts(3 * count)])
        larger_inputs = {
            "ten articles": [Sample("en", tuple(take_texts(10))) for _ in range(count)],
            "one article ten times as long": [
                Sample("en", ("\n".join(take_texts(10)),)) for _ in range(count)
            ],
        }
        for size, samples in larger_inputs.items():
            subject = f"`{model}`, a word's cost in {size}, against one article"
            yield _build_row(subject, measure_word_cost(model, samples) / typical_cost, "×")


def measure_batch_throughput(bench: Bench) -> Iterator[TableRow]:
    samples = list(islice(bench.corpus.read_samples("cnndm.train"), 200 if bench.quick else 5000))
    input_path = bench.write_records("batch.jsonl", (sample.build_request() for sample in samples))
    output_path = str(bench.scratch_directory / "results.jsonl")
    seconds = time_command(PEREX, "batch", input_path, output_path, "--model", "fast", "--sentences", "3")
    word_count = sum(sample.word_count for sample in samples) // len(samples)
    subject = f"`perex batch` with `fast`: {len(samples):,} articles of {word_count} words, start included"
    yield _build_row(subject, len(samples) / seconds, " a second")
