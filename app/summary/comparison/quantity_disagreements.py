"""Finds different magnitudes, sums and counts for the same referent. A false alarm costs more than a miss."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from app.casualties.reports import LEAD_SENTENCE_COUNT
from app.summary.comparison.claim_groups import build_claim, find_conflicting_groups
from app.summary.comparison.event_attributes import are_disjoint
from app.summary.comparison.sentence_features import SentenceFeatures
from app.summary.response import Disagreement
from models.nlp.quantities import TOLLS, Quantity
from models.nlp.tokenization import tokenize_stems

# The fraction of their terms that two sentences must have in common, if their values are close or not.
_MIN_SHARED_TERMS = {True: 0.5, False: 0.8}
_CLOSE_RATIO = 1.5
_SMALL_COUNT = 10
# Values further apart than this are of different referents, whatever their words.
_MAX_RATIO = 20
# Two agencies seldom give one quake magnitudes further apart.
_MAX_MAGNITUDE_DIFFERENCE = 0.8
# A duration or a distance is measured from an origin, which its sentence seldom names.
_RELATIVE_UNITS = """second minute hour day week month year times km kilometre kilometer mile
    sekund minut hodin den dní dnů dny týden týdnů měsíc rok let kilometr"""
_MEASURE_UNITS = "percent cent procent dollars dolarů euros eur korun kč mph"


@dataclass(frozen=True, slots=True)
class _SentenceQuantity:
    sentence: SentenceFeatures
    amount: Quantity

    @property
    def is_prominent(self) -> bool:
        return self.sentence.body_index < LEAD_SENTENCE_COUNT

    @property
    def is_listed(self) -> bool:
        """Whether its sentence has several quantities of its subject."""
        return sum(other.subject == self.amount.subject for other in self.sentence.quantities) > 1


def find_quantity_disagreements(sentences: Sequence[SentenceFeatures]) -> list[Disagreement]:
    """Return the disagreements on anything but casualties, in the order of their first sentences."""
    by_subject = defaultdict(list)
    for sentence in sentences:
        for quantity in sentence.other_quantities if sentence.has_analysis else sentence.quantities:
            is_total = quantity.kind == "total" and quantity.qualifier != "vague"
            if is_total and quantity.subject not in ("", *TOLLS, *_compute_stems(_RELATIVE_UNITS)):
                subject = "magnitude" if quantity.noun == "magnitude" else quantity.subject
                by_subject[subject].append(_SentenceQuantity(sentence, quantity))
    disagreements = [
        Disagreement(subject=group[0].amount.noun, claims=[build_claim(entry) for entry in group])
        for entries in by_subject.values()
        for group in _find_groups(entries)
    ]
    return sorted(disagreements, key=lambda disagreement: disagreement["claims"][0]["sentence"])


@cache
def _compute_stems(text: str) -> frozenset[str]:
    return frozenset(tokenize_stems(text, "cs") + tokenize_stems(text, "en"))


def _find_groups(entries: Sequence[_SentenceQuantity]) -> list[list[_SentenceQuantity]]:
    reported_values = {(entry.sentence.article_index, entry.amount.value) for entry in entries}
    if len({value for _, value in reported_values}) < 2:
        return []

    def is_conflict(first: _SentenceQuantity, second: _SentenceQuantity) -> bool:
        """An article that gives both values distinguishes two referents, or an old value from a new one."""
        return reported_values.isdisjoint(
            [
                (first.sentence.article_index, second.amount.value),
                (second.sentence.article_index, first.amount.value),
            ]
        )

    if entries[0].amount.noun == "magnitude":
        return find_conflicting_groups(_select_comparable_magnitudes(entries), _is_same_quake, is_conflict)
    return find_conflicting_groups((f for f in entries if not f.is_listed), _is_same_referent, is_conflict)


def _select_comparable_magnitudes(entries: Sequence[_SentenceQuantity]) -> list[_SentenceQuantity]:
    """Return the magnitudes in openings. Far apart, they show a series of quakes, which needs dates."""
    prominent = [entry for entry in entries if entry.is_prominent]
    values = [entry.amount.value for entry in prominent]
    is_series = bool(values) and max(values) - min(values) > _MAX_MAGNITUDE_DIFFERENCE
    return [entry for entry in prominent if entry.sentence.publication_date or not is_series]


def _is_same_quake(first: _SentenceQuantity, second: _SentenceQuantity) -> bool:
    return (
        first.sentence.publication_date == second.sentence.publication_date
        and not are_disjoint(first.sentence.weekdays, second.sentence.weekdays)
        and abs(first.amount.value - second.amount.value) <= _MAX_MAGNITUDE_DIFFERENCE
    )


def _is_same_referent(first: _SentenceQuantity, second: _SentenceQuantity) -> bool:
    left, right, subject = first.sentence, second.sentence, first.amount.subject
    low, high = sorted((first.amount.value, second.amount.value))
    if high > low * _MAX_RATIO or left.lang != right.lang:
        return False
    left_terms, right_terms = left.terms - {subject}, right.terms - {subject}
    shared_count = len(left_terms & right_terms)
    # Any two prices, shares or small counts are close, which says nothing about what they measure.
    is_measure = subject in _compute_stems(_MEASURE_UNITS) or not subject[0].isalpha()
    is_close = high <= low * _CLOSE_RATIO and not is_measure and first.amount.value >= _SMALL_COUNT
    min_shared_count = max(
        2 if is_close or left_terms == right_terms else 3,
        min(len(left_terms), len(right_terms)) * _MIN_SHARED_TERMS[is_close],
    )
    return shared_count >= min_shared_count and not (
        left.has_other_location(right)
        or are_disjoint(left.weekdays, right.weekdays)
        or are_disjoint(left.names, right.names)
    )
