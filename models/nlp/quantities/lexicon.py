"""The quantity lexicon of each language, in normalized token form."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from models.nlp.quantities import lexicon_cs as czech
from models.nlp.quantities import lexicon_en as english

_FOLDED = str.maketrans("áčďéěíňóřšťúůýžİ’", "acdeeinorstuuyzi'")

type Tags = frozenset[str]


def fold_case_and_accents(text: str) -> str:
    """Return `text` in lower case without Czech diacritics. Every character keeps its offset."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().translate(_FOLDED)


@dataclass(frozen=True, slots=True)
class Lexicon:
    tags: dict[str, Tags]
    phrases: dict[tuple[str, str], list[tuple[list[str], Tags]]]
    """By their first two words, shortest first."""
    numerals: dict[str, float]
    fractions: dict[tuple[str, ...], float]
    """What may stand before a multiplier."""
    person_endings: tuple[str, ...]


@cache
def _build_lexicon(lang: str) -> Lexicon:
    language = {"cs": czech, "en": english}.get(lang)
    if language is None:
        return Lexicon({"%": frozenset({"unit"})}, {}, {}, {}, ())

    def expand_forms(entries: str) -> list[str]:
        """A final * stands for any ending."""
        return [
            fold_case_and_accents(entry.removesuffix("*") + ending)
            for entry in entries.split()
            for ending in (["", *language.ENDINGS.split()] if entry.endswith("*") else [""])
        ]

    tags: defaultdict[str, Tags] = defaultdict(frozenset)
    for names, entries in language.WORDS.items():
        for form in expand_forms(entries):
            tags[form] |= frozenset(names.split())
    phrases = defaultdict(list)
    for phrase in sorted((form for form in tags if "_" in form), key=len):
        words = phrase.split("_")
        phrases[words[0], words[1]].append((words, tags[phrase]))
    numerals = {form: value for value, entries in language.NUMERALS.items() for form in expand_forms(entries)}
    fractions = {
        tuple(form.split("_")): value
        for value, entries in language.FRACTIONS.items()
        for form in expand_forms(entries)
    }
    return Lexicon(dict(tags), dict(phrases), numerals, fractions, tuple(language.PERSON_ENDINGS.split()))


def get_lexicon(lang: str) -> Lexicon:
    """Return the lexicon of `lang`. It is empty except for Czech and English, so only digits are parsed."""
    return _build_lexicon(lang if lang in ("cs", "en") else "")
