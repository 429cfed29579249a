"""Chooses the rows that a summary may be made of, and has them analysed.

The encoder takes milliseconds a sentence, so it reads only these. The static analysis screens the rest for
the outcomes, corrections and denials that a model trained on news leads overlooks.
"""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from app.casualties.counts import may_contain_count
from app.summary.selection.genre import Genre
from app.summary.selection.requirements import (
    LIKELY,
    Analyses,
    find_context_requirements,
    may_be_allegation,
)
from app.summary.selection.task import SelectionTask
from models.core.analysis import Labels, SentenceAnalysis, SentenceLabel
from models.core.datatypes import Floats, Integers

_MAX_FULLY_ANALYZED_ROWS, _MAX_FULLY_ANALYZED_WORDS = 40, 320
# Editors take most sentences from the top of a report, so those get this fraction of the shortlist.
_OPENING_FRACTION, _MAX_OPENING_ROWS = 0.75, 6
_MIN_BEST_ROWS, _BEST_ROWS_PER_SENTENCE = 6, 2.2
_MIN_FITTING_ROWS = 3
_SCREENED_ROWS_PER_END = 60
_SCREENED_ROWS_PER_ARTICLE = 4
_SCREENED_DENIALS = _SCREENED_TOLLS = 3
_MIN_SCREENING_PROBABILITY = 0.15
_CONTEXT_ROUNDS = 2


def analyze_shortlist(task: SelectionTask, priorities: Floats, genre: Genre) -> Analyses:
    """Return the analyses of the rows with the highest `priorities`, and of the context that they need."""
    candidates, source = task.candidates, task.analysis
    assert source is not None
    analyses: dict[int, SentenceAnalysis] = {}

    def analyze_rows(rows: Iterable[int]) -> list[int]:
        new_rows = sorted(_add_quotations(task, rows) - analyses.keys())
        analyses.update(zip(new_rows, source([candidates.texts[row] for row in new_rows]), strict=True))
        return new_rows

    if (
        len(candidates.texts) <= _MAX_FULLY_ANALYZED_ROWS
        and candidates.words.sum() <= _MAX_FULLY_ANALYZED_WORDS
    ):
        analyze_rows(range(len(candidates.texts)))
        return analyses
    new_rows = analyze_rows([*task.pinned, *_find_best_rows(task, priorities)])
    needed = _screen_rows(task, analyses, genre)
    for _ in range(_CONTEXT_ROUNDS):
        needed += [
            other
            for row in new_rows
            for requirement in find_context_requirements(candidates, row, analyses[row].labels)
            if requirement.penalty >= 1
            for other in requirement.rows
        ]
        new_rows, needed = analyze_rows(needed), []
    return analyses


def _find_best_rows(task: SelectionTask, priorities: Floats) -> list[int]:
    candidates, budget = task.candidates, task.budget
    ranking = np.argsort(-priorities, kind="stable")
    ranking = ranking[(task.distinct & ~candidates.headings)[ranking]]
    body_rows = np.flatnonzero(~task.struck & ~candidates.headings)
    reports = candidates.chronology.reports[body_rows]
    starts = np.unique(reports, return_index=True)[1]
    opening_count = round(_OPENING_FRACTION * task.shortlist_size)
    if len(starts) > opening_count:
        starts = starts[np.linspace(0, len(starts) - 1, opening_count).round().astype(int)]
    depth = min(opening_count // max(len(starts), 1), _MAX_OPENING_ROWS)
    openings = body_rows[np.minimum(starts[:, None] + np.arange(depth), len(body_rows) - 1)].ravel()
    count = _MIN_BEST_ROWS if len(starts) == 1 else task.shortlist_size - opening_count
    count = max(count, round(_BEST_ROWS_PER_SENTENCE * budget.expected_sentences))
    fitting = ranking[budget.costs[ranking] <= budget.limit][:_MIN_FITTING_ROWS]
    return [int(row) for part in (openings, ranking[:count], fitting) for row in part]


def _screen_rows(task: SelectionTask, analyses: Analyses, genre: Genre) -> list[int]:
    """Return the likeliest outcomes, corrections and denials, where `analyses` suggest that they matter."""
    candidates = task.candidates
    rows = np.flatnonzero(task.distinct & ~candidates.headings)
    screened = []
    if candidates.chronology.reports.any():
        screened += _find_latest_tolls(task, rows)
    elif genre == "interview":
        first_question = next(row for row, text in enumerate(candidates.texts) if text.endswith("?"))
        screened += range(first_question, min(first_question + 3, len(candidates.texts)))
    elif genre != "article" or all(
        analyses[row].labels["standalone"] < LIKELY for row in sorted(analyses)[:2]
    ):
        # A text that does not open with its news has it further down.
        labels = _predict_labels(task, rows)
        screened += _select_top_rows(labels, "outcome", 1 + round(task.budget.expected_sentences))
        screened += _select_top_rows(labels, "correction", 1)
    allegation_documents = [
        candidates.documents[row] for row, a in analyses.items() if may_be_allegation(a.labels)
    ]
    if allegation_documents:
        labels = _predict_labels(task, rows[np.isin(candidates.documents[rows], allegation_documents)])
        screened += _select_top_rows(labels, "denial", _SCREENED_DENIALS)
    return screened


def _find_latest_tolls(task: SelectionTask, rows: Integers) -> list[int]:
    candidates = task.candidates
    rows = rows[candidates.positions[rows] < _SCREENED_ROWS_PER_ARTICLE]
    latest_first = rows[np.argsort(-candidates.chronology.reports[rows], kind="stable")].tolist()
    tolls = (
        row for row in latest_first if may_contain_count(candidates.texts[row], candidates.get_lang(row))
    )
    return list(islice(tolls, _SCREENED_TOLLS))


def _predict_labels(task: SelectionTask, rows: Integers) -> dict[int, Labels]:
    """Return the static labels of `rows`, or of those at either end if there are many."""
    assert task.analysis is not None
    screened = sorted({*rows[:_SCREENED_ROWS_PER_END].tolist(), *rows[-_SCREENED_ROWS_PER_END:].tolist()})
    texts = [task.candidates.texts[row] for row in screened]
    if task.analysis.is_static:  # The full analyses are cached, and serve the rows that are added later.
        labels = [analysis.labels for analysis in task.analysis(texts)]
    else:
        labels = task.analysis.analyzer.predict_labels(texts)
    return dict(zip(screened, labels, strict=True))


def _select_top_rows(labels: dict[int, Labels], label: SentenceLabel, count: int) -> list[int]:
    ranking = sorted(labels, key=lambda row: -labels[row][label])
    return [row for row in ranking[:count] if labels[row][label] > _MIN_SCREENING_PROBABILITY]


def _add_quotations(task: SelectionTask, rows: Iterable[int]) -> set[int]:
    """Return `rows` with the other sentences of the quotations that they are part of."""
    extended = set[int]()
    for row in rows:
        start = end = row
        while task.candidates.get_quotation_state(start).starts_inside:
            start -= 1
        while task.candidates.get_quotation_state(end).ends_inside:
            end += 1
        extended.update(range(start, end + 1))
    return extended
