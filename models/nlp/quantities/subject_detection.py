"""Finds the noun that a number counts, and whether it counts the dead, injured, missing or displaced."""

from models.nlp.quantities.number_parser import Number, Tokens
from models.nlp.quantities.quantity import TOLLS

_NOUN_WINDOW_TOKENS = 4
_CUE_WINDOW_TOKENS = 14
_GRAMMAR = ("function", "auxiliary", "clause", "comma", "and", "number", "subset", "forecast")
_NOUNS = ("people", "person", "unit", "thing", "head", "lives")


def find_counted_noun(tokens: Tokens, number: Number) -> int | None:
    """Return the token index of the noun that follows `number`, skipping adjectives."""
    first = number.last + 1
    hyphen = tokens.get_word(first) == "-" and tokens.touches_next(first)
    first += hyphen or (tokens.get_word(first) == "of" and number.qualifier == "vague")
    if tokens.has_tag(first, "unit"):
        return first
    noun_index = None
    dots = tokens.words[first : first + _NOUN_WINDOW_TOKENS].count(".")
    for index in range(first, first + _NOUN_WINDOW_TOKENS + 2 * dots):
        word = tokens.get_word(index)
        if word in ("-", ".") and tokens.touches_next(index - 1) and noun_index is None and index > first:
            continue  # "U.S. soldiers", "pro-government fighters"
        if not word.isalpha() or tokens.has_tag(index, *_GRAMMAR):
            break
        if tokens.has_tag(index, "active", "passive") and not tokens.has_tag(index, "head"):
            break
        if noun_index is not None and not tokens.has_tag(index, "people", "person"):
            break
        if _is_noun(tokens, index, number):
            noun_index = index
            if tokens.lang != "en" or word.endswith("s") or word == "people":
                break
    return noun_index


def _is_noun(tokens: Tokens, index: int, number: Number) -> bool:
    if tokens.has_tag(index, *_NOUNS):
        return True
    word = tokens.words[index]
    if tokens.has_tag(index, "more", "new", "severity"):
        return False
    if tokens.lang == "en" and number.value == 1:
        return (word + "s").endswith(tokens.lexicon.person_endings) or word.endswith("man")
    if tokens.lang == "en":
        return len(word) > 2 and word.endswith(("s", "men")) and not word.endswith(("ss", "ous"))
    adjective = word.endswith(("ych", "ich", "ymi", "ske", "cke", "sti", "sky", "cky", "eho"))
    return len(word) > 2 and not adjective


def _may_be_people(tokens: Tokens, noun: int | None) -> bool:
    if noun is None or tokens.has_tag(noun, "people", "person"):
        return True
    if tokens.has_tag(noun, "unit", "thing"):
        return False
    forms = (tokens.words[noun], tokens.words[noun] + "s")
    return (
        any(form.endswith(tokens.lexicon.person_endings) for form in forms)
        or tokens.get_surface_form(noun).istitle()
    )


def get_toll_subject(tokens: Tokens, cue: int) -> str:
    return next((toll for toll in TOLLS if toll in tokens.tags[cue]), "dead")


def find_toll_cue(tokens: Tokens, number: Number, noun: int | None) -> int | None:
    """Return the token index of the word that makes `number` a toll."""
    before = number.qualifier_start - 1 - tokens.has_tag(number.qualifier_start - 1, "more")
    if noun is not None and tokens.has_tag(noun, "lives"):
        return (
            noun
            if _find_nearest_tag(tokens, before, -1, "loss") is not None or _is_followed_by_lost(tokens, noun)
            else None
        )
    is_head = noun is not None and tokens.has_tag(noun, "head")
    if not is_head and not _may_be_people(tokens, noun):
        return None
    # In "12 killed 30 injured" the first verb belongs to the first number.
    if tokens.has_tag(before, "active") and not (is_head and tokens.has_tag(before - 1, "number")):
        return before
    if is_head:
        return noun
    if noun is not None and tokens.has_tag(noun - 1, "head"):
        return noun - 1  # "35 missing people"
    if (cue := _find_preceding_toll_noun(tokens, number, noun)) is not None:
        return cue
    after = (number.last if noun is None else noun) + 1
    if tokens.lang == "en":
        return _find_english_predicate(
            tokens, after, lacks_noun=noun is None and not tokens.has_tag(after, "more")
        )
    return _find_czech_predicate(tokens, before, after, noun)


def _is_followed_by_lost(tokens: Tokens, lives: int) -> bool:
    return "lost" in tokens.words[lives : lives + 5]


