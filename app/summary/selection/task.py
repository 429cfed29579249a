"""The input and the output of selection."""

from collections.abc import Callable
from dataclasses import dataclass, field

from app.summary.analysis_source import AnalysisSource
from app.summary.selection.candidates import Candidates
from app.summary.selection.length_budget import LengthBudget, Mask
from app.summary.selection.variants import Variant, VariantSource
from models.core.datatypes import Floats


@dataclass(frozen=True, slots=True)
class SelectionTask:
    candidates: Candidates
    budget: LengthBudget
    distinct: Mask
    """One row for each sentence that is not struck. A duplicate is selected only as another row's context."""
    struck: Mask
    pinned: list[int]
    relevance: Floats | None
    """With a focus that the text mentions: from 0 to 1 for each row."""
    analysis: AnalysisSource | None
    """None for a baseline, which takes sentences by score alone."""
    shortlist_size: int
    """About how many rows of several articles are analysed."""
    get_variants: VariantSource | None = None
    check_cancelled: Callable[[], None] = lambda: None
    """Raises if the request has been cancelled."""


@dataclass(frozen=True, slots=True)
class Selection:
    rows: list[int]
    variants: dict[int, Variant] = field(default_factory=dict)
    """By row, for the rows that are printed revised."""
    omitted_denials: dict[int, int] = field(default_factory=dict)
    """For each selected allegation whose denial is not selected, the row of the denial."""
