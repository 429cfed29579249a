"""Gives values to the casualty mentions of one sentence.

The analysis model decides what a number counts and in which role. This module only parses the number.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from app.casualties.event_types import find_event_types
from models.core.analysis import CountMention
from models.nlp.cue_words import ATTRIBUTION, find_negations
from models.nlp.quantities.classification import classify_non_count
from models.nlp.quantities.derived_numerals import parse_derived_numeral
from models.nlp.quantities.number_parser import Number, Tokens
from models.nlp.quantities.quantity import TOLLS, Amount
from models.nlp.quantities.subject_detection import find_counted_noun

# The least probability of a mention, by whether it has a numeral and its sentence a casualty word.
_MIN_PROBABILITIES = {(True, True): 0.7, (True, False): 0.7, (False, True): 0.5, (False, False): 0.98}
# From a number to "missing" in "two of the six people missing".
_MAX_MISSING_GAP_TOKENS = 6
_VICTIMS_OF = re.compile(r" (?:obět[ií]|victims of(?: the)?) ([\w']+(?: \w+)?)")
# The number is the object of "potvrdily" or "confirmed", and not a genitive: "rodiny dvou obětí".
_VERB_ENDING = re.compile(r"(?:l[aoiy]?|uje|í|ed)$")
_COORDINATION = re.compile(r"(?: \w+){0,2} (?:a|and) ")
_DEATH_WORDS = ("died", "dies", "death")
# A negated verb ("nedošlo") means zero, but a negated adjective ("nezletilý") is one person.
_CZECH_VERB_ENDING = re.compile(r"(?:l[aoiy]?|jsou|ní|uj[eí])$")
# Determiners and pronouns that stand for a whole group, normalized.
_UNIVERSAL_WORD = re.compile(
    r"all|every(?:one|body)|both|last|remaining"
    r"|vs(?:ichni|ech\w*|emi)|ob(?:a|e|ou)|posledni\w*|zby(?:l|vajic)\w+"
)


@dataclass(frozen=True, slots=True)
class CasualtyCount(Amount):
    subject: str
    role: str
    """One of the mention's roles, except `addend`: addends are summed into one `total`."""
    noun: str = ""
    """The counted noun as written, such as "soldiers". Empty for people in general."""
    has_numeral: bool = True
    """False where a noun or an article stands for one person."""
    is_universal: bool = False
    """Whether it is said to cover the whole group: "all six"."""

    @property
    def is_current(self) -> bool:
        """Whether it gives the whole count of this event, as it stands now."""
        return self.role in ("total", "correction")


def may_contain_count(text: str, lang: str, *, strict: bool = False) -> bool:
    """Return whether the sentence `text` has a numeral or a casualty word, or with `strict` both."""
    tokens = Tokens(text, lang)
    if (has_casualty_word := bool(_find_casualty_tags(tokens))) != strict:
        return has_casualty_word
    return any(number.is_quantity and number.value.is_integer() for number in tokens.parse_numbers())


def _find_casualty_tags(tokens: Tokens) -> set[str]:
    tags = tokens.lexicon.tags
    return {tag for word in tokens.words for tag in tags.get(word, ())} & {*TOLLS, "toll", "lives"}


def extract_counts(text: str, lang: str, mentions: Sequence[CountMention]) -> list[CasualtyCount]:
    """Return the counts of the sentence `text` in order. Except in Czech and English, only digits count."""
    if not mentions and not _VICTIMS_OF.search(text):
        return []
    tokens = Tokens(text, lang)
    if not (numbers := tokens.parse_numbers()):
        tokens.tag_tokens()
    mentions = [*mentions, *_find_disaster_victims(tokens, numbers, mentions)]
    casualty_tags = _find_casualty_tags(tokens)
    # Of several mentions within one number, the most probable is written last.
    counts_by_start = {
        count.start: count
        for mention in sorted(mentions, key=lambda mention: mention.probability)
        if (count := _parse_mention(tokens, numbers, mention))
        and mention.probability >= _get_min_probability(count, has_casualty_word=bool(casualty_tags))
    }
    counts = _align_coordinated_roles(text, [counts_by_start[start] for start in sorted(counts_by_start)])
    if casualty_tags == {"missing"}:  # A text that says only "missing" reports no death.
        counts = [count for count in counts if (count.subject, count.role) != ("dead", "total")]
    for subject in {count.subject for count in counts if count.role == "addend"}:
        counts = _sum_addends(counts, subject)
    return _transfer_found_dead(tokens, counts)


