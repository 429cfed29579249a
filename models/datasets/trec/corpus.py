"""The input of a TREC Temporal Summarization run: topics and their sentences, without judgements."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

from models.common.errors import InputError
from models.common.io import read_lines


@dataclass(frozen=True, slots=True)
class PoolSentence:
    document: str
    number: int
    """Its index in the document. The pool contains only some sentences of a document."""
    time: int
    """The document's time, in epoch seconds."""
    text: str

    @property
    def id(self) -> str:
        return f"{self.document}-{self.number}"


@dataclass(frozen=True, slots=True)
class Topic:
    id: str
    query: str
    sentences: tuple[PoolSentence, ...]
    """In stream order."""

    def iterate_documents(self) -> Iterator[list[PoolSentence]]:
        return (list(group) for _, group in groupby(self.sentences, key=lambda sentence: sentence.document))


def find_year_directories(directory: Path) -> list[Path]:
    """Return `directory` if it holds one year's data, else its subdirectories that do."""
    years = sorted(path.parent for path in directory.glob("*/topics.xml"))
    if (directory / "topics.xml").exists():
        years = [directory]
    if not years:
        raise InputError(
            "not_a_trec_directory",
            f"{directory} holds no topics.xml. Pass a TREC Temporal Summarization directory.",
            path=str(directory),
        )
    return years


def read_topics(directory: Path) -> list[Topic]:
    """Return the topics in one year's `directory` that have sentences."""
    pools = read_table(directory, "updates_sampled", 7, _parse_pool_sentence)
    try:
        events = ElementTree.parse(directory / "topics.xml").iter("event")
    except (OSError, ElementTree.ParseError) as error:
        path = str(directory / "topics.xml")
        raise InputError("invalid_trec_topics", f"Cannot read {path}: {error}.", path=path) from None
    topics = []
    for event in events:
        topic = parse_topic_id(event.findtext("id", ""))
        # Where the pool lists an id twice, the last row counts.
        sentences = {sentence.id: sentence for sentence in pools.get(topic, ())}.values()
        if stream := sorted(sentences, key=lambda s: (s.time, s.document, s.number)):
            topics.append(Topic(topic, event.findtext("query", "").strip(), tuple(stream)))
    return topics


def _parse_pool_sentence(fields: list[str]) -> PoolSentence:
    _, _, document, number, _, _, text = fields
    return PoolSentence(document, int(number), int(document.partition("-")[0]), text)


def parse_topic_id(raw_id: str) -> str:
    """Strip the year prefix from `raw_id`: the tables use `TS14.11`, the XML and runs use `11`."""
    return raw_id.strip().rpartition(".")[2]


def read_table[Row](
    directory: Path, name: str, column_count: int, parse: Callable[[list[str]], Row]
) -> dict[str, list[Row]]:
    """Return the rows of `name`.tsv or `name`.tsv.xz in `directory`, parsed by `parse` and keyed by topic."""
    uncompressed_path = directory / f"{name}.tsv"
    compressed_path = uncompressed_path.with_suffix(".tsv.xz")
    path = (
        compressed_path if compressed_path.exists() and not uncompressed_path.exists() else uncompressed_path
    )
    rows = defaultdict(list)
    for line_number, line in read_numbered_lines(path):
        if line.startswith("query_id"):
            continue
        fields = line.split("\t", column_count - 1)
        try:
            rows[parse_topic_id(fields[0])].append(parse(fields))
        except ValueError, IndexError:
            raise InputError(
                "invalid_trec_row",
                f"Line {line_number} of {path} is not a row of {column_count} TREC columns.",
                line=line_number,
                path=str(path),
            ) from None
    return dict(rows)


def read_numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the line number and text of each non-blank line of the plain or .xz file `path`."""
    return read_lines(str(path), errors="replace")
