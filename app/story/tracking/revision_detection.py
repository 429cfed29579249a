"""Detects that a sentence changes a quantity of an earlier one, negates it, or retracts it."""

import re
from collections.abc import Callable, Sequence

from app.story.tracking.fingerprints import CURRENCY_SYMBOLS
from app.story.tracking.parsed_article import Analyze, ArticleSentence
from models.nlp.quantities.quantity import Quantity
from models.nlp.sentence_analysis import AnalyzedSentence

MIN_SIMILARITY = 0.7
"""The Dice coefficient of content stems from which two sentences describe the same thing."""
_MIN_NEGATED_FRACTION = 0.8
_MIN_CORRECTION_PROBABILITY = 0.5
_MIN_RETRACTION_COSINE = 0.66
_MIN_UNRANKED_RETRACTION_COSINE = 0.8
"""Stricter, for a claim that is not known to be the closest one."""
_RETRACTION_COSINE_MARGIN = 0.02
_MARKED_NUMBER = re.compile(
    rf"(?<![^\s(])(?P<sign>[-−–]?)(?P<prefix>[{CURRENCY_SYMBOLS}]?)(?P<digits>\d+(?:[.,]\d+)*)"
    rf" ?(?P<suffix>[{CURRENCY_SYMBOLS}]?)"
)


def compute_similarity(left: AnalyzedSentence, right: AnalyzedSentence) -> float:
    left_stems, right_stems = left.content_stems, right.content_stems
    return 2 * len(left_stems & right_stems) / max(len(left_stems) + len(right_stems), 1)


def changes_quantity(
    sentence: AnalyzedSentence, earlier: AnalyzedSentence, is_eligible: Callable[[Quantity], bool]
) -> bool:
    """Return whether an eligible quantity of `sentence` disagrees with its counterpart in `earlier`."""
    return any(
        (new.subject, new.kind) == (old.subject, old.kind) and not new.agrees_with(old)
        for new in sentence.quantities
        if new.kind not in ("background", "label") and is_eligible(new)
        for old in earlier.quantities
    )


def changes_symbol(text: str, earlier_text: str) -> bool:
    """Return whether a number of `earlier_text` has another sign or currency symbol in `text`."""
    symbols, earlier_symbols = _find_symbols(text), _find_symbols(earlier_text)
    for digits in symbols.keys() & earlier_symbols.keys():
        (is_negative, currency), (was_negative, earlier_currency) = symbols[digits], earlier_symbols[digits]
        if is_negative != was_negative or (currency and earlier_currency and currency != earlier_currency):
            return True
    return False


def has_opposite_polarity(left: AnalyzedSentence, right: AnalyzedSentence) -> bool:
    return _negates_content(left, right) != _negates_content(right, left)


def negates_claim(denial: AnalyzedSentence, claim: AnalyzedSentence) -> bool:
    """Return whether `denial` repeats nearly all of `claim` with the opposite polarity."""
    shared_count = len(denial.content_stems & claim.content_stems)
    is_covered = shared_count >= _MIN_NEGATED_FRACTION * len(claim.content_stems)
    return is_covered and has_opposite_polarity(denial, claim)


def is_correction(sentence: ArticleSentence, analyze: Analyze) -> bool:
    return analyze([sentence.text])[0].labels["correction"] >= _MIN_CORRECTION_PROBABILITY


def find_retracted(
    correction: ArticleSentence, claims: Sequence[ArticleSentence], analyze: Analyze
) -> list[ArticleSentence]:
    """Return the `claims` that `correction` is about: those closest to it in meaning, if any is close."""
    later_analysis, *others = analyze([sentence.text for sentence in (correction, *claims)])
    cosines = [float(later_analysis.topic_vector @ other.topic_vector) for other in others]
    min_cosine = max(_MIN_RETRACTION_COSINE, max(cosines, default=0) - _RETRACTION_COSINE_MARGIN)
    return [
        claim
        for claim, analysis, cosine in zip(claims, others, cosines, strict=True)
        if cosine >= min_cosine and analysis.labels["correction"] < _MIN_CORRECTION_PROBABILITY
    ]


def contradicts_claim(denial: ArticleSentence, claim: ArticleSentence, analyze: Analyze) -> bool:
    """Return whether the later sentence `denial` negates or retracts `claim`."""
    if compute_similarity(denial.analyzed, claim.analyzed) >= MIN_SIMILARITY:
        return negates_claim(denial.analyzed, claim.analyzed)
    later_analysis, other = analyze([denial.text, claim.text])
    is_close = later_analysis.topic_vector @ other.topic_vector >= _MIN_UNRANKED_RETRACTION_COSINE
    return bool(is_close) and is_correction(denial, analyze) and not is_correction(claim, analyze)


def _find_symbols(text: str) -> dict[str, tuple[bool, str]]:
    return {m["digits"]: (bool(m["sign"]), m["prefix"] or m["suffix"]) for m in _MARKED_NUMBER.finditer(text)}


def _negates_content(sentence: AnalyzedSentence, other: AnalyzedSentence) -> bool:
    """Return whether the scope of a negation in `sentence` lies mostly within the content of `other`."""
    return any(2 * len(scope & other.content_stems) > len(scope) for scope in sentence.negation_scopes)