def _align_coordinated_roles(text: str, counts: list[CasualtyCount]) -> list[CasualtyCount]:
    """Return `counts` with both halves of "three died and 23 were injured" about one event."""
    for index, (first, second) in enumerate(pairwise(counts), 1):
        is_coordinated = first.subject != second.subject and _COORDINATION.fullmatch(
            text[first.end : second.start]
        )
        if is_coordinated and (first.role, second.role) == ("total", "other_event"):
            counts[index] = replace(second, role="total")
    return counts


def _get_min_probability(count: CasualtyCount, *, has_casualty_word: bool) -> float:
    if count.role == "found" and has_casualty_word:  # It cannot start a toll, so an error costs less.
        return 0
    return _MIN_PROBABILITIES[count.has_numeral or count.is_universal, has_casualty_word]


def _find_disaster_victims(
    tokens: Tokens, numbers: Sequence[Number], mentions: Sequence[CountMention]
) -> Iterator[CountMention]:
    """Yield the total of "confirmed 82 victims of the fire", which the model takes for those of a fraud."""
    for number in numbers:
        start, end = tokens.get_start_offset(number.first), tokens.get_end_offset(number.last)
        match = _VICTIMS_OF.match(tokens.text, end)
        if (
            match
            and find_event_types(match[1])
            and _VERB_ENDING.search(tokens.get_surface_form(number.qualifier_start - 1))
            and all(mention.role == "total" for mention in mentions)
        ):
            yield CountMention(start, end, "dead", "total", 1.0)


def _parse_mention(tokens: Tokens, numbers: Sequence[Number], mention: CountMention) -> CasualtyCount | None:
    indices = [
        index
        for index, word in enumerate(tokens.words)
        if tokens.get_start_offset(index) < mention.end
        and tokens.get_end_offset(index) > mention.start
        and word[0].isalnum()
    ]
    if not indices:
        return None
    first, last = indices[0], indices[-1]
    start, end = tokens.get_start_offset(first), tokens.get_end_offset(last)
    count = CasualtyCount(1, "exact", start, end, mention.subject, mention.role)
    if any(map(_UNIVERSAL_WORD.fullmatch, tokens.words[max(first - 2, 0) : last + 1])):
        count = replace(count, is_universal=True)
    number = next((number for number in numbers if number.first <= last and number.last >= first), None)
    if _is_zero(tokens, first, last):
        return replace(count, value=0)
    if number:
        return _apply_number(count, tokens, number)
    # The article of "a couple" stands for its noun.
    last += tokens.words[last] in ("a", "the") and tokens.get_word(last + 1) in ("couple", "pair")
    if value := parse_derived_numeral(tokens.words[last], tokens.lang):
        tens = parse_derived_numeral(tokens.get_word(last - 1), tokens.lang) or 0  # "dvacátou třetí"
        return replace(count, value=value + (tens if tens >= 20 > value else 0))
    if tokens.lang not in ("cs", "en") or any(tokens.has_tag(index, "several") for index in indices):
        return None
    return replace(count, has_numeral=False)


def _is_zero(tokens: Tokens, first: int, last: int) -> bool:
    if tokens.words[first] == "zero":
        return True
    first -= tokens.words[first] == "one" and tokens.get_word(first - 1) in ("no", "-")
    first -= tokens.words[first] == "-" and tokens.get_word(first - 1) == "no"
    words = tokens.text[tokens.get_start_offset(first) : tokens.get_end_offset(last)]
    return any(
        not word.startswith("ne") or tokens.lang == "en" or _CZECH_VERB_ENDING.search(word)
        for word in find_negations(words, tokens.lang)
    )


