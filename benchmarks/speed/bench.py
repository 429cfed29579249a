"""What the rows of the speed benchmark share: articles, a server and timing functions."""

import json
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import TYPE_CHECKING, Any

from models.common.errors import PerexError
from models.common.io import parse_lines

if TYPE_CHECKING:
    from tests.support.server import Server

# Thirty to forty sentences. Czech says as much in fewer words.
_TYPICAL_WORD_COUNTS = {"en": range(600, 1000), "cs": range(400, 900)}


@dataclass(frozen=True, slots=True)
class Sample:
    lang: str
    texts: tuple[str, ...]

    @property
    def word_count(self) -> int:
        return sum(len(text.split()) for text in self.texts)

    def build_request(self, **options: object) -> dict[str, Any]:
        """The request names no language, so that perex's time includes detecting it."""
        return {"articles": [{"text": text} for text in self.texts], **options}


class Corpus:
    """The `take_` methods return each article only once, so that no cache can help."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._english = self._read_typical_articles("cnndm")
        self._articles = self._alternate_languages()
        self._incidents = (
            sample
            for split in ("test", "train")
            for sample in self.read_samples(f"multiling.{split}")
            if sample.lang in {"cs", "en"}
        )

    def read_records(self, dataset_name: str) -> Iterator[Any]:
        return parse_lines(self._directory / "summaries" / f"{dataset_name}.jsonl.xz", json.loads)

    def read_samples(self, dataset_name: str) -> Iterator[Sample]:
        for record in self.read_records(dataset_name):
            yield Sample(record["lang"], tuple(article["text"] for article in record["articles"]))

    def read_coverage(self, *topics: str) -> Iterator[dict[str, str]]:
        """Yield the dated articles of the timelines `topics`, or of all timelines."""
        for path in sorted((self._directory / "timelines").glob("*.jsonl.xz")):
            for record in parse_lines(path, json.loads):
                if not topics or record["id"] in topics:
                    yield from record["articles"]

    def take_articles(self, count: int) -> list[Sample]:
        """Return articles of typical length, alternately English and Czech."""
        return list(islice(self._articles, count))

    def take_warm_up_samples(self) -> list[Sample]:
        """Return both languages and an incident, since a model may load some parts only for those."""
        return [*self.take_articles(2), Sample("en", tuple(self.take_english_texts(2)))]

    def take_incidents(self, count: int) -> list[Sample]:
        """Return incidents of ten articles. There are twenty in all."""
        return list(islice(self._incidents, count))

    def take_english_texts(self, count: int) -> list[str]:
        return [next(self._english).texts[0] for _ in range(count)]

    def _alternate_languages(self) -> Iterator[Sample]:
        czech = self._read_typical_articles("czech_perex")
        while True:
            yield next(self._english)
            yield from islice(czech, 1)

    def _read_typical_articles(self, dataset_name: str) -> Iterator[Sample]:
        splits = ("train", "val", "test")
        samples = (sample for split in splits for sample in self.read_samples(f"{dataset_name}.{split}"))
        return (sample for sample in samples if sample.word_count in _TYPICAL_WORD_COUNTS[sample.lang])


class Bench:
    def __init__(self, corpus: Corpus, scratch_directory: Path, quick: bool) -> None:
        self.corpus, self.scratch_directory, self.quick = corpus, scratch_directory, quick
        self._resources = ExitStack()

    @cached_property
    def server(self) -> Server:
        from tests.support.server import Server

        server = Server(self.scratch_directory)
        self._resources.callback(server.stop)
        return server

    def close(self) -> None:
        self._resources.close()

    def get_repeat_count(self, full_count: int) -> int:
        return 1 if self.quick else full_count

    def time_request(self, path: str, request: dict[str, Any]) -> float:
        """Return the seconds from encoding `request` to decoding its response."""
        server = self.server

        def send_request() -> None:
            if "error" in (body := server.post(path, request).json):
                raise PerexError.from_dict(body)

        return time_call(send_request)

    def time_summary(self, sample: Sample, model: str, **options: object) -> float:
        """Time a summary through HTTP. `options` default to three sentences."""
        return self.time_request(
            "/api/summarize", sample.build_request(model=model, **options or {"sentences": 3})
        )

    def write_records(self, file_name: str, records: Iterable[object]) -> str:
        path = self.scratch_directory / file_name
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return str(path)


@dataclass(frozen=True, slots=True)
class TableRow:
    """A row of the printed table `table`, whose columns are the keys of `cells`."""

    table: str
    cells: dict[str, str]


def build_ratio_row(subject: str, baseline: str, seconds: float, baseline_seconds: float) -> TableRow:
    times = {"perex": format_duration(seconds), "other": format_duration(baseline_seconds)}
    ratio = f"{baseline_seconds / seconds:.1f}×"
    return TableRow("Ratios", {"what": subject, "against": baseline, **times, "times faster": ratio})


def time_call(function: Callable[[], object]) -> float:
    started_at = perf_counter()
    function()
    return perf_counter() - started_at


def time_command(*command: str) -> float:
    return time_call(lambda: subprocess.run(command, check=True, capture_output=True))


def compute_warm_median(
    measure: Callable[[Sample], float], samples: Sequence[Sample], warm_up_samples: Iterable[Sample]
) -> float:
    for sample in warm_up_samples:
        measure(sample)
    return median(map(measure, samples))


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.{1 if seconds < 0.1 else 0}f} ms"
