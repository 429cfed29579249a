"""Picklable output types of the sentence analysis, which maps one text to one `SentenceAnalysis`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from models.core.datatypes import Floats, Integers

ANALYSIS_MODEL = "analysis"
STATIC_ANALYSIS_MODEL = "analysis-static"

type SentenceLabel = Literal[
    "standalone",
    "needs_previous",
    "needs_next",
    "caption",
    "headline",
    "promotion",
    "desk_note",
    "about",
    "small_talk",
    "allegation",
    "denial",
    "outcome",
    "correction",
    "provisional",
    "background",
    "key",
]
type Labels = Mapping[SentenceLabel, float]
type CountSubject = Literal["dead", "injured", "missing", "displaced", "hospitalised", "casualties"]
type CountRole = Literal[
    "total", "addend", "part", "increment", "correction", "previous", "forecast", "other_event", "found"
]

SENTENCE_LABELS: tuple[SentenceLabel, ...] = get_args(SentenceLabel.__value__)
BOILERPLATE_LABELS: tuple[SentenceLabel, ...] = (
    "caption",
    "headline",
    "promotion",
    "desk_note",
    "about",
    "small_talk",
)
"""The labels of text that is not part of the story."""
COUNT_SUBJECTS: tuple[CountSubject, ...] = get_args(CountSubject.__value__)
COUNT_ROLES: tuple[CountRole, ...] = get_args(CountRole.__value__)


@dataclass(frozen=True, slots=True)
class CountMention:
    """The words that give the value of a casualty count, in code points of the analysed text."""

    start: int
    end: int
    subject: CountSubject
    role: CountRole
    probability: float
    """The probability that the words are a casualty count of any subject."""


@dataclass(frozen=True, slots=True, eq=False)
class SentenceAnalysis:
    """Predictions for one text. They depend on that text alone, so they can be cached."""

    topic_vector: Floats
    """A unit vector for topics, retrieval and grouping. Unrelated texts have a cosine of about 0.5."""
    fact_vector: Floats
    """A unit vector whose cosine with another estimates sameness of meaning: 0 is unrelated, 1 equivalent."""
    labels: Labels
    """The probability of each label. docs/analysis.md defines them."""
    counts: tuple[CountMention, ...]
    token_offsets: Integers
    """One (start, end) row for each word, number or punctuation mark."""
    deletion_probabilities: Floats
    """For each token, the probabilities that it is in a deletable span, the first of one, and the last."""


class StaticAnalysisBundle(Protocol):
    def __call__(self, texts: Sequence[str], /) -> list[SentenceAnalysis]: ...
    def predict_labels(self, texts: Sequence[str]) -> list[Labels]: ...
