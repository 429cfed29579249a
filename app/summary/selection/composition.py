"""Composes a summary of ordinary length: the selector scores extracts, and the rules constrain them.

Scores are in the selector's log-odds. Weights convert the model's values and the rules' penalties to those.
"""

from collections.abc import Sequence

import numpy as np

from app.summary.selection.assessment import Assessment
from app.summary.selection.candidates import format_line
from app.summary.selection.features import build_selector_inputs
from app.summary.selection.length_budget import AUTO_MAX_WORDS
from app.summary.selection.priors import add_priors
from app.summary.selection.requirements import HARD_PENALTY, Requirement
from app.summary.selection.task import Selection, SelectionTask
from app.summary.selection.valuation import Valuation
from app.summary.selection.variants import Item
from models.core.datatypes import Floats
from models.core.extract_search import SearchProblem, find_best_extracts
from models.core.selector import SelectorInputs

_RULE_WEIGHT = 3.0
# The weight of the model's values. The selector reads them too, and needs no more at the lengths it knows.
_EXACT_COUNT_WEIGHT, _LONG_SUMMARY_WEIGHT, _OTHER_MODEL_WEIGHT = 18.0, 80.0, 60.0
_LONG_SUMMARY_WORDS = (100, 180)
_BRIEF_WORDS = (150, 300)
_CONTEXT_WEIGHT_PER_VALUE = 0.17
# Three sentences with one concept form three pairs, but repeat it only twice.
_OVERLAP_SENTENCE_COUNT = 8

_PARAPHRASE_PENALTY = 1.5
# A reader who asks for a long summary expects about that length.
_LONG_SUMMARY_SENTENCE_VALUE = 0.3
_CLARIFICATION_VALUE, _REVISION_PENALTY = 0.1, 0.03
_SHORTENING_PENALTY = 0.9
_MIN_FOCUSED_SENTENCE_VALUE = 0.3
_MAX_FOCUSED_CONTEXT_PENALTY = 6.0
# At the automatic length, the penalties for each sentence fewer than the model selects, and for each more.
_MISSING_SENTENCE_PENALTY, _EXTRA_SENTENCE_PENALTY = 0.1, 0.9
_MIN_AUTO_LIMIT = 5
_UNFITTING_DENIAL_FACTOR, _FITTING_DENIAL_FACTOR = 0.6, 2.0
_FORCING_SCORE = 5000.0


def compose_summary(task: SelectionTask, utilities: Floats) -> Selection:
    """Return the best extract within the budget. It is empty only if no shortlisted row fits."""
    return Composer(task, utilities).compose()


