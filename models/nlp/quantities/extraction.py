"""Combines a sentence's numbers, subjects and kinds into quantities."""

from dataclasses import replace

from models.nlp.quantities.classification import classify_count, classify_non_count, is_at_other_time
from models.nlp.quantities.number_parser import Number, Tokens
from models.nlp.quantities.quantity import TOLLS, Quantity
from models.nlp.quantities.subject_detection import find_counted_noun, find_toll_cue, get_toll_subject
from models.nlp.tokenization import stem_words

_RECENT_QUANTITY_COUNT = 4


def extract_quantities(sentence: str, lang: str, *, year: int | None = None) -> list[Quantity]:
    """Return the quantities of `sentence` in order. Except in Czech and English, only digits are parsed.

    A count that the sentence dates to any year but `year`, the year of publication, is background.
    """
    tokens = Tokens(sentence, lang)
    numbers = [(number, find_counted_noun(tokens, number)) for number in tokens.parse_numbers()]
    kinds = [classify_non_count(tokens, number, noun) for number, noun in numbers]
    years = {
        number.first
        for (number, _), kind in zip(numbers, kinds, strict=True)
        if kind == "date" and number.value > 31 and number.value != year
    }
    quantities: list[Quantity] = []
    for (number, noun), kind in zip(numbers, kinds, strict=True):
        if kind:
            start, end = tokens.get_start_offset(number.first), tokens.get_end_offset(number.last)
            quantities.append(Quantity(number.value, "exact", start, end, kind, ""))
        elif quantity := _build_count(tokens, number, noun, quantities):
            if quantity.kind == "total" and is_at_other_time(tokens, number, years):
                quantity = replace(quantity, kind="background")
            quantities.append(_merge_with_previous(tokens, number, quantity, quantities))
    return quantities


def _build_count(
    tokens: Tokens, number: Number, noun: int | None, earlier: list[Quantity]
) -> Quantity | None:
    cue = find_toll_cue(tokens, number, noun)
    is_spelled_out = not tokens.words[number.last][0].isdigit()
    if tokens.get_word(number.first - 1) == "no" and is_spelled_out:
        return None  # "no one"
    if is_spelled_out and cue is None and noun is None and (number.value == 1 or number.qualifier == "vague"):
        return None  # "one of the worst", "scores"
    surface_form = ""
    if tokens.has_tag(number.first - 1, "currency"):
        surface_form, noun, cue = tokens.get_surface_form(number.first - 1), None, None
    elif number.value < 10 and cue is None and _is_magnitude(tokens, number):
        surface_form, noun = "magnitude", None
    elif noun is not None and not (cue is not None and tokens.has_tag(noun, "people", "head", "lives")):
        surface_form = tokens.get_surface_form(noun)
    subject = (
        get_toll_subject(tokens, cue)
        if cue is not None
        else stem_words([surface_form.lower()], tokens.lang)[0]
    )
    kind = classify_count(tokens, number, noun, cue, subject, earlier[-_RECENT_QUANTITY_COUNT:])
    start, end = (
        tokens.get_start_offset(number.qualifier_start),
        tokens.get_end_offset(number.last if noun is None else noun),
    )
    return Quantity(
        number.value, number.qualifier, start, end, kind, subject, surface_form, upper=number.upper
    )


def _is_magnitude(tokens: Tokens, number: Number) -> bool:
    adjacent_indices = (number.first - 1, number.first - 2, number.last + 1, number.last + 2)
    return tokens.words[number.first][0].isdigit() and any(
        tokens.has_tag(index, "magnitude") for index in adjacent_indices
    )


def _merge_with_previous(
    tokens: Tokens, number: Number, quantity: Quantity, earlier: list[Quantity]
) -> Quantity:
    """Return `quantity` adjusted for the last of `earlier`: in "3 soldiers and 2 civilians died" both are
    subsets.
    """
    if not earlier or not tokens.has_tag(number.qualifier_start - 1, "and", "comma"):
        return quantity
    previous = earlier[-1]
    if previous.end < tokens.get_start_offset(max(number.qualifier_start - 2, 0)) or not (
        previous.noun and quantity.noun
    ):
        return quantity
    if previous.kind == "subset" and quantity.subject not in TOLLS:
        return replace(quantity, kind="subset")
    toll = next((f.subject for f in (previous, quantity) if f.subject in TOLLS), None)
    if toll is None or {previous.subject, quantity.subject} & (set(TOLLS) - {toll}):
        return quantity
    earlier[-1] = replace(previous, kind="subset", subject=toll)
    return replace(quantity, kind="subset", subject=toll)
