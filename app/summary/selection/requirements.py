"""What a sentence needs beside it in a summary, and which sentences are not fit to print.

Penalties are in units of the value of the incident's best sentence.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from app.summary.selection.candidates import Candidates
from app.summary.selection.variants import RequirementKind
from app.text.quotations import is_only_quotation
from app.text.relative_days import RELATIVE_DAY, RELATIVE_PERIOD
from models.core.analysis import BOILERPLATE_LABELS, Labels, SentenceAnalysis
from models.nlp.cue_words import find_negations

type Analyses = Mapping[int, SentenceAnalysis]
"""By row, for the rows that have been analysed."""

HARD_PENALTY = 15.0
"""Outweighs any sentence. It is finite so that an exact count, or a budget with no better use, is met."""
LIKELY = 0.5
"""The probability from which a label counts as true."""

# An allegation that is the news itself outweighs this, and its missing denial is then reported.
_DENIAL_PENALTY = 1.8
_NAME_PENALTY = 1.3
_DATE_PENALTY = 0.7
_NEXT_PENALTY = 1.3
_RISK_WEIGHT = 0.8
_CERTAIN = 0.82
_LEAD_RISK_FACTOR = 0.7
_DENIAL_MARGIN = 0.1
# A clear denial shows that something is alleged, so the evidence of the two sentences is added.
_MIN_ALLEGATION_PROBABILITY, _MIN_DISPUTE_EVIDENCE = 0.25, 1.1
_NEGATION_EVIDENCE = 0.2
_MIN_DENIAL_COSINE = 0.55
_MAX_BARE_ANSWER_WORDS = 3

_UNTERMINATED = re.compile(r"[\w,;–—-]$")


class Requirement(NamedTuple):
    kind: RequirementKind
    rows: tuple[int, ...]
    """Any one of them meets it; the first is the best. With none, it can't be met."""
    penalty: float


def compute_defect_penalty(candidates: Candidates, row: int, labels: Labels) -> float:
    """Return the penalty of `row` for the defects that no other sentence can repair."""
    text = candidates.texts[row]
    if candidates.headings[row] and not _is_question(text):
        return HARD_PENALTY
    # Read alone, an interviewer's question is like a headline, and a lead is like a headline or a caption.
    weights = {"headline": 0.0} if _is_question(text) else {}
    position = candidates.positions[row]
    if position == 0 or (position == 1 and candidates.headings[row - 1]):
        weights = dict.fromkeys(("headline", "caption"), _LEAD_RISK_FACTOR) | weights
    penalty = _convert_risk(max(labels[label] * weights.get(label, 1) for label in BOILERPLATE_LABELS))
    is_transcript = candidates.sentences[row].speaker is not None
    if candidates.get_quotation_state(row).is_unbalanced or (
        _UNTERMINATED.search(text) and not is_transcript
    ):
        penalty += 1.0
    return penalty + 0.5 * text.endswith(":")


def find_context_requirements(candidates: Candidates, row: int, labels: Labels) -> Iterator[Requirement]:
    """Yield what `row` needs of the sentences next to it: the rest of its quotation, or its antecedent."""
    text, state = candidates.texts[row], candidates.get_quotation_state(row)
    previous, following = candidates.get_neighbor(row, -1), candidates.get_neighbor(row, 1)
    is_answer = previous is not None and _is_answer(candidates, row, previous)
    follows_heading = previous is not None and candidates.headings[previous] and not is_answer
    before = () if previous is None or follows_heading else (previous,)
    after = () if following is None else (following,)

    if state.starts_inside or is_only_quotation(_join_quotation(candidates, row)):
        yield Requirement("quotation", before, HARD_PENALTY)
    elif is_answer and labels["standalone"] < LIKELY:
        yield Requirement("previous", before, HARD_PENALTY)
    elif before:
        yield Requirement("previous", before, _convert_risk(labels["needs_previous"]))
    elif follows_heading and candidates.positions[row] > 1:
        yield Requirement("previous", (), labels["needs_previous"])

    is_bare_answer = is_answer and len(text.split()) <= _MAX_BARE_ANSWER_WORDS
    if state.ends_inside:
        yield Requirement("quotation", after, HARD_PENALTY)
    elif text.endswith(":") or _is_question(text):
        yield Requirement("next", after, HARD_PENALTY)
    else:
        yield Requirement("next", after, _NEXT_PENALTY * max(labels["needs_next"], is_bare_answer))


