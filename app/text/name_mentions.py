"""Finds where an article gives a name in full, and where it then shortens the name to its last word."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from models.nlp.normalization import get_stem_prefix
from models.nlp.tokenization import get_stop_words, stem_words

_NAME_WORD = r"[A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩА-Я](?<!\w.)(?:['’][A-Z])?[^\W\d_]+(?:-[^\W\d_]+)*"
_PARTICLE = r"(?:[A-Z]\.|van|von|der?|bin|da|di|del|la) "
_NAME = re.compile(rf"{_NAME_WORD}(?: (?:{_PARTICLE})*(?:[ae]l-)?{_NAME_WORD})*")
_HONORIFICS = frozenset({"mr", "mrs", "ms", "miss", "dr", "pan", "paní"})


class NameMention(NamedTuple):
    key: str
    """Equal for the inflected forms of the name's last word."""
    start: int
    end: int
    """Offsets within the sentence."""
    is_full: bool


def find_name_mentions(sentences: Sequence[str], lang: str) -> list[list[NameMention]]:
    """Return, for each of an article's `sentences`, its mentions of the names that first appear in full."""
    stop_words = get_stop_words(lang)
    article_words = set(" ".join(sentences).split())
    first_is_full: dict[str, bool] = {}
    mentions: list[list[NameMention]] = []
    for sentence in sentences:
        mentions.append([])
        for match in _NAME.finditer(sentence):
            words, start = match[0].split(" "), match.start()
            first = words[0].lower()
            starts_sentence = not any(map(str.isalnum, sentence[max(0, start - 2) : start]))
            is_common_word = starts_sentence and (first in stop_words or first in article_words)
            if first in _HONORIFICS or is_common_word:
                start += len(words.pop(0)) + 1
            if not words or words[-1].isupper():
                continue
            key = _get_name_key(words[-1], lang)
            if first_is_full.setdefault(key, len(words) > 1):
                mentions[-1].append(NameMention(key, start, match.end(), len(words) > 1))
    return mentions


@lru_cache(maxsize=20_000)
def _get_name_key(word: str, lang: str) -> str:
    return get_stem_prefix(stem_words([word.lower()], lang)[0])
