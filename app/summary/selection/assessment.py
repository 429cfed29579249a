"""What the analysis and the rules say about the shortlisted rows of one task.

Penalties are in units of the value of the incident's best sentence.
"""

import re

import numpy as np

from app.summary.selection.genre import detect_genre
from app.summary.selection.redundancy import compute_redundancy
from app.summary.selection.requirements import (
    Requirement,
    compute_defect_penalty,
    find_context_requirements,
    find_date_requirement,
    find_denial_requirement,
    find_name_requirements,
)
from app.summary.selection.shortlist import analyze_shortlist
from app.summary.selection.supersession import Supersession
from app.summary.selection.task import SelectionTask
from app.summary.selection.valuation import Valuation
from models.core.analysis import SENTENCE_LABELS, SentenceLabel
from models.core.datatypes import Floats

# Above HARD_PENALTY: the answer to a question is given even where its context does not fit.
_FOCUS_BONUS = 24.0
_MIN_ABOUT_PROBABILITY = 0.85
_DIGIT = re.compile(r"\d")
_MATCH_SCORE = re.compile(r"[-:–](?<=\d.)(?<!\d{4}.)\d{1,3}\b")


class Assessment:
    """Arrays and lists are by position in `rows`, which has the articles in the order of their dates."""

    def __init__(self, task: SelectionTask, valuation: Valuation) -> None:
        self.task, self.valuation = task, valuation
        candidates = task.candidates
        relevance = np.zeros_like(valuation.values) if task.relevance is None else task.relevance
        focus_bonuses = _FOCUS_BONUS * relevance**2
        self.genre = detect_genre(candidates)
        analyses = analyze_shortlist(task, valuation.priorities + focus_bonuses, self.genre)
        self.row_list = candidates.sort_by_date(row for row in analyses if not task.struck[row])
        self.rows = np.array(self.row_list)
        self.analyses = [analyses[row] for row in self.row_list]
        self.texts = [candidates.texts[row] for row in self.row_list]
        self.has_digit = np.array([bool(_DIGIT.search(text)) for text in self.texts])
        self.has_match_score = np.array([bool(_MATCH_SCORE.search(text)) for text in self.texts])
        self.reports = candidates.chronology.reports[self.rows]
        self.is_earlier_in_report = np.tri(len(self.rows), k=-1) * (self.reports[:, None] == self.reports)
        """Later by earlier rows: 1 where both are of one report."""
        self.focus_bonuses = focus_bonuses[self.rows]
        self.labels = np.array(
            [[a.labels[label] for label in SENTENCE_LABELS] for a in self.analyses], np.float32
        )

        is_about = self.get_labels("about") > _MIN_ABOUT_PROBABILITY
        if self.genre == "article" and is_about.any() and not candidates.chronology.reports.any():
            self.genre = "press_release"

        self.supersession = Supersession(candidates, analyses)
        self.has_toll = np.array([row in self.supersession.toll_rows for row in self.row_list])
        self.staleness = np.array(
            [self.supersession.penalties.get(row, 0.0) for row in self.row_list], np.float32
        )
        self.defects = np.array(
            [compute_defect_penalty(candidates, row, analyses[row].labels) for row in self.row_list],
            np.float32,
        )
        interim = [self.supersession.interim_penalties.get(row, 0.0) for row in self.row_list]
        self.refutations = np.where(self.staleness > np.array(interim, np.float32), self.staleness, 0)
        """The staleness of the rows that a later report contradicts."""
        is_story = self.defects < 1
        self.follows_story_text = self.is_earlier_in_report @ is_story > 0
        is_first = is_story & ~self.follows_story_text
        self.leads = np.clip(1 - self.defects, 0, 1) * (self.refutations == 0) * is_first
        """1 for the first row of story text in each report, less its defects."""
        names = find_name_requirements(candidates, self.row_list)
        self.requirements: list[list[Requirement]] = [
            [
                *names[row],
                *find_context_requirements(candidates, row, analyses[row].labels),
                *filter(None, [find_date_requirement(candidates, row)]),
                *filter(None, [find_denial_requirement(candidates, row, analyses)]),
            ]
            for row in self.row_list
        ]

        topic_vectors = np.array([analysis.topic_vector for analysis in self.analyses])
        self.topic_cosines = topic_vectors @ topic_vectors.T
        fact_vectors = np.array([analysis.fact_vector for analysis in self.analyses])
        self.fact_cosines = fact_vectors @ fact_vectors.T
        self.redundancy = compute_redundancy(
            self.texts, self.fact_cosines, self.reports, candidates.chronology.age_days[self.rows]
        )
        concept_values, self.coverage = valuation.build_concept_table(self.rows)
        self.values = valuation.bonuses[self.rows] + self.coverage @ concept_values
        """The model's value of each row alone."""
        self.overlaps = (self.coverage * concept_values) @ self.coverage.T
        """The part of two rows' values that they have in common."""

    def get_labels(self, label: SentenceLabel) -> Floats:
        return self.labels[:, SENTENCE_LABELS.index(label)]
