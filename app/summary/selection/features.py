"""Describes the shortlisted rows to the selector. After any change here, it must be trained again."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from app.summary.selection.assessment import Assessment
from app.summary.selection.length_budget import AUTO_MAX_WORDS
from app.summary.selection.report_features import describe_reports
from app.summary.selection.variants import Item
from models.core.analysis import BOILERPLATE_LABELS, SENTENCE_LABELS
from models.core.datatypes import Floats
from models.core.selector import SelectorInputs

_BOILERPLATE_COLUMNS = [SENTENCE_LABELS.index(label) for label in BOILERPLATE_LABELS]
_GENRES = ("interview", "press_release", "proceedings")
_REQUIREMENT_KINDS = ("quotation", "name", "date", "denial")
# The selector was trained on lengths of up to this many words, and sees longer ones as this.
_MAX_BUDGET_WORDS = 110
_MAX_PENALTY = 2.0
_USUAL_FILL = 0.8


def build_selector_inputs(assessment: Assessment, items: Sequence[Item], max_count: int) -> SelectorInputs:
    positions = np.array([item.position for item in items])
    is_boilerplate = assessment.labels[:, _BOILERPLATE_COLUMNS].max(1)
    columns = [
        *assessment.labels.T,
        *_describe_texts(assessment, items),
        *_describe_surroundings(assessment, is_boilerplate),
        *describe_reports(assessment),
    ]
    needs_previous = assessment.get_labels("needs_previous")
    return SelectorInputs(
        context=np.array(_describe_context(assessment), np.float32),
        sentences=np.array(columns, np.float32).T,
        pairs=_describe_pairs(assessment, is_boilerplate),
        items=np.array([_describe_item(item, needs_previous[item.position]) for item in items], np.float32),
        positions=positions,
        max_count=max_count,
    )


def _describe_context(assessment: Assessment) -> list[float]:
    task, candidates = assessment.task, assessment.task.candidates
    is_limited = task.budget.kind != "auto"
    words = min(task.budget.expected_sentences * candidates.words.mean(), _MAX_BUDGET_WORDS)
    return [
        is_limited,
        is_limited * np.log(max(words, 1) / _MAX_BUDGET_WORDS),
        len(candidates.incident) > 1,
        candidates.chronology.is_dated,
        float(np.log1p(candidates.chronology.age_days.max())),
        np.log(len(candidates.texts)),
        candidates.lang == "cs",
        task.analysis is not None and task.analysis.is_static,
        *(assessment.genre == genre for genre in _GENRES),
    ]


def _describe_texts(assessment: Assessment, items: Sequence[Item]) -> list[ArrayLike]:
    candidates, budget, rows = assessment.task.candidates, assessment.task.budget, assessment.rows
    words = candidates.words[rows]
    fractions = words / AUTO_MAX_WORDS if budget.kind == "auto" else budget.costs[rows] / max(budget.limit, 1)
    # The selector knows an exact count only as a budget that so many sentences mostly fill.
    fractions = fractions * (_USUAL_FILL if budget.kind == "exact" else 1)
    fitting_positions = {item.position for item in items}
    kinds = [{r.kind for r in requirements} for requirements in assessment.requirements]
    subjects = [
        {count.subject for count in analysis.counts if count.role not in ("other_event", "previous")}
        for analysis in assessment.analyses
    ]
    return [
        assessment.valuation.values[rows],
        assessment.valuation.priorities[rows],
        candidates.scores.probabilities[rows],
        np.log(words),
        np.minimum(fractions, _MAX_PENALTY),
        [position in fitting_positions for position in range(len(rows))],
        np.minimum(assessment.defects, _MAX_PENALTY),
        np.minimum(assessment.staleness, _MAX_PENALTY),
        *([kind in row_kinds for row_kinds in kinds] for kind in _REQUIREMENT_KINDS),
        assessment.has_digit,
        assessment.has_match_score,
        [text.endswith("?") for text in assessment.texts],
        [any(mark in text for mark in '"„“') for text in assessment.texts],
        [sum(not word.islower() for word in text.split()[1:]) for text in assessment.texts] / words,
        list(map(bool, subjects)),
        ["dead" in row_subjects for row_subjects in subjects],
        assessment.has_toll,
        [candidates.get_lang(row) != candidates.lang for row in assessment.row_list],
    ]


def _describe_surroundings(assessment: Assessment, is_boilerplate: Floats) -> list[ArrayLike]:
    """Return features of each row's position in its report, and of the rows before and after it."""
    task, rows, reports = assessment.task, assessment.rows, assessment.reports
    candidates = task.candidates
    # Headings and struck rows are not counted, so the first row that could be printed has the depth 0.
    body_counts = np.cumsum(~candidates.headings & ~task.struck)
    starts = np.flatnonzero(np.diff(candidates.chronology.reports, prepend=-1))
    report_indices = np.searchsorted(starts, rows, "right") - 1
    first_rows = starts[report_indices]
    depths = body_counts[rows] - np.append(0, body_counts)[first_rows] - 1
    sizes = np.append(starts[1:], len(candidates.texts))[report_indices] - first_rows
    is_earlier = assessment.is_earlier_in_report
    is_previous = is_earlier * (rows[:, None] == rows + 1)
    is_lead = (reports[:, None] == reports) * (depths == 0)
    standalone, needs_previous = assessment.get_labels("standalone"), assessment.get_labels("needs_previous")
    outcome, key = assessment.get_labels("outcome"), assessment.get_labels("key")
    values = assessment.valuation.values[rows]
    fits = (task.budget.kind != "maximum") | (task.budget.costs[rows] <= task.budget.limit)
    neighbor_features = np.array([is_boilerplate, standalone, needs_previous, outcome, values, fits]).T
    return [
        *(depths == depth for depth in range(3)),
        np.log1p(np.maximum(depths, 0)),
        (rows - first_rows + 1) / sizes,
        *(is_previous @ neighbor_features).T,
        *(is_previous.T @ neighbor_features).T,
        *(is_lead @ neighbor_features).T,
        (is_lead * assessment.topic_cosines).sum(1),
        (is_earlier * assessment.fact_cosines).max(1),
        (is_earlier.T * assessment.fact_cosines).max(1),
        *((is_earlier * (label * (1 - is_boilerplate))).max(1) for label in (standalone, outcome, key)),
        (is_earlier.T * outcome).max(1),
        (is_earlier * assessment.get_labels("allegation")).max(1),
        (is_earlier.T * assessment.get_labels("denial")).max(1),
        assessment.topic_cosines.mean(1) - assessment.topic_cosines.mean(),
        is_previous @ [text.endswith("?") for text in assessment.texts],
    ]


