"""An incident as flat arrays with one entry for each word."""

import re
import struct
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from models.core.datatypes import Floats, Incident, Integers
from models.nlp.chunk_cache import ChunkCache
from models.nlp.tokenization import WORD, get_stop_words, stem_word

_BREAK, _QUOTE, _PAUSE, _OPEN, _CLOSE = range(1, 6)
_MARKS = (
    {"\n": _BREAK, "(": _OPEN, ")": _CLOSE}
    | dict.fromkeys('"„“”«»', _QUOTE)
    | dict.fromkeys((",", ";", ":", "–", "—", "--"), _PAUSE)
)
_TOKEN = re.compile(f"{WORD.pattern}|{'|'.join(map(re.escape, _MARKS))}")
_MARK, _STEM, _KEY, _ENDING, _LENGTH = range(5)
_ROW = struct.Struct("=5I4?")


@dataclass(frozen=True, slots=True)
class Tokens:
    stem: Integers
    """An index into `stem_hashes`."""
    stem_hashes: Integers
    keys: Integers
    """Two hashes to look up in a vocabulary: of the stem, and of the ending, which tells tense or case."""
    shape: Floats
    """How the word is written, and the punctuation around it."""
    sentence: Integers
    in_title: NDArray[np.bool_]
    """For each stem."""


def tokenize_incident(incident: Incident) -> Tokens:
    rows = []
    for document in incident:
        # A sentence of symbols alone gets a word, so that every sentence has a row.
        text = "".join(f"{s} \n " if WORD.search(s) else "0 \n " for s in document.sentences)
        rows.append(_build_token_table(text, document.lang))
    table = np.concatenate(rows)
    marks = table[:, _MARK].astype(int)
    is_word = marks == 0
    words = table[is_word]
    stem_hashes, stem = rank_values(words[:, _STEM])
    flags = words.view(np.bool_)[:, -4:]
    shape = np.column_stack(
        [np.minimum(words[:, _LENGTH], 14) / 7, flags, _compute_punctuation_features(marks)[is_word]]
    )
    titles = [hash_stems(document.title, document.lang) for document in incident if document.title]
    in_title = np.zeros(len(stem_hashes), dtype=bool)
    for title in titles:
        matches = np.minimum(stem_hashes.searchsorted(title), len(stem_hashes) - 1)
        in_title[matches[stem_hashes[matches] == title]] = True
    return Tokens(
        stem=stem,
        stem_hashes=stem_hashes,
        keys=words[:, [_KEY, _ENDING]],
        shape=shape.astype(np.float32),
        sentence=np.cumsum(marks == _BREAK)[is_word],
        in_title=in_title,
    )


def rank_values(values: Integers) -> tuple[Integers, Integers]:
    """Return `np.unique(values, return_inverse=True)`, in half the time for one article's words."""
    order = values.argsort()
    ordered = values[order]
    is_first = np.empty(len(values), dtype=bool)
    is_first[0], is_first[1:] = True, ordered[1:] != ordered[:-1]
    ranks = np.empty(len(values), dtype=np.intp)
    ranks[order] = is_first.cumsum() - 1
    return ordered[is_first], ranks


def hash_stems(text: str, lang: str) -> Integers:
    """Return the hash of each stem of `text`. It is unsalted, so names match across languages."""
    table = _build_token_table(text, lang)
    return table[table[:, _MARK] == 0, _STEM]


def compute_vocabulary_key(word: str, lang: str) -> int:
    return int(_build_token_table(word, lang)[0, _KEY])


def look_up_keys(vocabulary: Integers, keys: Integers) -> Integers:
    """Return the row of each of `keys` in the sorted `vocabulary`. Row 0 stands for unknown keys."""
    rows = np.minimum(np.searchsorted(vocabulary, keys), len(vocabulary) - 1)
    return rows * (vocabulary[rows] == keys)


def _build_token_table(text: str, lang: str) -> NDArray[np.uint32]:
    """Return one row for each word and punctuation mark of `text`."""
    return np.frombuffer(_get_chunk_cache(lang).pack_text(text), dtype=np.uint32).reshape(-1, _ROW.size // 4)


@lru_cache(maxsize=8)
def _get_chunk_cache(lang: str) -> ChunkCache:
    seed, stop_words = crc32(lang.encode()), get_stop_words(lang)

    def pack_token(form: str) -> bytes:
        if form in _MARKS:
            return _ROW.pack(_MARKS[form], 0, 0, 0, 0, False, False, False, False)
        lower = form.lower()
        stem = stem_word(lower, lang).encode()
        return _ROW.pack(
            0,
            crc32(stem),
            crc32(stem, seed),
            crc32(lower[-2:].encode(), seed + 1),
            len(form),
            form[0].isupper(),
            form.isupper(),
            form[0].isdigit(),
            lower in stop_words,
        )

    return ChunkCache(_TOKEN, pack_token)


def _compute_punctuation_features(marks: Integers) -> NDArray[np.bool_]:
    """Return, for each of `marks`, whether it is quoted or bracketed, and which marks are adjacent."""
    breaks = marks == _BREAK

    def sum_within_sentence(steps: Integers) -> Integers:
        total = np.cumsum(steps)
        last_break = np.maximum.accumulate(np.where(breaks, np.arange(len(marks)), -1))
        return np.where(last_break < 0, total, total - total[last_break])

    quoted = sum_within_sentence((marks == _QUOTE).astype(int)) % 2 == 1
    bracketed = sum_within_sentence((marks == _OPEN).astype(int) - (marks == _CLOSE)) > 0
    before, after = np.concatenate([marks[-1:], marks[:-1]]), np.concatenate([marks[1:], marks[:1]])
    neighbours = [side == mark for side in (before, after) for mark in (_BREAK, _QUOTE, _PAUSE)]
    return np.column_stack([quoted, bracketed, *neighbours])
