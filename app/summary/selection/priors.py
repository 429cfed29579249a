"""An editor's preferences that the selector's labels show too seldom, or whose violation costs too much.

They are in log-odds, and are added to the trained selector's scores.
"""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from app.summary.selection.assessment import Assessment
from app.summary.selection.briefing_priors import compute_briefing_priors
from app.summary.selection.requirements import LIKELY
from models.core.datatypes import Floats
from models.core.extract_search import SearchProblem

_DELAYED_OUTCOME_BONUS, _PROCEEDINGS_OUTCOME_BONUS, _FIRST_ANSWER_BONUS = 4.0, 8.0, 3.0
_FINAL_SCORE_BONUS, _RELEASE_FACT_BONUS = 5.0, 3.0
_DEBATE_PENALTY = 3.0
_SKIPPED_LEAD_PENALTY, _SKIPPED_NEWS_LEAD_PENALTY = 3.5, 2.0
_GAP_PENALTY = 0.5
_REFUTATION_WEIGHT, _DEFECT_WEIGHT = 1.5, 2.0
_CORRECTION_BONUS = 3.0
_PARAPHRASE_PENALTY, _REPEATED_TOLL_PENALTY, _SECOND_LEAD_PENALTY = 5.0, 4.0, 2.5
_MIN_SECOND_LEAD_COSINE, _MIN_SAME_FIGURE_COSINE = 0.4, 0.5
_REPEATED_FIGURE_PENALTY = 3.0
_FIGURE = re.compile(r"\b(?!(?:19|20)\d\d\b)\d[\d,.]*\d\b")
_LEAD_ROW_COUNT = 2


def add_priors(problem: SearchProblem, assessment: Assessment) -> SearchProblem:
    positions, rows, reports = problem.positions, assessment.rows, assessment.reports
    is_gap = (reports[:, None] == reports) & (rows > rows[:, None] + 1)
    row_scores = _score_late_news(assessment) - _REFUTATION_WEIGHT * assessment.refutations
    row_scores -= _DEFECT_WEIGHT * np.maximum(assessment.defects - 1, 0)
    # A sentence that admits a mistake is followed by the one that puts it right.
    corrections = np.outer(assessment.get_labels("correction"), assessment.get_labels("key"))
    transition_scores = _CORRECTION_BONUS * corrections * (rows == rows[:, None] + 1) - _GAP_PENALTY * is_gap

    briefing = compute_briefing_priors(assessment)

    def add_scores(item_scores: Floats, position_scores: Floats) -> Floats:
        scores = position_scores[positions]
        return item_scores + (scores if scores.ndim == 1 else scores[:, positions]).astype(np.float32)

    return replace(
        problem,
        item_scores=add_scores(problem.item_scores, row_scores + briefing.row_bonuses),
        opening_scores=add_scores(
            problem.opening_scores, -_penalize_skipped_leads(assessment) - briefing.opening_penalties
        ),
        closing_scores=add_scores(problem.closing_scores, -briefing.closing_penalties),
        transition_scores=add_scores(
            problem.transition_scores, transition_scores - briefing.transition_penalties
        ),
        pair_scores=add_scores(problem.pair_scores, -_penalize_repeats(assessment)),
    )


def _penalize_skipped_leads(assessment: Assessment) -> Floats:
    """Return the penalty of each row for opening a summary in place of its report's lead."""
    reports = assessment.reports
    weights = _SKIPPED_NEWS_LEAD_PENALTY * assessment.get_labels("standalone") * assessment.get_labels("key")
    weights += _SKIPPED_LEAD_PENALTY * (assessment.genre == "article" and not reports.any())
    penalties: Floats = assessment.is_earlier_in_report @ (weights * assessment.leads)
    return penalties


def _penalize_repeats(assessment: Assessment) -> Floats:
    has_toll = assessment.has_toll
    penalties: Floats = _REPEATED_TOLL_PENALTY * np.outer(has_toll, has_toll).astype(np.float32)
    # A later sentence that could open the article, such as the first below a standfirst, tends to restate it.
    standalone = assessment.get_labels("standalone") * (not assessment.reports.any())
    is_similar = assessment.is_earlier_in_report.T * (assessment.fact_cosines > _MIN_SECOND_LEAD_COSINE)
    penalties += _SECOND_LEAD_PENALTY * np.outer(standalone, standalone) * is_similar
    figures = [set(_FIGURE.findall(text)) for text in assessment.texts]
    for left, right in zip(
        *np.nonzero(np.triu(assessment.fact_cosines > _MIN_SAME_FIGURE_COSINE, 1)), strict=True
    ):
        penalties[left, right] += _REPEATED_FIGURE_PENALTY * (not figures[left].isdisjoint(figures[right]))
    penalties += _PARAPHRASE_PENALTY * assessment.redundancy
    return penalties


def _score_late_news(assessment: Assessment) -> Floats:
    """Return the bonus of each row for being the news of a text that does not open with it."""
    if assessment.reports.any():
        return np.zeros(len(assessment.rows), np.float32)
    outcomes = np.maximum(assessment.get_labels("outcome"), assessment.get_labels("correction"))
    outcomes = outcomes * (1 - assessment.get_labels("background"))
    match assessment.genre:
        case "proceedings":
            return _score_decisions(assessment, outcomes)
        case "interview":
            is_question = np.array([text.endswith("?") for text in assessment.texts])
            is_question &= assessment.get_labels("small_talk") + assessment.get_labels("needs_previous") < 1
            is_answer = np.append(False, is_question[:-1]) & (assessment.defects < 1)
            bonuses = _FIRST_ANSWER_BONUS * (is_answer & (np.cumsum(is_answer) == 1))
        case "press_release":
            # It opens with what its author wants said, so the news is wherever the facts are.
            bonuses = _RELEASE_FACT_BONUS * assessment.get_labels("key") * assessment.has_digit
            # Its last section describes the author.
            is_heading = assessment.task.candidates.headings[assessment.rows] & (
                np.cumsum(assessment.defects < 1) > 0
            )
            bonuses = bonuses - _RELEASE_FACT_BONUS * (np.cumsum(is_heading) >= max(int(is_heading.sum()), 1))
        case "article":
            news = assessment.get_labels("standalone") * np.maximum(assessment.get_labels("key"), outcomes)
            bonuses = _DELAYED_OUTCOME_BONUS * (1 - news[:_LEAD_ROW_COUNT].max()) * outcomes**2
            results = assessment.get_labels("outcome") * assessment.has_match_score
            if outcomes[:_LEAD_ROW_COUNT].max() < LIKELY:
                bonuses[results.argmax()] += _FINAL_SCORE_BONUS * results.max()
    return np.asarray(bonuses, np.float32)


def _score_decisions(assessment: Assessment, outcomes: Floats) -> Floats:
    """Proceedings reach their decisions last, and what is alleged on the way is not their news."""
    candidates, rows = assessment.task.candidates, assessment.rows
    # After "That is carried", the same speaker says what it means. A ruling goes on to the amount.
    speakers = [candidates.sentences[row].speaker for row in assessment.row_list]
    is_continued = np.array([a == b for a, b in pairwise(speakers)], bool) & (np.diff(rows) == 1)
    is_continued &= any(speakers) | assessment.has_digit[1:]
    outcomes = np.maximum(outcomes, np.append(np.float32(0), outcomes[:-1] * is_continued))
    bonuses = _PROCEEDINGS_OUTCOME_BONUS * np.sqrt(outcomes) * ((rows + 1) / len(candidates.texts)) ** 2
    return np.asarray(bonuses - _DEBATE_PENALTY * assessment.get_labels("allegation"), np.float32)
