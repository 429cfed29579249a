"""Finds articles that give different tolls for one event."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from app.casualties.event_types import find_event_types
from app.casualties.reports import LEAD_SENTENCE_COUNT
from app.summary.comparison.article_tolls import ArticleToll
from app.summary.comparison.claim_groups import build_claim, find_conflicting_groups
from app.summary.comparison.event_attributes import are_disjoint
from app.summary.response import Disagreement
from models.nlp.quantities import TOLLS

# Two events seldom have tolls within this ratio, in the leads of both articles or not.
_CLOSE_RATIOS = {True: 1.75, False: 1.5}
# Tolls that are not close need this cosine between topic vectors, in the leads of both articles or not.
_MIN_TOPIC_SIMILARITIES = {True: 0.68, False: 0.85}
# A toll of 0 or 1, or one this many times lower, is often about one episode or group: "one attacker died".
_MIN_EPISODE_RATIO = 3
_MIN_EPISODE_SIMILARITY = 0.79
# Tolls further apart than this are of different referents.
_MAX_RATIO = 20
_MAX_SUMMED_COUNTS = 8
_HOSPITAL = re.compile(r"\b(?:to|in) hospital|\b(?:do|v) nemocnic")
# These have one toll, whether an article names the town or the country. A flood has one for each town.
_SINGLE_SITE_EVENT_TYPES = frozenset({"fire_or_explosion", "crash", "slide"})


def find_toll_disagreements(article_tolls: Sequence[Mapping[str, ArticleToll]]) -> list[Disagreement]:
    """Return the disagreements among `article_tolls`, in the order of TOLLS."""
    disagreements = []
    for subject in TOLLS:
        tolls = [tolls[subject] for tolls in article_tolls if subject in tolls]
        tolls.sort(key=lambda toll: not toll.is_prominent)
        disagreements += [
            Disagreement(subject=subject, claims=[build_claim(toll) for toll in group])
            for group in find_conflicting_groups(tolls, _is_same_toll, _is_conflict)
        ]
    return disagreements


def _is_same_toll(first: ArticleToll, second: ArticleToll) -> bool:
    """Return whether both count the same people. The user gave the articles as one incident."""
    lower, higher = sorted((first, second), key=lambda toll: toll.amount.value)
    if not (first.amount.has_numeral and second.amount.has_numeral):
        return False
    event_types = _find_lead_event_types(first), _find_lead_event_types(second)
    is_one_site = not _SINGLE_SITE_EVENT_TYPES.isdisjoint(event_types[0] & event_types[1])
    if _get_lead_names(first).isdisjoint(_get_lead_names(second)) and (
        are_disjoint(*event_types) or (not is_one_site and first.sentence.has_other_location(second.sentence))
    ):
        return False
    is_prominent = first.is_prominent and second.is_prominent
    is_close = higher.amount.value <= _CLOSE_RATIOS[is_prominent] * lower.amount.value
    if _may_be_part(lower, higher):
        # A capitalised noun is a nationality, which seldom covers all victims.
        return is_close and is_prominent and not lower.amount.noun.istitle()
    if is_close:
        return True
    min_similarity = _MIN_TOPIC_SIMILARITIES[is_prominent]
    if lower.amount.value <= 1 or higher.amount.value > _MIN_EPISODE_RATIO * lower.amount.value:
        min_similarity = max(min_similarity, _MIN_EPISODE_SIMILARITY)
    return (
        higher.amount.value <= _MAX_RATIO * max(lower.amount.value, 1)
        and _compute_topic_similarity(first, second) >= min_similarity
    )


def _may_be_part(lower: ArticleToll, higher: ArticleToll) -> bool:
    """Return whether `lower` counts a narrower group: "three soldiers", "three seriously injured"."""
    is_translation = lower.sentence.lang != higher.sentence.lang and higher.amount.noun
    has_other_noun = lower.amount.noun.lower() not in ("", higher.amount.noun.lower())
    is_hospitalised = lower.amount.subject == "injured" and _HOSPITAL.search(lower.sentence.text)
    return bool(is_hospitalised or (has_other_noun and not is_translation)) or any(
        quantity.kind == "subset"
        and (quantity.start, quantity.value) == (lower.amount.start, lower.amount.value)
        for quantity in lower.sentence.quantities
    )


def _get_lead_names(toll: ArticleToll) -> frozenset[str]:
    return toll.sentence.names.union(*(sentence.names for sentence in toll.body[:LEAD_SENTENCE_COUNT]))


def _find_lead_event_types(toll: ArticleToll) -> frozenset[str]:
    return find_event_types(" ".join(s.text for s in (toll.sentence, *toll.body[:LEAD_SENTENCE_COUNT])))


def _compute_topic_similarity(first: ArticleToll, second: ArticleToll) -> float:
    """Return the highest cosine between the toll sentences and the first sentences of their articles."""
    return max(
        float(left.analysis.topic_vector @ right.analysis.topic_vector)
        for left in (first.sentence, first.body[0])
        for right in (second.sentence, second.body[0])
    )


def _is_conflict(first: ArticleToll, second: ArticleToll) -> bool:
    return not (_explains_value(first, second.amount.value) or _explains_value(second, first.amount.value))


def _explains_value(toll: ArticleToll, value: float) -> bool:
    """Return whether the article of `toll` also gives `value`, or gives counts that sum to it."""
    counts = toll.subject_counts[:_MAX_SUMMED_COUNTS]
    if any(count.value == value and count.role != "other_event" for count in counts):
        return True
    addends = [
        count.value
        for count in counts
        if count.role == "increment" or (count.role == "total" and count.value != toll.amount.value)
    ]
    return any(
        toll.amount.value + sum(summed) == value for size in (1, 2) for summed in combinations(addends, size)
    )
