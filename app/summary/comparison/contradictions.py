"""Finds the differences between two sentences that their vectors blur: polarity, figures, dates and names."""

import re

from app.casualties.event_types import find_event_types
from app.summary.comparison.event_attributes import (
    are_disjoint,
    find_months,
    find_name_prefixes,
    find_times_and_scores,
    find_weekdays,
    get_time_unit,
    have_antonyms,
    is_antonym,
)
from app.summary.comparison.sentence_features import SentenceFeatures
from models.nlp.quantities import Quantity

# From this term overlap, a negation or a modal verb on one side changes the fact. Below it, the sentences may
# be paraphrases: "is not known" and "remains a mystery".
_MIN_PARALLEL_OVERLAP = 0.5
_MODAL_VERB = re.compile(r"\b(?:may|might|could|může|mohou|možná)\b")
_FULL_NAME = re.compile(r"\b[A-ZÁ-Ž]\w+ [A-ZÁ-Ž]\w+")
_CZECH_ADJECTIVE = re.compile(r"\b[a-zčřšúž]\w{2,}[sc]k[áéýo]\w*")
_ATTRIBUTE_FINDERS = (find_weekdays, find_months, find_times_and_scores, find_event_types)
_UNCOUNTED_KINDS = ("age", "date", "time", "label")


def is_opposite(sentence: SentenceFeatures, other: SentenceFeatures) -> bool:
    """Return whether they differ by a negation, by antonyms, or in that one gives only a possibility."""
    has_negation = sentence.is_negated != other.is_negated
    if have_antonyms(sentence.text, other.text):
        # The two cancel out in "not reopen" and "stay shut", but "acquitted" is both at once.
        return not has_negation or any(map(is_antonym, sentence.negations + other.negations))
    shared_count, term_count = len(sentence.terms & other.terms), min(len(sentence.terms), len(other.terms))
    is_parallel = sentence.lang != other.lang or shared_count >= _MIN_PARALLEL_OVERLAP * term_count
    has_modal = bool(_MODAL_VERB.search(sentence.text)) != bool(_MODAL_VERB.search(other.text))
    return is_parallel and (has_negation or has_modal)


def has_other_details(sentence: SentenceFeatures, other: SentenceFeatures) -> bool:
    """Return whether they differ in a quantity, date, time, event type or location, or in all names."""
    if any(are_disjoint(find(sentence.text), find(other.text)) for find in _ATTRIBUTE_FINDERS):
        return True
    if sentence.lang == other.lang and (
        sentence.has_other_location(other) or _have_other_names(sentence, other)
    ):
        return True
    for quantity in sentence.other_quantities:
        counterparts = [
            counterpart
            for counterpart in other.other_quantities
            if (counterpart.kind, counterpart.subject) == (quantity.kind, quantity.subject)
        ]
        if counterparts and not any(map(quantity.agrees_with, counterparts)):
            return True
    return _have_no_common_amount(sentence, other)


def _have_other_names(sentence: SentenceFeatures, other: SentenceFeatures) -> bool:
    """Return whether they share no name, or say the same words about two different full names."""
    left, right = find_name_prefixes(sentence.text), find_name_prefixes(other.text)
    if are_disjoint(sentence.names, other.names):
        # Czech writes the adjective of a name in lower case: "Plzeň", "plzeňská".
        adjectives = " ".join(_CZECH_ADJECTIVE.findall(f"{sentence.text} {other.text}"))
        return find_name_prefixes(adjectives.title()).isdisjoint(sentence.names | other.names)
    return sentence.non_name_terms == other.non_name_terms and all(
        any(names.isdisjoint(find_name_prefixes(name)) for name in _FULL_NAME.findall(text))
        for text, names in ((sentence.text, right), (other.text, left))
    )


def _have_no_common_amount(sentence: SentenceFeatures, other: SentenceFeatures) -> bool:
    """Return whether both give amounts and none agree. Their nouns may be synonyms or translations."""
    left, right = (
        [quantity for quantity in each.quantities if quantity.kind not in _UNCOUNTED_KINDS]
        for each in (sentence, other)
    )
    if not left or not right or sentence.casualty_counts:
        return False
    return not any(_is_same_amount(first, second) for first in left for second in right)


def _is_same_amount(first: Quantity, second: Quantity) -> bool:
    units = get_time_unit(first.noun), get_time_unit(second.noun)
    return first.agrees_with(second) and (None in units or units[0] == units[1])
