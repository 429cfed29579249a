"""Selects sentences one at a time by their own values, in linear time: for baselines and long extracts."""

from itertools import batched

import numpy as np

from app.summary.selection.extract_rules import ExtractRules
from app.summary.selection.length_budget import Mask
from app.summary.selection.redundancy import MAX_REPEATED_FRACTION, find_word_pairs
from app.summary.selection.task import SelectionTask
from models.core.datatypes import Floats

_ROWS_PER_BATCH = 256


def select_greedily(task: SelectionTask, eligible: Mask, utilities: Floats) -> list[int]:
    """Add `eligible` rows to the pinned ones, best first, while the budget lasts. Repeats are skipped."""
    texts, costs = task.candidates.texts, task.budget.costs.tolist()
    selected = set(task.pinned)
    remainder = task.budget.get_remainder(task.pinned)
    used_pairs = {pair for row in selected for pair in find_word_pairs(texts[row])}
    ranking = np.argsort(-utilities, kind="stable")
    rules = ExtractRules(task) if task.analysis else None
    for batch in batched(ranking[eligible[ranking]].tolist(), _ROWS_PER_BATCH, strict=False):
        task.check_cancelled()
        rows = [row for row in batch if costs[row] <= remainder]
        if rules:
            rules.prepare_rows(rows)
        for row in rows:
            if row in selected or costs[row] > remainder:
                continue
            group = rules.find_group(row, selected) if rules else [row]
            if not group or (cost := sum(costs[member] for member in group)) > remainder:
                continue
            pairs = find_word_pairs(texts[row])
            if len(pairs & used_pairs) <= MAX_REPEATED_FRACTION * len(pairs):
                used_pairs.update(pairs, *(find_word_pairs(texts[member]) for member in group[1:]))
                selected.update(group)
                remainder -= cost
    return sorted(selected)
