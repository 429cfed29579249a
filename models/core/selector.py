"""The input and output types of the selector, which scores extracts as an editor would choose them."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from models.core.datatypes import Floats, Integers
from models.core.extract_search import SearchProblem

SELECTOR_MODEL = "selector"


class SelectorInputs(NamedTuple):
    """Features of the shortlisted sentences of one request."""

    context: Floats
    """Of the text and the length as a whole."""
    sentences: Floats
    pairs: Floats
    """Earlier by later sentences."""
    items: Floats
    """Of what revision changed in each item."""
    positions: Integers
    """Each item's sentence."""
    max_count: int


@dataclass(frozen=True, slots=True)
class SelectorScores:
    """Additions to the SearchProblem fields of the same names, in log-odds."""

    item_scores: Floats
    opening_scores: Floats
    closing_scores: Floats
    transition_scores: Floats
    pair_scores: Floats
    count_scores: Floats
    fill_score: Floats

    def add_to(self, problem: SearchProblem, weight: float = 1.0) -> SearchProblem:
        names = [field.name for field in fields(self)]
        return replace(
            problem, **{name: getattr(problem, name) + weight * getattr(self, name) for name in names}
        )