def _describe_pairs(assessment: Assessment, is_boilerplate: Floats) -> Floats:
    candidates, rows = assessment.task.candidates, assessment.rows
    is_same_report = assessment.reports[:, None] == assessment.reports
    gaps = np.abs(rows - rows[:, None])
    boilerplate_counts = np.cumsum(is_boilerplate)
    skipped_boilerplate = boilerplate_counts - is_boilerplate - boilerplate_counts[:, None]
    age_days = candidates.chronology.age_days[rows]
    days = age_days[:, None] - age_days
    has_concept = np.sign(assessment.coverage)
    shared_concepts = has_concept @ has_concept.T
    speakers = np.array([candidates.sentences[row].speaker or "" for row in assessment.row_list])
    features = [
        is_same_report,
        is_same_report & (gaps == 1),
        is_same_report * np.log1p(np.maximum(gaps - 1 - skipped_boilerplate, 0)),
        np.sign(days) * np.log1p(np.abs(days)),
        assessment.fact_cosines,
        assessment.topic_cosines,
        assessment.redundancy,
        assessment.overlaps,
        shared_concepts / np.maximum(shared_concepts.diagonal(), 1),
        speakers[:, None] != speakers,
    ]
    return np.array(features, np.float32).transpose(1, 2, 0)


def _describe_item(item: Item, needs_previous: float) -> list[float]:
    if (variant := item.variant) is None:
        return [0.0] * 5
    return [
        variant.is_shortened,
        # The scale suits the learning rate.
        4 * variant.loss,
        variant.is_clarified,
        "name" in variant.resolves,
        needs_previous * ("previous" in variant.resolves),
    ]
