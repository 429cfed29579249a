"""The constraints of a long extract. They use the static analysis, since the encoder would take minutes."""

from collections import deque
from collections.abc import Container, Iterable, Sequence

import numpy as np

from app.summary.selection.redundancy import compute_paraphrase_degree
from app.summary.selection.requirements import (
    HARD_PENALTY,
    LIKELY,
    compute_defect_penalty,
    find_context_requirements,
    is_unanswered_allegation,
)
from app.summary.selection.supersession import Supersession
from app.summary.selection.task import SelectionTask
from models.core.analysis import Labels
from models.core.datatypes import Floats

_MAX_GROUP_ROWS = 10
_MAX_DENIAL_DISTANCE = 10
# Comparing with every selected row would take quadratic time.
_MAX_COMPARED_ROWS = 100


class ExtractRules:
    def __init__(self, task: SelectionTask) -> None:
        assert task.analysis is not None
        self._task, self._candidates, self._source = task, task.candidates, task.analysis.to_static()
        self._labels: dict[int, Labels] = {}
        self._vectors: dict[int, Floats] = {}
        self._superseded: set[int] | None = None
        self._recent_vectors = deque[Floats](maxlen=_MAX_COMPARED_ROWS)

    def prepare_rows(self, rows: Sequence[int]) -> None:
        """Analyse a batch of `rows`. The first batch, which has the best, decides what is superseded."""
        self._resolve_needs(rows)
        if rows and self._candidates.chronology.reports.any():
            analyses = dict(zip(rows, self._source([self._candidates.texts[r] for r in rows]), strict=True))
            self._vectors = {row: analysis.fact_vector for row, analysis in analyses.items()}
            if self._superseded is None:
                penalties = Supersession(self._candidates, analyses).penalties
                self._superseded = {row for row, penalty in penalties.items() if penalty >= HARD_PENALTY}

    def find_group(self, row: int, selected: Container[int]) -> list[int]:
        """Return `row` and the unselected rows that it needs, or none if it must stay out."""
        group = [row]
        for member in group:
            if member not in self._candidates.needed_rows:
                self._resolve_needs([member])
            needed = self._candidates.needed_rows[member]
            is_excluded = self._task.struck[member] or member in (self._superseded or ())
            if needed is None or is_excluded or len(group) > _MAX_GROUP_ROWS:
                return []
            group += [other for other in needed if other not in selected and other not in group]
        return [] if row in self._vectors and self._repeats_recent_row(row) else group

    def _resolve_needs(self, rows: Iterable[int]) -> None:
        """Find what `rows` need, and what those rows need in turn, with one batch of labels a round."""
        needed_rows = self._candidates.needed_rows
        for _ in range(_MAX_GROUP_ROWS):
            if not (pending := sorted({row for row in rows if row not in needed_rows})):
                break
            self._add_labels(pending)
            needed_rows.update({row: self._find_needed_rows(row) for row in pending})
            rows = [other for row in pending for other in needed_rows[row] or ()]

    def _find_needed_rows(self, row: int) -> set[int] | None:
        """Return the rows that `row` needs directly, or None if it is not fit to print."""
        labels = self._labels[row]
        if compute_defect_penalty(self._candidates, row, labels) >= HARD_PENALTY:
            return None
        requirements = find_context_requirements(self._candidates, row, labels)
        alternatives = [rows for _, rows, penalty in requirements if penalty >= HARD_PENALTY]
        if not all(alternatives):
            return None
        needed = {rows[0] for rows in alternatives}
        if is_unanswered_allegation(labels):
            following = range(row + 1, min(row + 1 + _MAX_DENIAL_DISTANCE, len(self._candidates.texts)))
            self._add_labels(following)
            needed.update([other for other in following if self._labels[other]["denial"] > LIKELY][:1])
        return needed

    def _repeats_recent_row(self, row: int) -> bool:
        cosines = (
            np.array(self._recent_vectors) @ self._vectors[row]
            if self._recent_vectors
            else np.zeros(1, np.float32)
        )
        if not (is_repeat := bool(compute_paraphrase_degree(cosines).max() > LIKELY)):
            self._recent_vectors.append(self._vectors[row])
        return is_repeat

    def _add_labels(self, rows: Iterable[int]) -> None:
        if new_rows := [row for row in rows if row not in self._labels]:
            labels = self._source.analyzer.predict_labels([self._candidates.texts[row] for row in new_rows])
            self._labels.update(zip(new_rows, labels, strict=True))
