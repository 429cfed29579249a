"""Resolves the casualty counts of one article into one report for each subject."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from app.casualties.counts import CasualtyCount
from models.nlp.quantities.quantity import Qualifier

REPORT_SENTENCE_COUNT = 20
"""Later sentences are asides, or the old entries of a live page."""
LEAD_SENTENCE_COUNT = 3
"""An article gives its event's current toll within this many sentences."""


@dataclass(frozen=True, slots=True)
class TollReport:
    """What one article says about one subject. Every field is a JSON scalar."""

    subject: str
    role: str
    """`total`, `correction`, `increment` or `found`."""
    value: float
    qualifier: Qualifier
    sentence_index: int
    start: int
    end: int
    """The span of the count within its sentence."""
    is_prominent: bool
    """Whether the count is in the article's opening."""
    previous_value: float | None = None
    """The earlier count that the sentence names."""
    has_numeral: bool = True
    """False where a noun or an article stands for one person, who may be one of many."""


def extract_reports(counts_by_sentence: Sequence[Sequence[CasualtyCount]]) -> list[TollReport]:
    """Return at most one report for each subject. `counts_by_sentence` follows the article's body."""
    candidates: defaultdict[str, list[TollReport]] = defaultdict(list)
    for sentence_index, counts in enumerate(counts_by_sentence[:REPORT_SENTENCE_COUNT]):
        # A retraction often takes two sentences: "The figure of ten was wrong. Nine died."
        preceding_counts = counts_by_sentence[sentence_index - 1] if sentence_index else ()
        context = [*counts, *(() if any(c.is_current for c in preceding_counts) else preceding_counts)]
        for count in counts:
            if report := _build_report(count, context if count.is_current else counts, sentence_index):
                candidates[count.subject].append(report)
    return [_select_report(subject_candidates) for subject_candidates in candidates.values()]


def _build_report(
    count: CasualtyCount, sentence_counts: Sequence[CasualtyCount], sentence_index: int
) -> TollReport | None:
    if count.qualifier == "vague" or not (count.is_current or count.role in ("increment", "found")):
        return None
    if count.role == "found" and count.subject != "missing":
        return None
    previous_value = next(
        (
            other.value
            for other in sentence_counts
            if (other.subject, other.role) == (count.subject, "previous")
        ),
        None,
    )
    role, value = count.role, count.value
    if role == "found" and count.is_universal:
        role, value = "correction", 0
    elif previous_value is not None and role in ("increment", "found"):
        value = previous_value + value if role == "increment" else max(previous_value - value, 0)
        role = "total"
    if previous_value is not None and value < previous_value:
        role = "correction"
    is_prominent = sentence_index < LEAD_SENTENCE_COUNT
    # Below the lead, "nobody was hurt" and "a man died" are about some episode of the event.
    is_episodic = not count.has_numeral or value == 1 or (value == 0 and count.subject != "missing")
    if role == "total" and is_episodic and not is_prominent:
        return None
    return TollReport(
        count.subject,
        role,
        value,
        count.qualifier,
        sentence_index,
        count.start,
        count.end,
        is_prominent,
        previous_value,
        count.has_numeral,
    )


def _select_report(reports: Sequence[TollReport]) -> TollReport:
    """Return a correction, or else the total that the article leads with, or else its first change."""
    totals = [report for report in reports if report.role == "total" and report.has_numeral]
    lead_value = max((report.value for report in totals if report.is_prominent), default=0)
    for report in reports:
        # A correction far down that the opening has overtaken is an old entry.
        if report.role == "correction" and (report.is_prominent or report.value >= lead_value):
            return report
    if not totals:
        change = next((report for report in reports if report.role != "total"), None)
        return change or max(reports, key=lambda report: report.value)
    selected = totals[0]
    changed_sentences = {report.sentence_index for report in reports if report.role == "increment"}
    for report in totals[1:]:
        is_update = report.previous_value is not None or report.sentence_index in changed_sentences
        is_same_sentence = report.sentence_index == selected.sentence_index
        if report.value > selected.value and not is_same_sentence and (report.is_prominent or is_update):
            selected = report
    return selected