class Composer:
    def __init__(self, task: SelectionTask, utilities: Floats) -> None:
        self._task, budget = task, task.budget
        self.assessment = Assessment(task, Valuation(task.candidates, budget, utilities))
        self._value_weight = _choose_value_weight(task)
        self._is_focused = task.relevance is not None
        # Where the selector decides, it judges context itself.
        self._context_weight = self._value_weight * (1 if self._is_focused else _CONTEXT_WEIGHT_PER_VALUE)
        self._limit = {"maximum": budget.limit, "auto": AUTO_MAX_WORDS}.get(budget.kind, np.inf)
        costs = budget.costs if budget.kind == "maximum" else task.candidates.words
        self._costs: list[int] = costs[self.assessment.rows].tolist()
        self._pinned_cost = int(costs[task.pinned].sum())
        self.items = self._build_items()

    def compose(self) -> Selection:
        if not self.items or (self._pinned_cost >= self._limit and self._task.get_variants is None):
            return Selection(self._task.pinned)
        problem, inputs = self.build_problem()
        if not self._is_focused:
            assert self._task.analysis is not None
            problem = self._task.analysis.analyzer.score_extracts(inputs).add_to(problem)
            problem = add_priors(problem, self.assessment)
        items = [self.items[index] for index in np.flatnonzero(find_best_extracts(problem))]
        rows = [self.assessment.row_list[item.position] for item in items]
        variants = {row: item.variant for row, item in zip(rows, items, strict=True) if item.variant}
        omitted_denials = {
            row: requirement.rows[0]
            for row, item in zip(rows, items, strict=True)
            for requirement in self.assessment.requirements[item.position]
            if requirement.kind == "denial" and set(requirement.rows).isdisjoint(rows)
        }
        return Selection(rows, variants, omitted_denials)

    def build_problem(self) -> tuple[SearchProblem, SelectorInputs]:
        """Return the problem without the selector's scores, and the selector's inputs."""
        positions = np.array([item.position for item in self.items])
        costs = np.array([item.cost for item in self.items], np.float32)
        is_pinned = (self.assessment.rows[positions, None] == self._task.pinned).any(1)
        limit = self._limit
        if self._pinned_cost < limit:  # The search would otherwise spend the pinned rows' budget early.
            costs[is_pinned], limit = 0, limit - self._pinned_cost
        count_scores = self._score_counts(costs, limit)
        zeros = np.zeros(len(positions), np.float32)
        item_scores = self._score_items(positions) + _FORCING_SCORE * is_pinned
        problem = SearchProblem(
            positions=positions,
            costs=costs,
            limit=limit,
            item_scores=item_scores.astype(np.float32),
            opening_scores=zeros,
            closing_scores=zeros,
            transition_scores=np.outer(zeros, zeros),
            pair_scores=self._score_pairs()[positions][:, positions].astype(np.float32),
            count_scores=count_scores,
            fill_score=np.zeros((), np.float32),
            **self._build_requirement_table(positions),
        )
        return problem, build_selector_inputs(self.assessment, self.items, len(count_scores))

    def _build_items(self) -> list[Item]:
        """Return each row and its variants, where they fit. A pinned row is revised only if it must be."""
        task, assessment, items = self._task, self.assessment, []
        for position, row in enumerate(assessment.row_list):
            items.append(Item(position, self._costs[position]))
            is_fixed = row in task.pinned and self._pinned_cost <= self._limit
            if task.get_variants is None or is_fixed or assessment.defects[position] >= HARD_PENALTY:
                continue
            for variant in task.get_variants(row, assessment.analyses[position]):
                line = format_line(task.candidates.sentences[row], variant.text)
                cost = task.budget.compute_cost(line) if task.budget.kind == "maximum" else len(line.split())
                # Without a limit on words or characters, nothing needs to be shortened.
                if task.budget.kind == "maximum" or not variant.is_shortened:
                    items.append(Item(position, cost, variant))
        return [item for item in items if item.cost <= self._limit]

    def _score_items(self, positions: np.ndarray) -> Floats:
        assessment, budget = self.assessment, self._task.budget
        values = (assessment.values + assessment.focus_bonuses)[positions]
        for index, item in enumerate(self.items):
            if variant := item.variant:
                values[index] -= variant.loss * max(values[index], 0) + _REVISION_PENALTY
                values[index] -= _SHORTENING_PENALTY * variant.is_shortened
                values[index] += _CLARIFICATION_VALUE * variant.is_clarified
        if budget.kind == "maximum":
            length_values = np.array([item.cost for item in self.items]) / np.mean(self._costs)
            length_values *= _LONG_SUMMARY_SENTENCE_VALUE
            values += -_MIN_FOCUSED_SENTENCE_VALUE if self._is_focused else length_values
        penalties = self._weigh_penalties(assessment.defects) + self._weigh_penalties(assessment.staleness)
        scores: Floats = self._value_weight * values - penalties[positions]
        return scores

    def _score_pairs(self) -> Floats:
        assessment = self.assessment
        hard_penalty = (_RULE_WEIGHT + self._value_weight) * HARD_PENALTY
        paraphrase_penalties = _PARAPHRASE_PENALTY * self._context_weight * assessment.redundancy
        penalties = np.where(assessment.redundancy >= 1, hard_penalty, paraphrase_penalties)
        discount = 1 + self._task.budget.expected_sentences / _OVERLAP_SENTENCE_COUNT
        penalties += self._value_weight * assessment.overlaps / discount
        for pair in assessment.supersession.find_conflicts():
            if not self._task.struck[list(pair)].any():
                left, right = map(assessment.row_list.index, pair)
                penalties[left, right] = penalties[right, left] = hard_penalty
        return -penalties

    def _score_counts(self, costs: Floats, limit: float) -> Floats:
        budget = self._task.budget
        if budget.kind == "maximum":
            fitting_count = int((np.cumsum(np.sort(costs)) <= limit).sum())
            return np.zeros(max(1, min(fitting_count, len(self.assessment.rows))), np.float32)
        if budget.kind == "exact":
            return -_FORCING_SCORE * np.arange(budget.limit, dtype=np.float32)[::-1]
        surpluses = np.arange(1, max(budget.limit + 1, _MIN_AUTO_LIMIT) + 1) - budget.limit
        penalties = np.maximum(-_MISSING_SENTENCE_PENALTY * surpluses, _EXTRA_SENTENCE_PENALTY * surpluses)
        return (-self._value_weight * penalties).astype(np.float32)

    def _build_requirement_table(self, positions: np.ndarray) -> dict[str, np.ndarray]:
        assessment = self.assessment
        entries = [
            (index, requirement, penalty)
            for index, item in enumerate(self.items)
            for requirement in assessment.requirements[item.position]
            if not (item.variant and requirement.kind in item.variant.resolves)
            and (penalty := self._weigh_requirement(requirement, item))
        ]
        position_by_row = {row: position for position, row in enumerate(assessment.row_list)}
        satisfiers = np.zeros((len(entries), len(position_by_row)), np.float32)
        for index, (_, requirement, _) in enumerate(entries):
            for row in position_by_row.keys() & requirement.rows:
                satisfiers[index, position_by_row[row]] = 1
        return {
            "requirement_owners": np.array([index for index, _, _ in entries], int),
            "requirement_satisfiers": satisfiers[:, positions],
            "requirement_penalties": np.array([penalty for _, _, penalty in entries], np.float32),
        }

    def _weigh_requirement(self, requirement: Requirement, item: Item) -> float:
        kind, rows, penalty = requirement
        if self._is_focused:
            return self._value_weight * min(penalty, _MAX_FOCUSED_CONTEXT_PENALTY)
        if kind == "denial":
            return (_RULE_WEIGHT + self._value_weight) * penalty * self._weigh_denial(item, rows)
        if penalty >= HARD_PENALTY:
            return (_RULE_WEIGHT + self._value_weight) * penalty
        return (self._context_weight + _RULE_WEIGHT * (kind in ("name", "date"))) * penalty

    def _weigh_denial(self, allegation: Item, rows: Sequence[int]) -> float:
        """A denial that fits must come. One that can't is reported, since the allegation may be the news."""
        room = (self._limit - allegation.cost) * (self._task.budget.limit > 1)
        if not any(self.assessment.row_list[i.position] in rows and i.cost <= room for i in self.items):
            return _UNFITTING_DENIAL_FACTOR
        return 1 + _FITTING_DENIAL_FACTOR * self.assessment.analyses[allegation.position].labels["allegation"]

    def _weigh_penalties(self, penalties: Floats) -> Floats:
        """A hard penalty outweighs the model's values however much they weigh."""
        hard_weight = _RULE_WEIGHT + self._value_weight
        weights = np.where(penalties >= HARD_PENALTY, hard_weight, self._context_weight)
        return (penalties * weights).astype(np.float32)


def _choose_value_weight(task: SelectionTask) -> float:
    budget = task.budget
    if task.relevance is not None:
        return _RULE_WEIGHT
    if task.candidates.scores.coverage is None:  # Such a model is chosen for its own opinion.
        return _OTHER_MODEL_WEIGHT
    if budget.kind == "auto":
        return 0.0
    # An exact count of one article asks for its best sentences more than for a continuous text.
    is_ranking = budget.kind == "exact" and budget.limit > 1 and len(task.candidates.incident) == 1
    # In a brief the model's values say little, and the rest makes no sense without the lead.
    length_factor = np.interp(task.candidates.words.sum(), _BRIEF_WORDS, (0, 1))
    weights = _EXACT_COUNT_WEIGHT * is_ranking * length_factor, _LONG_SUMMARY_WEIGHT
    words = budget.expected_sentences * task.candidates.words.mean()
    return float(np.interp(words, _LONG_SUMMARY_WORDS, weights))
