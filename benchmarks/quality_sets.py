"""The test sets of the quality benchmark, with their summary lengths."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from app.evaluation.report import Measure
from app.evaluation.sample import EvaluationSample, read_samples
from benchmarks.peers import Length


@dataclass(frozen=True, slots=True)
class LengthSetting:
    length: Length
    measure: Measure = "f1"

    @property
    def title(self) -> str:
        [(unit, count)] = self.length.items()
        return f"{count} {unit}, {'F1' if self.measure == 'f1' else 'recall'}"


@dataclass(frozen=True, slots=True)
class BenchmarkSet:
    file: str
    sample_size: int
    """The number of records for a slow system."""
    settings: tuple[LengthSetting, ...]

    def read_samples(self, data_directory: Path) -> list[EvaluationSample]:
        """Return the samples in round-robin order of language, so that any prefix has every language."""
        seen = Counter[str]()

        def get_rank_in_language(sample: EvaluationSample) -> int:
            seen[sample.lang] += 1
            return seen[sample.lang]

        return sorted(
            read_samples(str(data_directory / "summaries" / f"{self.file}.jsonl.xz"), {}),
            key=get_rank_in_language,
        )


SETS = {
    "cnndm": BenchmarkSet("cnndm.test", 100, (LengthSetting({"sentences": 3}),)),
    "news_writers": BenchmarkSet("news_writers.test", 48, (LengthSetting({"sentences": 2}),)),
    "multinews": BenchmarkSet("multinews.test", 100, (LengthSetting({"words": 220}),)),
    # Cut from the test split of Multi-News, and the only file of that set at full length.
    "multinews_full": BenchmarkSet("multinews_full.train", 20, (LengthSetting({"words": 220}),)),
    "czech_perex": BenchmarkSet("czech_perex.test", 134, (LengthSetting({"sentences": 2}),)),
    "czech_extracts": BenchmarkSet("czech_extracts.test", 22, (LengthSetting({"words": 110}),)),
    "multiling": BenchmarkSet(
        "multiling.test", 35, (LengthSetting({"words": 250}), LengthSetting({"words": 100}, "recall"))
    ),
}
