"""The selector's features that tell an incident's main reports from its side stories."""

import numpy as np
from numpy.typing import ArrayLike

from app.summary.selection.assessment import Assessment
from models.core.datatypes import Coverage, Floats, Integers

_FEATURE_COUNT = 21


def describe_reports(assessment: Assessment) -> list[ArrayLike]:
    """Return feature columns for the shortlisted rows. They are zero for a single report."""
    candidates, rows, reports = assessment.task.candidates, assessment.rows, assessment.reports
    chronology, topic_cosines = candidates.chronology, assessment.topic_cosines
    if not chronology.reports.any():
        return list(np.zeros((_FEATURE_COUNT, len(rows))))
    last_report = chronology.reports.max()
    shortlisted_reports, leads, report_indices = np.unique(reports, return_index=True, return_inverse=True)
    is_other = reports[:, None] != shortlisted_reports
    other_counts = np.maximum(is_other.sum(1), 1)
    is_member = report_indices == np.arange(len(leads))[:, None]
    nearest_cosines = np.array([topic_cosines[:, members].max(1) for members in is_member]).T
    # The main event is what the other reports mention too, in their leads or in their background.
    shared = [
        (topic_cosines[:, leads] * is_other).sum(1) / other_counts,
        (nearest_cosines * is_other).sum(1) / other_counts,
        *_measure_recurrence(candidates.scores.coverage, chronology.reports, rows),
    ]
    shared = [column - column.mean() for column in shared]
    is_later = reports[:, None] < reports
    outcomes = assessment.get_labels("outcome") * (1 - assessment.get_labels("background"))
    return [
        *shared,
        *(column[leads][report_indices] for column in shared),
        reports / last_report,
        reports == 0,
        reports == last_report,
        np.log1p(chronology.age_days[rows]),
        np.log1p(chronology.age_days.max() - chronology.age_days[rows]),
        (assessment.fact_cosines * is_later).max(1),
        (assessment.fact_cosines * is_later.T).max(1),
        (topic_cosines * outcomes * is_later).max(1),
        (outcomes * is_later.T).max(1),
    ]


def _measure_recurrence(coverage: Coverage | None, reports: Integers, rows: Integers) -> list[Floats]:
    """Return four means over the concepts of each of `rows`, given the `reports` of all rows.

    They are of the fraction of other reports that have the concept, of the same weighted by its odds, of
    whether only the row's report has it, and of whether that report introduced it and a later one repeats it.
    """
    if coverage is None:
        return list(np.zeros((4, len(rows)), np.float32))
    report_count = int(reports.max()) + 1
    uses = coverage.concepts.astype(np.int64) * report_count + np.repeat(reports, np.diff(coverage.offsets))
    concepts, concept_reports = np.divmod(np.unique(uses), report_count)
    first_reports = np.zeros(len(coverage.odds), np.int64)
    first_reports[concepts[::-1]] = concept_reports[::-1]

    row_concepts = [coverage.concepts[coverage.offsets[row] : coverage.offsets[row + 1]] for row in rows]
    sizes = np.array(list(map(len, row_concepts)))
    selected = np.concatenate(row_concepts)
    fractions = (np.bincount(concepts)[selected] - 1) / (report_count - 1)
    is_introduced = first_reports[selected] == np.repeat(reports[rows], sizes)
    weights = np.minimum(coverage.odds[selected], np.median(coverage.odds[selected]) * 10)
    columns = [fractions, fractions * weights, fractions == 0, is_introduced & (fractions > 0), weights]
    sums = np.add.reduceat(np.array(columns, np.float32), np.cumsum(sizes) - sizes, axis=1)
    return [sums[0] / sizes, sums[1] / sums[4], sums[2] / sizes, sums[3] / sizes]
