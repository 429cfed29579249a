"""Parses a focus: its language, and the names that the text must mention."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from models.nlp.language_detection import detect_language
from models.nlp.tokenization import get_stop_words, tokenize_words

type AnswerType = Literal["amount", "date"]

_WORD_OR_MARK = re.compile(r"[^\W\d_]+|\S")
# The interrogatives of English, Czech and German whose answer is a number.
_INTERROGATIVES: dict[AnswerType, re.Pattern[str]] = {
    "amount": re.compile(
        r"\b(?:how (?:many|much|long|old|far)|what percent|kolik|jak dlouh|wie ?(?:viel|lang|alt))"
    ),
    "date": re.compile(r"^(?:when|kdy|wann)\b|\b(?:wh(?:at|ich) year|kterém roce|welche[ms] jahr)"),
}


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    lang: str
    names: tuple[tuple[str, ...], ...]
    """The runs of capitalised words, in lower case."""
    answer_type: AnswerType | None


def parse_query(focus: str, text_languages: Sequence[str]) -> Query:
    """Parse `focus`. One without function words, such as a name, is in the first of `text_languages`."""
    text = unicodedata.normalize("NFKC", focus)
    lang, words = text_languages[0], tokenize_words(text)
    if len(words) > 2 and not get_stop_words(detected_lang := detect_language(text)).isdisjoint(words):
        lang = detected_lang
    return Query(text, lang, _find_names(text, lang), _find_answer_type(text))


def _find_answer_type(text: str) -> AnswerType | None:
    return next((name for name, pattern in _INTERROGATIVES.items() if pattern.search(text.lower())), None)


def _find_names(text: str, lang: str) -> tuple[tuple[str, ...], ...]:
    tokens = _WORD_OR_MARK.findall(text)
    # Capitals mark no names in German, nor in a question that is typed in title case or in capitals.
    if lang == "de" or (len(tokens) > 3 and not any(token.islower() for token in tokens)):
        return ()

    def is_name(token: str) -> bool:
        return token.istitle() and token.lower() not in get_stop_words(lang)

    runs = [tuple(map(str.lower, run)) for matches, run in groupby(tokens, is_name) if matches]
    # Any first word has a capital.
    return tuple(runs[1:] if runs and is_name(tokens[0]) and len(runs[0]) == 1 else runs)
