"""Finds the sentences that later reports have overtaken: old tolls, interim states and retracted claims."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from app.casualties.counts import CasualtyCount, extract_counts
from app.casualties.reports import REPORT_SENTENCE_COUNT, extract_reports
from app.casualties.tracker import TollTracker
from app.summary.selection.candidates import Candidates
from app.summary.selection.requirements import HARD_PENALTY, LIKELY, Analyses
from models.core.datatypes import Floats
from models.nlp.cue_words import ATTRIBUTION, find_negations
from models.nlp.query_terms import get_query_prefixes
from models.nlp.tokenization import tokenize_words

_INTERIM_PENALTY = 2.0
_LOWER_TOLL_PENALTY = 2.5
_RETRACTION_PENALTY = 6.0
_NEGATED_LEAD_CORRECTION, _MIN_LEAD_CORRECTION = 0.35, 0.2
_MIN_SHARED_TERMS = 2
# The grammatical marks of the future and the present continuous.
_PENDING_PROBABILITY = 0.75
_PENDING_EVENT = re.compile(
    r"\b(?:will|(?:is|are) (?:still |now )?\w+ing|next week|tomorrow|bud(?:e|ou)|příští týden|zítra)\b"
)
# The probability that an interim state has changed by a later date, when no later sentence says so.
_CHANGE_PROBABILITY = 0.6
# The topic cosines between which two sentences go from unrelated to being about one matter.
_UNRELATED_COSINE, _RELATED_COSINE = 0.58, 0.7


class Supersession:
    """Judges the analysed rows of an incident against those of its later reports."""

    def __init__(self, candidates: Candidates, analyses: Analyses) -> None:
        self._candidates, self._chronology, self._analyses = candidates, candidates.chronology, analyses
        self._counts = {
            row: extract_counts(candidates.texts[row], candidates.get_lang(row), analysis.counts)
            for row, analysis in analyses.items()
            if analysis.counts and self._chronology.reports.any()
        }
        self.penalties: dict[int, float] = {}
        """By row, in units of the best sentence's value."""
        self.interim_penalties: dict[int, float] = {}
        """The part of `penalties` that is for a state that may have changed, which is the least certain."""
        self.toll_rows: list[int] = []
        """The rows that give the current number of the dead."""
        if self._chronology.reports.any():
            self._judge_states()
            self._judge_tolls()

    def find_conflicts(self) -> Iterator[tuple[int, int]]:
        """Yield the pairs of rows of different reports that give different totals for one subject."""
        reports = self._chronology.reports
        for (left, left_counts), (right, right_counts) in combinations(self._counts.items(), 2):
            if reports[left] != reports[right] and any(
                a.subject == b.subject and a.is_current and b.is_current and not a.agrees_with(b)
                for a in left_counts
                for b in right_counts
            ):
                yield left, right

    def _judge_states(self) -> None:
        rows, texts = np.array(sorted(self._analyses)), self._candidates.texts
        analyses = [self._analyses[row] for row in rows.tolist()]
        provisional, outcome, correction, allegation = np.array(
            [
                [a.labels[name] for a in analyses]
                for name in ("provisional", "outcome", "correction", "allegation")
            ]
        )
        is_old = self._chronology.age_days[rows] >= 1
        is_pending = [bool(_PENDING_EVENT.search(texts[row])) for row in rows.tolist()]
        provisional = np.maximum(provisional, _PENDING_PROBABILITY * (is_old & is_pending))
        vectors = np.array([analysis.topic_vector for analysis in analyses])
        reports, times = self._chronology.reports[rows], self._chronology.times[rows]
        # Earlier rows by later rows.
        cosines: Floats = vectors @ vectors.T * (reports[:, None] < reports)
        relatedness = np.clip((cosines - _UNRELATED_COSINE) / (_RELATED_COSINE - _UNRELATED_COSINE), 0, 1)
        changed = (relatedness * np.maximum(outcome, correction)).max(axis=1)
        changed = np.maximum(changed, _CHANGE_PROBABILITY * (times < times.max()))
        penalties = _INTERIM_PENALTY * provisional * changed
        self.interim_penalties = dict(zip(rows.tolist(), penalties.tolist(), strict=True))
        is_first = np.diff(reports, prepend=-1) != 0
        for later, row in enumerate(rows.tolist()):
            # Weaker evidence counts in a report's first sentence, where a negation often contradicts a claim.
            is_negated = is_first[later] and find_negations(texts[row], self._candidates.get_lang(row))
            strength = max(correction[later], _NEGATED_LEAD_CORRECTION * bool(is_negated))
            strength = min(1.0, strength + LIKELY * is_first[later] * analyses[later].labels["denial"])
            if strength < (_MIN_LEAD_CORRECTION if is_first[later] else LIKELY):
                continue
            for earlier in np.flatnonzero(relatedness[:, later] > 0).tolist():
                is_claim = allegation[earlier] > LIKELY or not is_first[earlier] or strength > LIKELY
                if is_claim and self._is_retracted(int(rows[earlier]), row, allegation[earlier]):
                    penalties[earlier] = max(penalties[earlier], _RETRACTION_PENALTY * strength)
        self.penalties = dict(zip(rows.tolist(), penalties.tolist(), strict=True))

    def _is_retracted(self, row: int, correction_row: int, allegation: float) -> bool:
        """Return whether `row` is somebody's claim, on a matter that `correction_row` names too."""
        text, lang = self._candidates.texts[row], self._candidates.get_lang(row)
        is_attributed = lang in ATTRIBUTION and any(map(ATTRIBUTION[lang].fullmatch, tokenize_words(text)))
        shared = get_query_prefixes(text, lang) & get_query_prefixes(
            self._candidates.texts[correction_row], lang
        )
        return (is_attributed or allegation > LIKELY) and len(shared) >= _MIN_SHARED_TERMS

    def _judge_tolls(self) -> None:
        reports = self._chronology.reports
        counts_by_report: defaultdict[int, dict[int, list[CasualtyCount]]] = defaultdict(dict)
        for row, counts in self._counts.items():
            position = row - int(np.argmax(reports == reports[row]))
            counts_by_report[int(reports[row])][min(position, REPORT_SENTENCE_COUNT - 1)] = counts
        tracker = TollTracker[int]()
        for report, by_position in sorted(counts_by_report.items()):
            for toll in extract_reports([by_position.get(i, []) for i in range(REPORT_SENTENCE_COUNT)]):
                tracker.add(toll, report)
        for row, counts in self._counts.items():
            for count in counts:
                if not count.is_current or count.subject not in tracker.tolls:
                    continue
                current = tracker.tolls[count.subject].history[-1]
                if count.value == current.value:
                    self.toll_rows += [row] * (count.subject == "dead")
                elif tracker.is_superseded(count) or reports[row] < current.sources[0]:
                    self.penalties[row] = HARD_PENALTY
                elif count.subject == "dead" and count.value < current.value:
                    # A late copy of an old report, or the toll of a part of the event.
                    self.penalties[row] += _LOWER_TOLL_PENALTY
