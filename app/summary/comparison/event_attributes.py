"""The lexical attributes that sentence vectors blur, in a form that Czech and English share."""

import re
from collections.abc import Set

from models.nlp.quantities.lexicon import fold_case_and_accents
from models.nlp.tokenization import WORD

_WEEKDAY = re.compile(
    r"""\b(?:(?P<monday>monday|pondel)|(?P<tuesday>tuesday|uter)|(?P<wednesday>wednesday|stred(?:[auy]\b|ecn))
    |(?P<thursday>thursday|ctvrt(?:ek|ku|ecn))|(?P<friday>friday|pat(?:ek|ku|ecn))|(?P<saturday>saturday|sobot)
    |(?P<sunday>sunday|nedel(?:[ei]\b|ni)))""",
    re.VERBOSE,
)
# Each pattern matches a month's name in both languages. "May" and "March" are verbs in lower case.
_MONTHS = """January|[Ll]ed(?:en|n[au]) February|[Úú]nor[au]? March|[Bb]řez(?:en|n[au])
    April|[Dd]ub(?:en|n[au]) May|[Kk]vět(?:en|n[au]) June|[Čč]erv(?:en|n[au]) July|[Čč]erven(?:ec|c[ei])
    August|[Ss]rp(?:en|n[au]) September|[Zz]áří October|[Řř]íj(?:en|n[au]) November|[Ll]istopadu?
    December|[Pp]rosin(?:ec|c[ei])"""
_MONTH = re.compile(rf"\b(?:{'|'.join(f'({month})' for month in _MONTHS.split())})\b")
_CLOCK_OR_SCORE = re.compile(r"\b(\d{1,2}):(\d{1,2})\b")
_TIME_UNIT = re.compile(
    r"""(?P<minute>minut)|(?P<hour>hour|hodin)|(?P<day>days?$|den$|dn[iuye])|(?P<week>week|tyd[en])
    |(?P<month>month|mesic)|(?P<year>year|ro[kc]|let)""",
    re.VERBOSE,
)
# Antonyms occur in the same contexts, so their vectors are close. Each pair is of normalized word prefixes.
_ANTONYMS = [
    (re.compile(rf"\b(?:{left})"), re.compile(rf"\b(?:{right})"))
    for left, right in (
        (
            r"(?:rose|ris(?:en?|es)|grew)\b|increas|gain|rais|stoup|vzrost|zvys|zdraz",
            r"(?:fell|falls?|cuts?)\b|fallen|decreas|dropp|lower|kles|snizi|zlevn",
        ),
        (r"w[oi]ns?\b|vyhra|zvitez", r"los(?:t|es?)\b|prohra"),
        (r"convict|guilty|sentenced|odsou[dz]|vinn", r"acquit|cleared|innocent|osvobo[dz]|zprost"),
        (r"arrest|detain|zatk|zatc|zadrz", r"releas|freed|propust"),
        (
            r"approv|passed|upheld|allow|schval|povol|potvrd",
            r"reject|vetoed|overturn|banned|zamit|zakaz|zrus",
        ),
        (r"(?:re)?open|resum|otevr|obnov", r"clos(?:e|ing)|shut|u?zavr|prerus"),
        (r"b(?:uy|ought)|koup", r"s(?:ell|old)\b|proda[lv]?"),
    )
]
_LOCATION = re.compile(
    r"\b([Ii]n|[Nn]ear|[Vv]e?|[Nn]a|[Uu]|poblíž) ([A-ZÁ-Ž][\w-]+(?: [A-ZÁ-Ž][\w-]+)*)( \w+)?"
)
_REGION_NOUN = re.compile(
    r"\b(?:county|province|region|state|district|kraji|okrese|regionu)\b", re.IGNORECASE
)
_SPELLINGS = str.maketrans({"c": "k", "y": "i", "j": "i", "w": "v", "z": "s", "q": "k", "h": None})
# Czech inflects even short names: Brno, v Brně.
_NAME_PREFIX_LENGTH = 3


def find_weekdays(text: str) -> frozenset[str]:
    return frozenset(str(match.lastgroup) for match in _WEEKDAY.finditer(fold_case_and_accents(text)))


def find_months(text: str) -> frozenset[str]:
    return frozenset(str(match.lastindex) for match in _MONTH.finditer(text))


def find_times_and_scores(text: str) -> frozenset[str]:
    """Return each "7:40" or "3:1". A score may name either side first."""
    return frozenset(str(sorted(map(int, pair))) for pair in _CLOCK_OR_SCORE.findall(text))


def get_time_unit(noun: str) -> str | None:
    match = _TIME_UNIT.match(fold_case_and_accents(noun))
    return match.lastgroup if match else None


def have_antonyms(first_text: str, second_text: str) -> bool:
    """Return whether one text has only one side of a pair of antonyms, and the other only the opposite."""
    texts = fold_case_and_accents(first_text), fold_case_and_accents(second_text)
    return any(
        {(bool(left.search(text)), bool(right.search(text))) for text in texts}
        == {(True, False), (False, True)}
        for left, right in _ANTONYMS
    )


def is_antonym(word: str) -> bool:
    return any(side.match(fold_case_and_accents(word)) for pair in _ANTONYMS for side in pair)


def find_name_prefixes(text: str) -> frozenset[str]:
    """Return the prefixes of the capitalised words, normalized so that "Kábulu" and "Cabul" are equal."""
    capitalised = (
        fold_case_and_accents(word) for word in WORD.findall(text) if word[0].isupper() and len(word) > 1
    )
    names = (word for word in capitalised if word not in ("the", "and", "but") and not _WEEKDAY.match(word))
    return frozenset(word.translate(_SPELLINGS)[:_NAME_PREFIX_LENGTH] for word in names)


def find_locations(text: str) -> dict[str, frozenset[str]]:
    """Return the name prefixes after each locative preposition, except those of regions.

    Only names after one preposition are comparable: what happens "u Jihlavy" also happens "na Vysočině".
    """
    locations: dict[str, frozenset[str]] = {}
    for match in _LOCATION.finditer(text):
        if not _REGION_NOUN.search(match[0]):
            preposition = "in" if match[1].lower() in ("v", "ve") else match[1].lower()
            locations[preposition] = locations.get(preposition, frozenset()) | find_name_prefixes(match[2])
    return locations


def are_disjoint(left: Set[object], right: Set[object]) -> bool:
    """Return whether both sets have members, and none in common."""
    return bool(left and right) and left.isdisjoint(right)
