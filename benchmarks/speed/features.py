"""The time of each other feature, on a small and on a large input."""

import io
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched, islice
from statistics import median

from app.export.blocks import Block
from app.export.renderers import EXTENSIONS, ExportFormat, render_blocks
from app.ingest.files import read_articles
from app.summary.export import export_summary
from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from app.text.segmentation.pipeline import split_article
from benchmarks.speed.bench import Bench, Sample, TableRow, format_duration, time_call, time_command
from benchmarks.speed.file_formats import WRITERS
from runner.inline_engine import InlineEngine
from tests.support.server import PEREX


def _measure_feature(
    bench: Bench, name: str, unit: str, sizes: Sequence[int], time_input: Callable[[int], float]
) -> TableRow:
    """`time_input` times one new input of a size. The first call, which pays for imports, is not counted."""
    small, large = sizes[0], sizes[0] * 2 if bench.quick else sizes[1]
    time_input(small)
    small_seconds, large_seconds = (
        median(time_input(small) for _ in range(bench.get_repeat_count(3))),
        time_input(large),
    )
    if large_seconds < 1:
        large_seconds = median([large_seconds, time_input(large), time_input(large)])
    cells = {"feature": name, "input": f"{small:,} and {large:,} {unit}"}
    growth = f"{large_seconds / large / (small_seconds / small):.2f}×"
    return TableRow(
        "Features",
        cells
        | {
            "small": format_duration(small_seconds),
            "large": format_duration(large_seconds),
            "growth in unit cost": growth,
        },
    )


def _build_pdf(text: str) -> bytes:
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def build_dictionary(**entries: object) -> DictionaryObject:
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = build_dictionary(
        Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
    )
    writer = PdfWriter()
    wrapped = [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, 90)]
    for lines in batched(wrapped, 55, strict=False):
        page = writer.add_blank_page(595, 842)
        page.update(build_dictionary(Resources=build_dictionary(Font=build_dictionary(F=font))))
        operators = "".join(f"<{line.encode('ascii', 'ignore').hex()}> ' " for line in lines)
        contents = ContentStream(None, None)
        contents.set_data(f"BT /F 10 Tf 13 TL 50 800 Td {operators}ET".encode())
        page.replace_contents(contents)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def measure_parsers(bench: Bench) -> Iterator[TableRow]:
    def time_input(suffix: str, count: int) -> float:
        text = "\n".join(bench.corpus.take_english_texts(count))
        blocks = [Block("paragraph", paragraph) for paragraph in text.splitlines()]
        kinds = {extension: kind for kind, extension in EXTENSIONS.items()}
        if suffix in WRITERS:
            document = WRITERS[suffix]([paragraph for paragraph in text.splitlines() if paragraph.strip()])
            content = document.encode() if isinstance(document, str) else document
        else:
            content = (
                render_blocks(blocks, kinds[suffix], "News", "en") if suffix in kinds else _build_pdf(text)
            )
        return time_call(partial(read_articles, content, f"news.{suffix}"))

    for suffix in (*EXTENSIONS.values(), "pdf", *WRITERS):
        yield _measure_feature(
            bench, f"reading .{suffix}", "articles in one file", (1, 100), partial(time_input, suffix)
        )


def measure_splitters(bench: Bench) -> Iterator[TableRow]:
    def time_input(splitter: str, count: int) -> float:
        return time_call(
            partial(split_article, "\n".join(bench.corpus.take_english_texts(count)), splitter=splitter)
        )

    for splitter in ("perex", "pysbd"):
        name = f"splitting with `{splitter}`"
        yield _measure_feature(bench, name, "articles in one text", (1, 100), partial(time_input, splitter))


def measure_summary_options(bench: Bench) -> Iterator[TableRow]:
    """Through HTTP, on real coverage that the server has not seen."""
    texts = (article["text"] for article in bench.corpus.read_coverage())

    def time_input(path: str, options: dict[str, object], count: int) -> float:
        sample = Sample("en", tuple(islice(texts, count)))
        return bench.time_request(path, sample.build_request(sentences=5, **options))

    requests: dict[str, tuple[str, dict[str, object]]] = {
        "a summary": ("/api/summarize", {}),
        "a summary with `focus`": ("/api/summarize", {"focus": "What did the government do?"}),
        "a summary with `compare`": ("/api/summarize", {"compare": True}),
        "a summary with `revise`": ("/api/summarize", {"revise": True}),
        "a digest": ("/api/digest", {}),
    }
    for name, (path, options) in requests.items():
        yield _measure_feature(bench, name, "articles", (5, 50), partial(time_input, path, options))


def measure_exports(bench: Bench) -> Iterator[TableRow]:
    summarizer = Summarizer(InlineEngine())
    sample = Sample("en", tuple(bench.corpus.take_english_texts(50)))
    for kind, suffix in EXTENSIONS.items():

        def time_input(count: int, kind: ExportFormat = kind) -> float:
            response = summarizer.summarize(
                SummaryRequest(**sample.build_request(model="lead", sentences=count))
            )
            return time_call(partial(export_summary, response, kind, sources=True))

        yield _measure_feature(bench, f"exporting .{suffix}", "sentences", (5, 500), time_input)


def measure_follow_command(bench: Bench) -> Iterator[TableRow]:
    def time_input(count: int) -> float:
        stream_path = bench.write_records("stream.jsonl", islice(bench.corpus.read_coverage("h1n1"), count))
        return time_command(PEREX, "follow", stream_path, "--query", "swine flu")

    yield _measure_feature(bench, "`perex follow`, start included", "articles", (5, 100), time_input)


def measure_dataset_commands(bench: Bench) -> Iterator[TableRow]:
    def time_input(command: str, arguments: Sequence[str], count: int) -> float:
        records = islice(bench.corpus.read_records("cnndm.val"), count)
        return time_command(PEREX, command, bench.write_records("records.jsonl", records), *arguments)

    prepare = partial(time_input, "prepare", [str(bench.scratch_directory / "labelled.jsonl"), "--overwrite"])
    yield _measure_feature(bench, "`perex prepare`, start included", "records", (20, 2000), prepare)
    evaluate = partial(time_input, "evaluate", ["--model", "fast", "--no-bertscore"])
    yield _measure_feature(
        bench, "`perex evaluate` without BERTScore, start included", "records", (10, 500), evaluate
    )