def _apply_number(count: CasualtyCount, tokens: Tokens, number: Number) -> CasualtyCount | None:
    """Return `count` with the value and span of `number`, or None if that cannot be a number of people."""
    noun_index = find_counted_noun(tokens, number)
    if not number.is_quantity or not number.value.is_integer() or tokens.has_tag(number.last + 1, "unit"):
        return None
    if tokens.words[number.last] == "mil" and tokens.get_word(number.last + 1) != ".":
        return None  # Czech miles. The abbreviation of "milion" has a full stop.
    is_ordinal = tokens.get_word(number.last + 1) in ("st", "nd", "rd", "th", ".") and number.last + 2 < len(
        tokens.words
    )
    if classify_non_count(tokens, number, noun_index) in ("age", "time", "label") and not is_ordinal:
        return None
    if _is_speaker(tokens, number) or (noun_index is None and _is_bare_age(tokens, number)):
        return None
    value, last = number.value, number.last if noun_index is None else noun_index
    if tokens.get_word(number.last + 1) == "-":  # "twenty-third"
        value += parse_derived_numeral(tokens.get_word(number.last + 2), tokens.lang) or 0
    is_specific = noun_index is not None and not tokens.has_tag(noun_index, "people", "head", "lives")
    return replace(
        count,
        value=value,
        qualifier=number.qualifier,
        upper=number.upper,
        start=tokens.get_start_offset(number.qualifier_start),
        end=tokens.get_end_offset(last),
        noun=tokens.get_surface_form(last) if is_specific else "",
    )


def _is_bare_age(tokens: Tokens, number: Number) -> bool:
    """Return whether `number` is as in "the driver, 54," or in "died at 91."."""
    before, after = tokens.get_word(number.qualifier_start - 1), tokens.get_word(number.last + 1)
    if (before, after) in ((",", ","), ("(", ")")):
        return not tokens.has_tag(number.first - 2, "toll")
    return before == "at" and after in (".", ",") and tokens.get_word(number.first - 2) in _DEATH_WORDS


def _is_speaker(tokens: Tokens, number: Number) -> bool:
    """Return whether `number` is the subject of a final attribution: ", three people close to it said"."""
    words = tokens.words[number.last + 1 : -1]
    return (
        tokens.get_word(number.qualifier_start - 1) == ","
        and "," not in words
        and any(map(ATTRIBUTION["en"].fullmatch, words[-1:]))
        and not any(tokens.has_tag(index, *TOLLS) for index in range(number.last, len(tokens.words)))
    )


def _sum_addends(counts: Sequence[CasualtyCount], subject: str) -> list[CasualtyCount]:
    """Return `counts` with the addends of `subject` as parts, after their total."""
    addends = [count for count in counts if (count.subject, count.role) == (subject, "addend")]
    totals = [count for count in counts if (count.subject, count.role) == (subject, "total")]
    if len(addends) == 1:  # An addend implies a second one.
        addends, totals = sorted(addends + totals, key=lambda count: count.start), []
    if len(addends) == 1:
        return [replace(count, role="total") if count in addends else count for count in counts]
    parts = [replace(count, role="part") if count in addends else count for count in counts]
    if totals:
        return parts
    qualifiers = {count.qualifier for count in addends} - {"exact"}
    total = CasualtyCount(
        sum(count.value for count in addends),
        "exact" if not qualifiers else qualifiers.pop() if len(qualifiers) == 1 else "about",
        addends[0].start,
        addends[-1].end,
        subject,
        "total",
        has_numeral=any(count.has_numeral for count in addends),
    )
    return sorted([total, *parts], key=lambda count: count.start)


def _transfer_found_dead(tokens: Tokens, counts: list[CasualtyCount]) -> list[CasualtyCount]:
    """Return `counts` with the newly dead of "two of the missing were found dead" as `found` too."""
    dead = next((count for count in counts if (count.subject, count.role) == ("dead", "increment")), None)
    if dead is None or any(count.subject == "missing" and count.is_current for count in counts):
        return counts
    found = next((count for count in counts if count.role == "found"), None)
    if found and found.has_numeral:
        return counts
    if found is None and not _counts_missing_people(tokens, dead):
        return counts
    others = [count for count in counts if count is not found]
    return sorted([*others, replace(dead, subject="missing", role="found")], key=lambda count: count.start)


def _counts_missing_people(tokens: Tokens, count: CasualtyCount) -> bool:
    """Return whether a word for the missing follows `count` in its phrase."""
    first = next(index for index in range(len(tokens.words)) if tokens.get_end_offset(index) > count.start)
    indices = range(first, first + _MAX_MISSING_GAP_TOKENS)
    phrase = takewhile(lambda index: not tokens.has_tag(index, "comma", "and", "clause"), indices)
    return any(tokens.has_tag(index, "missing") for index in phrase)
