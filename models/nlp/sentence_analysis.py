"""The lexical analysis of a sentence: words, stems, quantities and negation scopes."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from models.nlp.cue_words import expand_contractions, find_negations
from models.nlp.normalization import get_stem_prefix
from models.nlp.quantities.extraction import extract_quantities
from models.nlp.quantities.quantity import Quantity
from models.nlp.tokenization import WORD, get_stop_words, stem_words

# A shorter sentence has no content of its own; a longer one is a page without sentence terminators.
WORD_COUNTS = range(3, 101)

_TOKENISED_BRACKET = re.compile(r"-([LR])[RSC]B-")
_SCOPE_WORDS = 3


@dataclass(frozen=True, slots=True)
class AnalyzedSentence:
    text: str
    words: tuple[str, ...]
    """Surface forms."""
    stems: tuple[str, ...]
    is_content_word: tuple[bool, ...]
    """False for stop words."""
    quantities: tuple[Quantity, ...]
    negation_scopes: tuple[frozenset[str], ...]
    """For each negation, the stems in its scope."""

    @property
    def content_stems(self) -> frozenset[str]:
        """The stems of its content words, without numbers."""
        return frozenset(
            stem
            for stem, is_content in zip(self.stems, self.is_content_word, strict=True)
            if is_content and stem.isalpha()
        )

    @property
    def name_prefixes(self) -> frozenset[str]:
        """The stem prefixes of its capitalised words, except the first word."""
        return frozenset(
            get_stem_prefix(stem)
            for word, stem in zip(self.words[1:], self.stems[1:], strict=True)
            if word[0].isupper() and len(word) > 1
        )


def analyze_sentence(text: str, lang: str, timestamp: float = 0) -> AnalyzedSentence:
    """Analyse `text`, written at `timestamp` (epoch seconds). Quantities of other years are background."""
    text = _TOKENISED_BRACKET.sub(lambda match: "(" if match[1] == "L" else ")", text).strip()
    surface_forms = WORD.findall(expand_contractions(text))
    if len(surface_forms) > WORD_COUNTS[-1]:
        return AnalyzedSentence(
            text, tuple(surface_forms), ("",) * len(surface_forms), (False,) * len(surface_forms), (), ()
        )
    lowered = [word.lower() for word in surface_forms]
    negation_words = set(find_negations(text, lang))
    negation_indices = [index for index, word in enumerate(lowered) if word in negation_words]
    if negation_words and lang == "cs":  # "nezatkla" speaks of the same thing as "zatkla".
        lowered = [word.removeprefix("ne") or word if word in negation_words else word for word in lowered]
    stems, stop_list = stem_words(lowered, lang), get_stop_words(lang)
    is_content_word = [word not in stop_list or word.isdigit() for word in lowered]
    content_indices = [
        i
        for i, word in enumerate(lowered)
        if is_content_word[i] and word.isalpha() and word not in negation_words
    ]
    scopes = (
        [i for i in content_indices if i >= index][:_SCOPE_WORDS] or content_indices
        for index in negation_indices
    )
    return AnalyzedSentence(
        text,
        tuple(surface_forms),
        tuple(stems),
        tuple(is_content_word),
        tuple(
            extract_quantities(
                text, lang, year=datetime.fromtimestamp(timestamp, UTC).year if timestamp > 0 else None
            )
        ),
        tuple(frozenset(stems[index] for index in scope) for scope in scopes),
    )
