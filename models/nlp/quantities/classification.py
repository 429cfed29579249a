"""Classifies a number as a count, date, age or label, and a count as a total, subset or increment."""

import re
from collections.abc import Container, Sequence

from models.nlp.quantities.number_parser import Number, Tokens
from models.nlp.quantities.quantity import TOLLS, Quantity, QuantityKind

_CLOCK = re.compile(r"\d{1,2}:\d\d(?::\d\d)?")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th", "s")
_CONTEXT_TOKENS = 40
_DENIAL_WINDOW_TOKENS = 6


def classify_non_count(tokens: Tokens, number: Number, noun: int | None) -> QuantityKind | None:
    """Return the kind of `number` if it is a time, date, age or label, else None."""
    before, after = number.first - 1, number.last + 1
    digits = tokens.words[number.first]
    if _CLOCK.fullmatch(digits) or (number.value < 2400 and _is_time(tokens, number)):
        return "time"
    if not number.is_quantity or _is_date(tokens, number, noun):
        return "date"
    if _is_age(tokens, number, noun):
        return "age"
    if not digits[0].isdigit():
        return None
    is_attached = tokens.touches_next(before) and (
        tokens.get_word(before).isalpha()
        or (tokens.get_word(before) == "-" and tokens.touches_next(before - 1))
    )
    ordinal = tokens.touches_next(number.last) and (
        tokens.get_word(after) in _ORDINAL_ENDINGS
        or (
            tokens.lang != "en"
            and tokens.get_word(after) == "."
            and tokens.get_surface_form(after + 1).islower()
        )
    )
    # "flight 447", and "Air France 447" in the middle of a sentence
    after_name = (
        before > 0 and noun is None and tokens.get_surface_form(before).istitle() and not tokens.tags[before]
    )
    named = after_name or (
        tokens.has_tag(before - (tokens.get_word(before) == "."), "label")
        and not tokens.has_tag(after, "people")
    )
    return (
        "label"
        if (
            is_attached
            and not tokens.has_tag(before, "magnitude")
            and not tokens.has_tag(before - 1, "magnitude")
        )
        or ordinal
        or named
        else None
    )


def _is_time(tokens: Tokens, number: Number) -> bool:
    after = number.last + 1
    on_the_hour = tokens.has_tag(number.first - 1, "at") and tokens.get_word(after).startswith("hod")
    return on_the_hour or tokens.has_tag(after, "clock")


def _is_date(tokens: Tokens, number: Number, noun: int | None) -> bool:
    before, after = number.first - 1, number.last + 1
    counts = noun is not None and tokens.has_tag(noun, "people", "person", "unit", "head")
    if _is_year(tokens, number):
        if number.qualifier_start < number.first or (counts and not tokens.has_tag(before, "when", "month")):
            return False
        return noun is None or not tokens.has_tag(before, "active", "passive", "auxiliary")
    if number.value > 31 or not tokens.words[number.first].isdigit():
        return False
    dotted = tokens.get_word(after) == "." and tokens.lang != "en"
    if dotted and (
        tokens.get_word(after + 1).isdigit()
        or (tokens.get_word(before) == "." and tokens.has_tag(before - 1, "number"))
    ):
        return True  # 5. 1. 2027
    month = after + (dotted or tokens.get_word(after) in _ORDINAL_ENDINGS)
    if tokens.has_tag(month, "month") and (
        tokens.lang != "en" or tokens.get_surface_form(month) not in ("may", "march")
    ):
        return True
    return (
        tokens.lang == "en"
        and tokens.has_tag(before - (tokens.get_word(before) == "."), "month")
        and not counts
    )


def _is_year(tokens: Tokens, number: Number) -> bool:
    digits = tokens.words[number.first]
    return len(digits) == 4 and digits.isdigit() and 1800 <= number.value <= 2100


def _is_age(tokens: Tokens, number: Number, noun: int | None) -> bool:
    before, after = number.qualifier_start - 1, number.last + 1
    if number.value > 120:
        return False
    if tokens.has_tag(before - 2 * tokens.has_tag(before, "and"), "aged") or tokens.has_tag(
        after + (tokens.get_word(after) == "-"), "old"
    ):
        return True
    # "Jane Doe, 34, said" and "Jan Novák (34)"
    enclosed = (tokens.get_word(before), tokens.get_word(after)) in ((",", ","), ("(", ")"), (",", "."))
    return enclosed and tokens.get_surface_form(before - 1).istitle()