def find_name_requirements(candidates: Candidates, rows: Sequence[int]) -> dict[int, list[Requirement]]:
    """Return for each of the ordered `rows` the earlier ones that give in full a name that it shortens."""
    rows_by_name: dict[str, tuple[int, ...]] = {}
    requirements = {}
    for row in rows:
        mentions = candidates.get_name_mentions(row)
        full_names = {mention.key for mention in mentions if mention.is_full}
        bare_names = sorted({mention.key for mention in mentions} - full_names)
        requirements[row] = [
            Requirement("name", rows_by_name.get(key, ()), _NAME_PENALTY / len(bare_names) ** 0.5)
            for key in bare_names
        ]
        rows_by_name |= {key: (*rows_by_name.get(key, ()), row) for key in full_names}
    return requirements


def find_date_requirement(candidates: Candidates, row: int) -> Requirement | None:
    """Return the need of an old report's "today" for a date, which only a variant can meet."""
    text = candidates.texts[row]
    if candidates.chronology.age_days[row] >= 1 and (
        RELATIVE_DAY.search(text) or RELATIVE_PERIOD.search(text)
    ):
        return Requirement("date", (), _DATE_PENALTY)
    return None


def find_denial_requirement(candidates: Candidates, row: int, analyses: Analyses) -> Requirement | None:
    """Return the denials of `row`, if it is an allegation that the analysed rows deny."""
    allegation = analyses[row]
    if not may_be_allegation(allegation.labels):
        return None
    probability = allegation.labels["allegation"]
    strengths = {
        other: strength
        for other, analysis in analyses.items()
        if (strength := _score_denial(candidates, row, other, analysis.labels)) > LIKELY
        and other != row
        and (probability > LIKELY or candidates.documents[other] == candidates.documents[row])
        and strength + probability > _MIN_DISPUTE_EVIDENCE
        and (other == row + 1 or analysis.topic_vector @ allegation.topic_vector > _MIN_DENIAL_COSINE)
    }
    min_strength = max(strengths.values(), default=0) - _DENIAL_MARGIN
    ranked = tuple(
        sorted(
            (other for other, strength in strengths.items() if strength >= min_strength),
            key=lambda other: (
                candidates.documents[other] != candidates.documents[row],
                -strengths[other],
                other,
            ),
        )
    )
    return Requirement("denial", ranked, _DENIAL_PENALTY * min(probability / LIKELY, 1)) if ranked else None


def may_be_allegation(labels: Labels) -> bool:
    """Return whether a sentence is an unanswered allegation, given that its text has a clear denial."""
    return labels["allegation"] > _MIN_ALLEGATION_PROBABILITY and labels["denial"] <= LIKELY


def is_unanswered_allegation(labels: Labels) -> bool:
    return labels["allegation"] > LIKELY >= labels["denial"]


def _score_denial(candidates: Candidates, allegation_row: int, row: int, labels: Labels) -> float:
    """Return the evidence that `row` denies `allegation_row`: its label, and a negation in support."""
    speakers = candidates.sentences[allegation_row].speaker, candidates.sentences[row].speaker
    is_reply = row == allegation_row + 1 and speakers[0] != speakers[1]
    if labels["denial"] <= LIKELY and not is_reply:
        return 0.0
    is_negated = bool(find_negations(candidates.texts[row], candidates.get_lang(row)))
    return max(labels["denial"], LIKELY * is_reply) + _NEGATION_EVIDENCE * is_negated


def _convert_risk(probability: float) -> float:
    """Return the penalty for a defect of this `probability`, which turns into a constraint as it rises."""
    if probability >= _CERTAIN:
        return HARD_PENALTY
    return _RISK_WEIGHT * probability / (1 - probability)


def _is_question(text: str) -> bool:
    return text.endswith("?")


def _is_answer(candidates: Candidates, row: int, previous: int) -> bool:
    speaker = candidates.sentences[row].speaker
    is_same_speaker = speaker is not None and speaker == candidates.sentences[previous].speaker
    return _is_question(candidates.texts[previous]) and not is_same_speaker


def _join_quotation(candidates: Candidates, row: int) -> str:
    """Return the text of `row` with the following sentences of any quotation that it leaves open."""
    end = row
    while candidates.get_quotation_state(end).ends_inside:
        end += 1
    return " ".join(candidates.texts[row : end + 1])
