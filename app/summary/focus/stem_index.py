"""Finds the sentences that contain a word, whatever its inflection."""

import math
from collections import defaultdict
from difflib import get_close_matches
from os.path import commonprefix

import numpy as np

from models.core.datatypes import Floats, Incident
from models.nlp.cue_words import ATTRIBUTION
from models.nlp.normalization import strip_diacritics
from models.nlp.tokenization import get_stop_words, stem_words, tokenize_stems, tokenize_words

_MIN_PREFIX_LETTERS = 3
_MAX_ENDING_LETTERS = 3
_STOP_WORD_WEIGHT = 0.15
_MIN_NAME_SIMILARITY = 0.85


class StemIndex:
    def __init__(self, incident: Incident) -> None:
        self._rows_by_stem: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._count = 0
        for document in incident:
            for sentence in document.sentences:
                for stem in tokenize_stems(sentence, document.lang):
                    self._rows_by_stem[document.lang][strip_diacritics(stem)].add(self._count)
                self._count += 1

    def compute_overlap(self, query: str, query_lang: str) -> Floats:
        """Return, for each row, the fraction of the words of `query` that it contains, weighted by IDF."""
        stop_words = frozenset().union(*map(get_stop_words, {query_lang, *self._rows_by_stem}))
        scores, total_weight = np.zeros(self._count, dtype=np.float32), 0.0
        for word in dict.fromkeys(tokenize_words(query)):
            rows = self._find_mentions(word)
            weight = math.log(1 + self._count / max(len(rows), 1))
            # Stop lists have words that matter in news, such as "fire" and "bill", so they keep some weight.
            is_common = word in stop_words or any(verbs.fullmatch(word) for verbs in ATTRIBUTION.values())
            weight *= _STOP_WORD_WEIGHT if is_common else 1
            scores[list(rows)] += weight
            total_weight += weight
        return scores / (total_weight or 1)

    def has_name(self, name: str) -> bool:
        """Return whether any row has the lower-case `name`, allowing for inflection and a typing error."""
        return bool(self._find_mentions(name)) or any(
            get_close_matches(strip_diacritics(stem_words([name], lang)[0]), stems, 1, _MIN_NAME_SIMILARITY)
            for lang, stems in self._rows_by_stem.items()
        )

    def _find_mentions(self, word: str) -> set[int]:
        """Return the rows that contain any inflected form of the lower-case `word`."""
        rows: set[int] = set()
        for lang, rows_by_stem in self._rows_by_stem.items():
            [stem] = stem_words([word], lang)
            query_stem = strip_diacritics(stem)
            for candidate, stem_rows in rows_by_stem.items():
                if _is_same_stem(query_stem, candidate, lang):
                    rows |= stem_rows
        return rows


def _is_same_stem(left: str, right: str, lang: str) -> bool:
    """Stemmers miss many forms of names and verbs: Havel and Havla, Praha and Praze, Babiš and Babišův."""
    if left == right:
        return True
    if lang == "en" or left[:2] != right[:2] or not left.isalpha():
        return False
    left, right = _undo_alternation(left), _undo_alternation(right)
    shared = len(commonprefix([left, right]))  # noqa: RUF071 - words, not paths
    endings = len(left) + len(right) - 2 * shared
    return shared >= _MIN_PREFIX_LETTERS and endings <= min(
        _MAX_ENDING_LETTERS, shared - _MIN_PREFIX_LETTERS + (shared > 3)
    )


def _undo_alternation(stem: str) -> str:
    """Undo what Slavic endings do to a root: a fleeting e, and a softened last consonant."""
    if len(stem) > 4 and stem[-2] == "e" and stem[-1] in "lkcnrv":
        stem = stem[:-2] + stem[-1]
    return stem[:-1] + {"z": "h", "c": "k"}.get(stem[-1], stem[-1])
