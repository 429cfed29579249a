"""The shape of a briefing, in log-odds: it opens with what happened, and reaches the outcome and the toll."""

from typing import NamedTuple

import numpy as np

from app.summary.selection.assessment import Assessment
from app.summary.selection.requirements import HARD_PENALTY
from models.core.datatypes import Floats

_SKIPPED_EVENT_PENALTY = 4.0
_MISSED_OUTCOME_PENALTY = 3.0
_MID_REPORT_PENALTY = 2.0
_DETAIL_PENALTY, _LONG_INCIDENT_DAYS = 2.0, (1, 30)
_TOLL_BONUS = 2.0
_CENTRALITY_WEIGHT = 15.0
# How far a lead's mean topic cosine to the others lies below the best one's, if it is on a side story.
_SIDE_STORY_COSINE_GAP = 0.1
# Beyond this, a sentence is no nearer to the topic, but only closer to being the same sentence.
_MAX_TOPIC_COSINE = 0.85
# The fact cosines between which a later sentence goes from being a follow-up to restating the event.
_RESTATEMENT_COSINES = (0.45, 0.65)


class BriefingPriors(NamedTuple):
    """Arrays are by shortlisted row, or by earlier and later row."""

    row_bonuses: Floats
    opening_penalties: Floats
    closing_penalties: Floats
    transition_penalties: Floats


def compute_briefing_priors(assessment: Assessment) -> BriefingPriors:
    """Return the priors, which are zero for a single article."""
    candidates, leads, reports = assessment.task.candidates, assessment.leads, assessment.reports
    if len(candidates.incident) == 1 or not leads.any():
        zeros = np.zeros(len(leads), np.float32)
        return BriefingPriors(zeros, zeros, zeros, np.outer(zeros, zeros))
    times = candidates.chronology.times[assessment.rows]
    is_earlier = times[:, None] < times
    centrality = assessment.topic_cosines.clip(max=_MAX_TOPIC_COSINE) @ leads / leads.sum()
    shortfalls = np.maximum(centrality[leads > 0].max() - centrality, 0)
    main_leads = leads * np.clip(1 - shortfalls / _SIDE_STORY_COSINE_GAP, 0, 1)

    # The event is told by the first lead of the main story that is no preview.
    events = main_leads * assessment.get_labels("standalone") * (1 - assessment.get_labels("provisional"))
    # If that lead has been superseded, the next one is only a follow-up.
    is_superseded = (assessment.refutations >= HARD_PENALTY) * assessment.get_labels("standalone")
    events = events * (1 - (is_earlier.T * np.maximum(events, is_superseded)).max(1))
    is_follow_up = is_earlier * np.interp(assessment.fact_cosines, _RESTATEMENT_COSINES, (1, 0))
    outcomes = np.maximum(assessment.get_labels("outcome"), assessment.get_labels("correction"))
    has_toll, follows_story_text = assessment.has_toll, assessment.follows_story_text
    # Without its report's lead, a sentence reads as part of whatever precedes it in the briefing.
    is_mid_report = follows_story_text * (1 - assessment.get_labels("standalone"))
    mid_report_penalties = _MID_REPORT_PENALTY * is_mid_report * ~has_toll
    # The longer the incident, the less one report's details matter.
    is_detail = follows_story_text * ~has_toll * (1 - outcomes) * (1 - assessment.get_labels("background"))
    detail_penalty = np.interp(
        candidates.chronology.age_days.max(), _LONG_INCIDENT_DAYS, (0, _DETAIL_PENALTY)
    )
    later_outcomes = (is_earlier * main_leads * outcomes).max(1)
    penalties = _CENTRALITY_WEIGHT * leads * shortfalls + detail_penalty * is_detail
    return BriefingPriors(
        row_bonuses=_TOLL_BONUS * has_toll - penalties,
        opening_penalties=_SKIPPED_EVENT_PENALTY * (events[:, None] * is_follow_up).max(0)
        + mid_report_penalties,
        closing_penalties=_MISSED_OUTCOME_PENALTY * later_outcomes,
        transition_penalties=(reports[:, None] != reports) * mid_report_penalties,
    )
