"""Extracts the names and content words that identify an article's event, independent of inflection."""

import calendar
import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from models.nlp.normalization import strip_diacritics
from models.nlp.tokenization import WORD, get_stop_words

type FrequencyTable = Literal["words", "names"]

FREQUENCIES_PATH = Path(__file__).with_name("term_frequencies.json")
"""The number of news articles in FREQUENCY_SCALE that contain each common key, by table and language.

The table `words` counts lower-case words, and `names` counts names.
"""
FREQUENCY_SCALE = 800
MIN_FREQUENCY = 4

_KEY_LETTERS = 5
_MAX_STOP_WORD_LETTERS = 3
"""The stop lists also contain longer words, such as "fire" and "home", that identify an event."""
_INFLECTION = re.compile(
    r"(?<=\w{3})s?(?:ov[aeiouy](?:ch|m|u)?|e[hm][ou]|[iy]ch|[iy]m|ech|ami|em|uv|[aeiouy]+)?$"
)
_DERIVATION = re.compile(r"(?<=\w{3})(?:[iy]?an|sk)$")
"""The suffix of an adjective or an inhabitant: Haitian, haitský, Haiťan."""
_FLEETING_VOWEL = re.compile(r"(?<=\w{2})e(?=[cklnr]$)")
_ALTERNATING_CONSONANTS = str.maketrans("cz", "kh")
"""A Czech stem changes its last consonant in the locative: Hůrka, v Hůrce; Praha, v Praze."""
_LOCATIVE_PREPOSITIONS = frozenset(
    {
        "in",
        "at",
        "near",
        "off",
        "across",
        "along",
        "v",
        "ve",
        "u",
        "na",
        "do",
        "z",
        "ze",
        "pod",
        "nad",
        "poblíž",
    }
)
_CALENDAR_WORDS = frozenset(map(str.lower, (*calendar.Day.__members__, *calendar.Month.__members__)))
_MIN_TITLE_CASE_WORDS = 4


class Name(NamedTuple):
    """A run of capitalised words."""

    keys: tuple[str, ...]
    is_location: bool
    """Whether it follows a locative preposition."""
    is_certain: bool
    """False for a single word at the start of a sentence, which is capitalised in any case."""


@lru_cache(maxsize=50_000)
def build_term_key(word: str) -> str:
    """Return a key that is equal for the Czech and English forms of `word`: Havel, Havla, Havel's."""
    stem = _INFLECTION.sub("", strip_diacritics(word.lower()))
    stem = _FLEETING_VOWEL.sub("", _DERIVATION.sub("", stem))
    return (stem[:-1] + stem[-1:].translate(_ALTERNATING_CONSONANTS))[:_KEY_LETTERS]


def get_rarity(key: str, lang: str, table: FrequencyTable = "words") -> float:
    """Return the inverse document frequency of `key`, from 0 (in every article) to 1 (rare or unknown)."""
    return load_rarities()[table].get(lang, {}).get(key, 1.0)


@cache
def load_rarities() -> dict[FrequencyTable, dict[str, dict[str, float]]]:
    max_idf = math.log(FREQUENCY_SCALE / (MIN_FREQUENCY - 1))
    return {
        table: {
            lang: {key: math.log(FREQUENCY_SCALE / count) / max_idf for key, count in counts.items()}
            for lang, counts in counts_by_lang.items()
        }
        for table, counts_by_lang in json.loads(FREQUENCIES_PATH.read_bytes()).items()
    }


def extract_term_keys(text: str, lang: str) -> frozenset[str]:
    """Return the keys of the content words of `text`."""
    stop_words = get_stop_words(lang)
    words = (word for word in WORD.findall(text.lower()) if word not in _CALENDAR_WORDS)
    return frozenset(
        build_term_key(word) for word in words if len(word) > _MAX_STOP_WORD_LETTERS or word not in stop_words
    )


def extract_names(sentence: str, lang: str) -> Iterator[Name]:
    matches = list(WORD.finditer(sentence))
    words = [match[0] for match in matches]
    long_words = [word for word in words if len(word) > _MAX_STOP_WORD_LETTERS]
    if len(long_words) >= _MIN_TITLE_CASE_WORDS and not any(word[0].islower() for word in long_words):
        return  # In title case, capitals identify no names.
    runs = _find_capitalized_runs(matches, lang)
    if runs and runs[0][:2] == [0, 1] and get_rarity(build_term_key(words[0]), lang) < 1:
        runs[:1] = [0], runs[0][1:]  # A common word opens the sentence: "Obhájce Pešlové".
    for run in runs:
        # In English, an adjective may separate the preposition from the name: "in northern Yemen".
        preceding = {word.lower() for word in words[max(run[0] - 1 - (lang == "en"), 0) : run[0]]}
        is_location = "the" not in preceding and not preceding.isdisjoint(_LOCATIVE_PREPOSITIONS)
        yield Name(tuple(build_term_key(words[index]) for index in run), is_location, is_certain=run != [0])


def _find_capitalized_runs(matches: Sequence[re.Match[str]], lang: str) -> list[list[int]]:
    """Return the indices in `matches` of each run of capitalised words that only spaces separate."""
    runs: list[list[int]] = []
    for index, match in enumerate(matches):
        word = match[0].lower()
        if not match[0][0].isupper() or len(word) < 2 or word in _CALENDAR_WORDS:
            continue
        if word in get_stop_words(lang) and (index == 0 or len(word) <= _MAX_STOP_WORD_LETTERS):
            continue
        if runs and runs[-1][-1] == index - 1 and match.start() == matches[index - 1].end() + 1:
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs
