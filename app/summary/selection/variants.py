"""Revised forms of a sentence, of which selection may take one in place of the sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from app.summary.response import Revision
from models.core.analysis import SentenceAnalysis

type RequirementKind = Literal["previous", "next", "quotation", "name", "date", "denial"]


@dataclass(frozen=True, slots=True)
class Variant:
    text: str
    """The revised sentence, as one line."""
    revisions: tuple[Revision, ...]
    loss: float
    """The fraction of the sentence's value that the variant loses, or risks by an uncertain deletion."""
    resolves: frozenset[RequirementKind] = frozenset()
    """The requirements that the variant no longer has: `previous` without its connective, for example."""
    is_clarified: bool = False
    """Whether it has lost a dateline, or gained a date."""

    @property
    def is_shortened(self) -> bool:
        """Whether it lacks any of the sentence's content."""
        return self.loss > 0


@dataclass(frozen=True, slots=True)
class Item:
    """A shortlisted row as it stands, or one of its variants."""

    position: int
    """The row's index in the shortlist."""
    cost: int
    variant: Variant | None = None


type VariantSource = Callable[[int, SentenceAnalysis], Sequence[Variant]]
"""Returns the variants of a row, given its analysis."""