def classify_count(
    tokens: Tokens,
    number: Number,
    noun: int | None,
    cue: int | None,
    subject: str,
    earlier: Sequence[Quantity],
) -> QuantityKind:
    """Return the kind of the count `number`. `earlier` are the quantities directly before it."""
    before = number.qualifier_start - 1
    if any(tokens.has_tag(index, "denial") for index in range(before - _DENIAL_WINDOW_TOKENS, before + 1)):
        return "denied"
    changed = any(tokens.has_tag(index, "change") for index in range(before - 4, before))
    if changed and tokens.has_tag(before, "from"):
        return "background"
    # "300 cases, including 12 deaths" gives all the deaths.
    is_separate_toll = (
        cue == noun and cue is not None and not any(quantity.subject in TOLLS for quantity in earlier)
    )
    if _is_subset(tokens, number, noun, cue) and not (is_separate_toll and tokens.has_tag(before, "subset")):
        return "subset"
    adjacent_indices = (before, number.first - 1, number.last + 1)
    if (changed and tokens.has_tag(before, "by")) or any(
        tokens.has_tag(index, "new") for index in adjacent_indices
    ):
        return "increment"
    # "12 died and another 30 were injured" adds nothing to an earlier count of the injured.
    adds = subject not in ("injured", "missing", "displaced") or any(f.subject == subject for f in earlier)
    if (
        adds
        and any(tokens.has_tag(index, "more") for index in adjacent_indices)
        and not tokens.has_tag(before, "more_than")
    ):
        return "increment"
    for indices in (range(before, before - 6, -1), range(number.last + 1, cue or 0)):
        for index in indices:
            if tokens.has_tag(index, "comma", "clause"):
                break
            if tokens.has_tag(index, "forecast") and tokens.get_surface_form(index) != "May":
                return "forecast"
    return "total"


def _is_subset(tokens: Tokens, number: Number, noun: int | None, cue: int | None) -> bool:
    before, after = number.qualifier_start - 1, number.last + 1
    if tokens.get_word(before) == "the":
        return False  # "among the 21 killed"
    some_of = noun is None and tokens.get_word(after) == "of"
    in_every = tokens.get_word(before) == "in" and tokens.has_tag(
        before - 1, "number"
    )  # "three in four deaths"
    if some_of or in_every or tokens.has_tag(before, "subset") or tokens.has_tag(after, "subset"):
        return True
    if tokens.has_tag(max(after, (noun or 0) + 1), "severity"):
        return True
    if cue is None:
        return False
    if tokens.has_tag(cue, "partial") or any(tokens.has_tag(cue + step, "severity") for step in (-1, 1, 2)):
        return True
    # "Among the dead were three children", "three children were among those killed"
    return any(
        tokens.has_tag(index, "among")
        for index in range(min(cue, before) - 3, max(cue, before) + 1)
        if index < number.first or cue - index < 3
    )


def is_at_other_time(tokens: Tokens, number: Number, years: Container[int]) -> bool:
    """Return whether the sentence dates `number` to another time. `years` are token indices of other
    years.
    """
    for index in range(
        max(number.qualifier_start - _CONTEXT_TOKENS, 0),
        min(number.last + _CONTEXT_TOKENS, len(tokens.words)),
    ):
        if index > number.last and tokens.has_tag(index, "comma", "clause", "since"):
            break
        in_month = (
            tokens.has_tag(index, "month")
            and tokens.get_word(index - 1) in ("in", "v")
            and not tokens.has_tag(index + 1, "number")
        )
        if not (index in years or in_month or tokens.has_tag(index, "earlier", "ago")):
            continue
        if tokens.has_tag(index, "ago") and not {"lety", "rokem", "mesici", "mesicem"} & {
            *tokens.words[index : index + 4]
        }:
            continue
        # "The worst crash since 1998 killed 12" is about today, "since 1998, when 12 died" is not.
        since = index in years and (tokens.has_tag(index - 1, "since") or tokens.has_tag(index - 2, "since"))
        if not since or index < 3 or {"when", "kdy"} & {*tokens.words[index : number.first]}:
            return True
    return False
