"""Word tokenization and stemming, shared by scoring, comparison and evaluation."""

import re
import threading
from collections.abc import Sequence
from functools import cache

import Stemmer

# Scripts written without spaces count a character as a word.
_UNSPACED_SCRIPTS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# `\w` leaves out combining marks, which would cut Hindi, Hebrew and Arabic words apart.
_COMBINING_MARKS = (
    "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e"
)
WORD = re.compile(rf"[{_UNSPACED_SCRIPTS}]|(?:[^\W_{_UNSPACED_SCRIPTS}]+|[{_COMBINING_MARKS}]+)++")


def _create_stemmer(lang: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(lang, maxCacheSize=0)
    except KeyError:
        return None


class _ThreadStemmers(threading.local):
    """A Snowball stemmer keeps state between calls, so each thread needs its own."""

    def __init__(self) -> None:
        self.get_stemmer = cache(_create_stemmer)


_stemmers = _ThreadStemmers()


def tokenize_words(text: str) -> list[str]:
    """Return the lower-cased words and numbers of `text`."""
    return WORD.findall(text.lower())


def stem_words(lowercase_words: Sequence[str], lang: str) -> list[str]:
    """Return the stem of each of `lowercase_words`, or the words unchanged if `lang` has no stemmer."""
    stemmer = _stemmers.get_stemmer(lang)
    return stemmer.stemWords(lowercase_words) if stemmer else list(lowercase_words)


def stem_word(lowercase_word: str, lang: str) -> str:
    stemmer = _stemmers.get_stemmer(lang)
    return stemmer.stemWord(lowercase_word) if stemmer else lowercase_word


def tokenize_stems(text: str, lang: str) -> list[str]:
    """Return the stem of each word of `text`."""
    return stem_words(tokenize_words(text), lang)


@cache
def get_stop_words(lang: str) -> frozenset[str]:
    """Return the stop words of `lang`. The lists also hold negations and numerals."""
    import stopwordsiso  # Parses every language's list, which most commands never need.

    return frozenset(stopwordsiso.stopwords(lang))
