"""Reads label files, and resolves their references to third-party text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from glob import glob
from pathlib import Path

from pydantic import BaseModel

from models.common.errors import InputError
from models.common.io import read_records
from models.core.analysis import CountRole, CountSubject, SentenceLabel

type CountLabel = tuple[int, int, CountSubject, CountRole]
type _SourceKey = tuple[str, str, int]
"""A data set, a record id, and the index of an article or the bitwise complement of a summary's."""


class _TextReference(BaseModel):
    """Either `text`, or a span of a record in the data set `source`."""

    text: str = ""
    source: str = ""
    id: str = ""
    article: int = 0
    summary: int | None = None
    """The index of a reference summary, which replaces `article`."""
    start: int = 0
    end: int = 0

    @property
    def key(self) -> _SourceKey:
        return self.source, self.id, self.article if self.summary is None else ~self.summary


class _LabelRecord(_TextReference):
    labels: frozenset[SentenceLabel] | None = None
    counts: tuple[CountLabel, ...] | None = None
    deletions: tuple[tuple[int, int], ...] | None = None
    a: str | _TextReference = ""
    b: str | _TextReference = ""
    score: float | None = None


class _SourceRecord(BaseModel):
    id: str
    text: str = ""
    articles: list[_TextReference] = []
    summaries: list[str] = []

    @property
    def texts(self) -> dict[int, str]:
        article_texts = dict(enumerate([article.text for article in self.articles] or [self.text]))
        return article_texts | {~index: summary for index, summary in enumerate(self.summaries)}


@dataclass(frozen=True, slots=True)
class LabelExample:
    text: str
    labels: frozenset[SentenceLabel]
    has_key_label: bool
    """Whether `key` was judged, which needs a whole article."""


@dataclass(frozen=True, slots=True)
class CountExample:
    text: str
    counts: tuple[CountLabel, ...]


@dataclass(frozen=True, slots=True)
class DeletionExample:
    text: str
    deletions: tuple[tuple[int, int], ...]


@dataclass(frozen=True, slots=True)
class PairExample:
    left: str
    right: str
    score: float
    """From 0 (unrelated) to 6 (equivalent)."""


@dataclass(frozen=True, slots=True)
class ExampleSet:
    labels: list[LabelExample] = field(default_factory=list)
    counts: list[CountExample] = field(default_factory=list)
    deletions: list[DeletionExample] = field(default_factory=list)
    pairs: list[PairExample] = field(default_factory=list)

    @property
    def tagged_texts(self) -> list[str]:
        """The texts of `labels`, `counts` and `deletions`, in that order."""
        return [example.text for group in (self.labels, self.counts, self.deletions) for example in group]


def read_examples(patterns: Sequence[str], source_directory: str) -> ExampleSet:
    """Read the files that match the glob `patterns`. A record's fields decide which head it trains."""
    files = [list(read_records(path, _LabelRecord)) for pattern in patterns for path in _find_files(pattern)]
    references = [part for records in files for record in records for part in (record, record.a, record.b)]
    source_texts = _read_source_texts(references, Path(source_directory))

    def get_text(reference: str | _TextReference) -> str:
        if isinstance(reference, str):
            return reference
        if not reference.source:
            return reference.text
        return source_texts[reference.key][reference.start : reference.end]

    examples = ExampleSet()
    for records in files:
        has_key_label = any("key" in (record.labels or ()) for record in records)
        for record in records:
            if record.labels is not None:
                examples.labels.append(LabelExample(get_text(record), record.labels, has_key_label))
            if record.counts is not None:
                examples.counts.append(CountExample(get_text(record), record.counts))
            if record.deletions is not None:
                examples.deletions.append(DeletionExample(get_text(record), record.deletions))
            if record.score is not None:
                examples.pairs.append(PairExample(get_text(record.a), get_text(record.b), record.score))
    return examples


def _find_files(pattern: str) -> list[str]:
    if paths := sorted(glob(pattern)):  # noqa: PTH207 - Path.glob rejects absolute patterns.
        return paths
    raise InputError("no_label_files", f"No label file matches {pattern}. Correct the path.", path=pattern)


def _read_source_texts(references: Iterable[str | _TextReference], directory: Path) -> dict[_SourceKey, str]:
    keys = {reference.key for reference in references if not isinstance(reference, str) and reference.source}
    texts = {
        (source, record.id, index): text
        for source in {source for source, _, _ in keys}
        for record in read_records(directory / f"{source}.jsonl.xz", _SourceRecord)
        for index, text in record.texts.items()
        if (source, record.id, index) in keys
    }
    if missing_keys := keys - texts.keys():
        source, record_id, _ = min(missing_keys)
        raise InputError(
            "label_source_missing",
            f"A label refers to the record {record_id}, which is not in {directory / source}.jsonl.xz.",
            source=source,
            record_id=record_id,
        )
    return texts
