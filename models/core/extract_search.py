"""Finds the best extracts within a budget, by beam search from the first sentence to the last."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.core.datatypes import Floats, Integers

type Extracts = NDArray[np.bool_]
"""Extracts by items: whether the extract holds the item."""

_BEAM_WIDTH, _MIN_WIDTH_PER_ITEM = 120, 2
# Items overlap, so a unit of budget buys less than their scores alone suggest.
_PRICE_DISCOUNT = 0.7


@dataclass(frozen=True, slots=True)
class SearchProblem:
    """An *item* is a sentence or one of its variants. An extract's score is the sum of the scores below."""

    positions: Integers
    """Each item's sentence, ascending. An extract holds at most one item of a sentence."""
    costs: Floats
    limit: float
    item_scores: Floats
    opening_scores: Floats
    """For the item that comes first."""
    closing_scores: Floats
    """For the item that comes last."""
    transition_scores: Floats
    """Earlier by later items, for two that are consecutive in the extract."""
    pair_scores: Floats
    """Earlier by later items, for any two in the extract."""
    count_scores: Floats
    """For an extract of one item, two items, and so on. No extract is longer than this array."""
    fill_score: Floats
    """A scalar that is multiplied by the square of the fraction of `limit` that is spent."""
    requirement_owners: Integers
    requirement_satisfiers: Floats
    """Requirements by items, 0 or 1. A requirement of an item in the extract is met by any satisfier."""
    requirement_penalties: Floats


def find_best_extracts(problem: SearchProblem, count: int = 1) -> Extracts:
    """Return up to `count` non-empty extracts within `problem.limit`, best first. None if no item fits."""
    finished = list(_search_levels(problem, count))
    if not finished:
        return np.zeros((0, len(problem.positions)), dtype=bool)
    extracts, scores = map(np.concatenate, zip(*finished, strict=True))
    best: Extracts = extracts[np.argsort(-scores, kind="stable")[:count]] > 0
    return best


def _search_levels(problem: SearchProblem, count: int) -> Iterator[tuple[Floats, Floats]]:
    """Yield the best `count` extracts of each size, and their scores.

    The beam keeps some prefixes for each last item, since only those have the same continuations.
    """
    size = len(problem.positions)
    width = max(_BEAM_WIDTH // size, _MIN_WIDTH_PER_ITEM)
    identity, columns = np.eye(size, dtype=np.float32), np.arange(size)
    owners, satisfiers = problem.requirement_owners, problem.requirement_satisfiers
    ownership = identity[owners]
    is_later = problem.positions[:, None] < problem.positions
    transitions = np.where(is_later, problem.transition_scores, np.float32(-np.inf))
    price = _compute_price(problem)

    beam = np.zeros((1, size), np.float32)
    scores, costs, steps = np.zeros(1, np.float32), np.zeros(1, np.float32), problem.opening_scores[None]
    for count_score in problem.count_scores:
        # Prefixes by items: the prefix with the item appended. An item may meet an earlier one's requirement.
        penalties = (beam @ satisfiers.T == 0) * problem.requirement_penalties
        next_scores = scores[:, None] + problem.item_scores + steps + beam @ problem.pair_scores
        next_scores += (penalties * beam[:, owners]) @ satisfiers - penalties @ ownership
        next_costs = costs[:, None] + problem.costs
        next_scores[next_costs > problem.limit] = -np.inf
        totals = next_scores + problem.closing_scores + problem.fill_score * (next_costs / problem.limit) ** 2
        best = totals.argmax()[None] if count == 1 else np.argsort(-totals, axis=None)[:count]
        parents, items = np.divmod(best[totals.flat[best] > -np.inf], size)
        if not len(items):
            return
        yield beam[parents] + identity[items], totals[parents, items] + count_score

        ranking = np.argsort(price * next_costs - next_scores, axis=0, kind="stable")[:width]
        ranks, items = np.nonzero(next_scores[ranking, columns] > -np.inf)
        parents = ranking[ranks, items]
        beam, steps = beam[parents] + identity[items], transitions[items]
        scores, costs = next_scores[parents, items], next_costs[parents, items]


def _compute_price(problem: SearchProblem) -> float:
    """Return the score of a unit of budget: the score per cost of the first item that would not fit."""
    densities = np.maximum(problem.item_scores, 0) / np.maximum(problem.costs, 1)
    order = np.argsort(-densities, kind="stable")
    last = min(int(np.searchsorted(np.cumsum(problem.costs[order]), problem.limit)), len(order) - 1)
    return _PRICE_DISCOUNT * float(densities[order[last]])
