"""The types that the tracker, its update selectors and the storage layer exchange."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from app.story.tracking.parsed_article import ArticleSentence, ParsedArticle
from app.story.tracking.tolls import CountKey
from models.architectures.relevance.scorer import FloatArray
from models.core.datatypes import Floats

type Method = Literal["perex", "thesis"]
type Reason = Literal["new", "figure", "denial"]
type SelectorState = Mapping[str, FloatArray]


@dataclass(frozen=True, slots=True, eq=False)
class UpdateRecord:
    """What later decisions need to know about an update. It is stored with the update."""

    fingerprint: bytes
    sentence: ArticleSentence
    timestamp: float
    """The story's time when it was emitted."""
    terms: Sequence[int]
    vector: Floats


@dataclass(frozen=True, slots=True)
class Update:
    record: UpdateRecord
    text: str
    reason: Reason = "new"
    score: float = 1.0
    is_rewrite: bool = False
    is_outcome: bool = False
    """It reports a verdict, a result or a decision."""
    contradicted: tuple[bytes, ...] = ()
    """The fingerprints of the earlier updates that it denies or retracts."""

    @property
    def sentence(self) -> ArticleSentence:
        return self.record.sentence


class Repeat(NamedTuple):
    """A sentence that reports the fact of an update, and replaces it if the update's article is removed."""

    update_fingerprint: bytes
    sentence: ArticleSentence


@dataclass(frozen=True, slots=True)
class Selection:
    updates: list[Update] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class SelectionContext:
    """What the tracker knows about an article beyond its text."""

    timestamp: float
    """The latest time of the story's articles, including this one."""
    detail: int
    is_late: bool = False
    new_tolls: Mapping[int, Sequence[CountKey]] = field(default_factory=dict)
    """The tolls that each sentence changed, by sentence index."""
    repeated_indices: frozenset[int] = frozenset()
    """The sentences that have the very words of an update."""
    has_struck_count: Callable[[ArticleSentence], bool] = lambda sentence: False
    has_outdated_count: Callable[[ArticleSentence], bool] = lambda sentence: False


class UpdateSelector(Protocol):
    def select_updates(self, article: ParsedArticle, context: SelectionContext) -> Selection:
        """Decide on each sentence of `article` in order."""

    def observe_article(self, article: ParsedArticle, timestamp: float) -> list[Repeat]:
        """Take in `article` without emitting an update."""

    def build_records(self, sentences: Sequence[ArticleSentence]) -> list[UpdateRecord]:
        """Return the records of updates that were stored without one."""

    def add_record(self, record: UpdateRecord) -> None:
        """Take in a stored update."""

    def export_state(self) -> SelectorState:
        """Return the state that the records do not hold. It contains no text."""

    def import_state(self, state: SelectorState) -> None:
        """Restore the result of `export_state`, after `add_record` has been called for each update."""
