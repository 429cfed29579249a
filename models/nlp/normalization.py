"""Text normalisation for matching and deduplication.

The output of `get_stem_prefix` feeds trained weights, and that of `normalize_words` is stored with
stories: changing one requires retraining or a migration.
"""

import re
import unicodedata
from functools import lru_cache

from models.nlp.tokenization import tokenize_words

DOUBLE_QUOTATION_MARKS = '"„“”«»'
QUOTATION_MARKS = DOUBLE_QUOTATION_MARKS + "'‚‘’"

_QUOTATION_MARK = re.compile(f"[{QUOTATION_MARKS}]")
_EDGE_PUNCTUATION = ".!…•*"
_STEM_PREFIX_LETTERS = 5


def strip_diacritics(text: str) -> str:
    """Return `text` without the combining marks of any language. Offsets may change."""
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))


@lru_cache(maxsize=20_000)
def get_stem_prefix(stem: str) -> str:
    """Return the first letters of `stem` without diacritics, so that "Egypt" matches "Egyptian"."""
    return strip_diacritics(stem)[:_STEM_PREFIX_LETTERS]


def normalize_words(text: str) -> str:
    """Return the words of `text`, equal for texts that differ only in spacing, punctuation and case."""
    return " ".join(tokenize_words(unicodedata.normalize("NFKC", text)))


def build_dedup_key(sentence: str) -> str:
    """Return a key that is equal for sentences that differ only in case, spacing or quotation marks.

    Unlike `normalize_words` it keeps inner punctuation, which distinguishes "1.5" from "15".
    """
    return _QUOTATION_MARK.sub("", sentence.casefold().replace(" ", "")).strip(_EDGE_PUNCTUATION)