def _find_nearest_tag(tokens: Tokens, start: int, step: int, *tags: str) -> int | None:
    """Return the index of the first token from `start`, by `step`, with one of `tags` in the same clause."""
    for index in range(start, start + step * _CUE_WINDOW_TOKENS, step):
        if tokens.has_tag(index, *tags):
            return index
        if tokens.has_tag(index, "clause", "comma", "and"):
            break
    return None


def _find_preceding_toll_noun(tokens: Tokens, number: Number, noun: int | None) -> int | None:
    """Return the cue's index in "the death toll rose to 12" and "počet zraněných stoupl na 12"."""
    before = number.qualifier_start - 1
    linked = tokens.has_tag(before, "reaches", "by", "from") or number.qualifier_start < number.first
    if not linked or (noun is not None and not tokens.has_tag(noun, "people")):
        return None
    if tokens.has_tag(before, "and", "clause"):
        return None  # "the toll is unknown, but about 300 were treated"
    joined = False
    for index in range(before, max(before - 2 * _CUE_WINDOW_TOKENS, -1), -1):
        joined |= tokens.has_tag(index, "and", "clause")
        if joined and tokens.has_tag(index, "number") and tokens.has_tag(index - 1, "reaches"):
            return None  # "the toll rose to 12 and the crowd grew to 4,000"
        if tokens.has_tag(index, "toll"):
            cues = (
                p
                for p in (index - 1, *range(index + 1, min(index + 6, before + 1)))
                if tokens.has_tag(p, *TOLLS)
            )
            return next(cues, index if tokens.words[index] == "toll" else None)
    if tokens.lang == "en" and tokens.has_tag(before - 1, "change"):
        return _find_nearest_tag(tokens, before, -1, "head")  # "deaths have risen to 12"
    return None


def _find_english_predicate(tokens: Tokens, start: int, *, lacks_noun: bool) -> int | None:
    """Return the cue's index in "12 people, including a child, were killed", but not in "two men killed
    him".
    """
    index = _skip_parenthetical(tokens, start)
    if lacks_noun and not tokens.has_tag(
        index, "auxiliary", "passive", "subset", "severity", "and", "forecast"
    ):
        return None
    for cue in range(index, index + _CUE_WINDOW_TOKENS):
        if tokens.has_tag(cue, "passive"):
            has_object = tokens.has_tag(
                cue + 1, "number", "at_least", "more_than", "person"
            ) or tokens.get_word(cue + 1) in (
                "a",
                "an",
                "the",
                "his",
                "her",
                "their",
                "themselves",
                "him",
                "them",
            )
            transitive = tokens.has_tag(cue, "active") and not tokens.has_tag(
                cue - 1, "auxiliary", "severity"
            )
            return None if transitive and has_object else cue
        joins_number = tokens.has_tag(cue, "and") and tokens.has_tag(cue + 1, "number", "one")
        if tokens.has_tag(cue, "clause", "comma", "active", "and") and not joins_number:
            if not (
                tokens.has_tag(cue, "auxiliary") and tokens.has_tag(cue - 1, "auxiliary")
            ):  # "are said to"
                return None
        elif tokens.has_tag(cue, "and") and any(tokens.has_tag(p, "auxiliary") for p in range(index, cue)):
            return None  # "12 were rescued and 3 died"
    return None


def _skip_parenthetical(tokens: Tokens, start: int) -> int:
    """Return the index after a parenthetical at `start`, such as ", including three children,"."""
    if not (tokens.has_tag(start, "comma") or tokens.get_word(start) in ("-", "(")):
        return start
    if tokens.has_tag(start + 1, "number") and not tokens.has_tag(start + 2, "subset"):
        return start
    for index in range(start + 1, start + _CUE_WINDOW_TOKENS):
        if tokens.has_tag(index, "comma") or tokens.get_word(index) in ("-", ")"):
            return index + 1 if tokens.has_tag(index + 1, "auxiliary", "passive") else start
    return start


def _find_czech_predicate(tokens: Tokens, before: int, after: int, noun: int | None) -> int | None:
    """Return the index of the clause's nearest cue on either side, since Czech word order is free."""
    if noun is None and tokens.has_tag(before, "function"):
        return None
    left = _find_nearest_tag(tokens, before, -1, "passive", "active")
    right = _find_nearest_tag(tokens, _skip_parenthetical(tokens, after), 1, "passive", "active", "number")
    if right is not None and not tokens.has_tag(right, "passive"):
        # "12 lidí zabil výbuch" names the victims first, "dva muži zabili starostu" the killers.
        right = (
            right
            if noun is not None and tokens.words[noun] == "lidi" and tokens.has_tag(right, "active")
            else None
        )
    if left is not None and right is not None:
        return left if before - left <= right - after else right
    return right if left is None else left
