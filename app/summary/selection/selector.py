"""Selects a summary's rows: a pure function of the scores, the analyses and the options."""

from dataclasses import replace

import numpy as np

from app.summary.selection.composition import compose_summary
from app.summary.selection.greedy import select_greedily
from app.summary.selection.length_budget import LengthBudget
from app.summary.selection.task import Selection, SelectionTask
from app.summary.selection.valuation import Valuation
from models.core.datatypes import Floats

# Lifts a sentence on the focus over any other, while scores still order those that are equally relevant.
_GREEDY_FOCUS_WEIGHT = 2.0
# The search's time grows with the cube of the length, so a longer summary is selected greedily.
_MAX_COMPOSED_SENTENCES = 22


def select_summary(task: SelectionTask) -> Selection:
    """Return the selected rows, which include the pinned ones and are never none."""
    budget = task.budget
    all_rows = np.flatnonzero(task.distinct).tolist()
    if budget.kind == "exact":
        task = replace(task, budget=(budget := replace(budget, limit=min(budget.limit, len(all_rows)))))
    if budget.kind == "all" or (
        task.analysis is None and budget.kind in ("exact", "maximum") and budget.get_remainder(all_rows) >= 0
    ):
        return Selection(all_rows)
    utilities = _add_focus(task, task.candidates.scores.probabilities)
    if budget.kind == "threshold":
        rows_above_threshold = np.flatnonzero(task.distinct & (utilities >= budget.threshold)).tolist()
        selection = Selection(sorted({*task.pinned, *rows_above_threshold}))
    elif task.analysis is None:
        eligible = task.distinct & ~task.candidates.headings & (utilities >= budget.threshold)
        selection = Selection(select_greedily(task, eligible, utilities))
    elif plan := plan_composition(task):
        selection = compose_summary(*plan)
    else:
        selection = _select_long_extract(task)
    return _fill_shortfall(task, selection, utilities)


def plan_composition(task: SelectionTask) -> tuple[SelectionTask, Floats] | None:
    """Return the task and the rows' utilities for the composer, or None if the summary is too long for it."""
    scores, budget = task.candidates.scores, task.budget
    if budget.kind != "auto":
        is_short = budget.expected_sentences <= _MAX_COMPOSED_SENTENCES
        return (task, _compute_utilities(task)) if is_short else None
    # The model's threshold or cut-off suggests the number of sentences.
    utilities = _compute_utilities(task)
    count = max(1, len(task.pinned), int((utilities >= (1 if scores.clustering else budget.threshold)).sum()))
    by_count = LengthBudget(
        "auto", "sentences", np.ones_like(budget.costs), min(count, _MAX_COMPOSED_SENTENCES)
    )
    return replace(task, budget=by_count), utilities


def _select_long_extract(task: SelectionTask) -> Selection:
    priorities = _add_focus(
        task, Valuation(task.candidates, task.budget, _compute_utilities(task)).priorities
    )
    priorities[task.candidates.headings.argmin()] += 1  # The lead opens the extract.
    return Selection(select_greedily(task, task.distinct, priorities))


def _compute_utilities(task: SelectionTask) -> Floats:
    """Return the model's probabilities, plus 1 for each cluster's representative if the model clusters."""
    utilities = task.candidates.scores.probabilities.copy()
    if task.candidates.scores.clustering is not None:
        count = None if task.budget.kind == "auto" else max(round(task.budget.expected_sentences), 1)
        utilities[task.candidates.select_representatives(count, task.check_cancelled)] += 1
    return utilities


def _add_focus(task: SelectionTask, utilities: Floats) -> Floats:
    return utilities if task.relevance is None else utilities + _GREEDY_FOCUS_WEIGHT * task.relevance**2


def _fill_shortfall(task: SelectionTask, selection: Selection, utilities: Floats) -> Selection:
    """Complete an exact count, or an empty summary: with repeats, then headings, then what does not fit."""
    budget, rows = task.budget, sorted({*selection.rows, *task.pinned})
    shortfall = budget.limit - len(rows) if budget.kind == "exact" else int(not rows)
    if shortfall > 0:
        is_free = task.distinct.copy()
        is_free[rows] = False
        order = np.lexsort((-utilities, task.candidates.headings, budget.costs > budget.limit))
        rows = sorted([*rows, *order[is_free[order]][:shortfall].tolist()])
    return replace(selection, rows=rows)
