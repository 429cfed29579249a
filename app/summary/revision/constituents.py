"""Proposes token ranges whose deletion is likely to leave a grammatical sentence.

The analysis scores single tokens, and its boundaries are imprecise. So a range either has the punctuation or
the function word that delimits a phrase, or has likely boundaries that leave no phrase incomplete.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from models.core.datatypes import Floats
from models.nlp.cue_words import ATTRIBUTION

type TokenRange = tuple[int, int]

_SEPARATORS = frozenset(",;:–—")
_TERMINATORS = frozenset(".!?")
# Closed word classes of Czech and English. Each pattern is matched against one whole token.
_ADJUNCT_PREPOSITION = re.compile(
    r"across|ahead|amid|at|before|despite|during|following|in|near|on|since|během|díky|kvůli|po|před|při|u|ve?"
)
_CLAUSE_CONJUNCTIONS = {
    "en": re.compile(r"after|amid|as|because|despite|following|while|and|but"),
    "cs": re.compile(r"a"),
}
_SIDE_CLAUSE_START = re.compile(
    r"kter\w+|jen?ž|jej?\w+ž|n[ěií]\w*ž|kde|kdy|když|což|protože|zatímco|přičemž|ale|a"
    r"|wh(?:o|ose|ich|ere|en|ile)|after|although|as|and|but|despite|with|just|the|an|\w+(?:ing|ed)"
)
_RELATIVE_PRONOUN = re.compile(r"kter\w+|wh(?:o|ose|ich)")
_COMPLEMENT_START = re.compile(r"že|aby|zda|proč|jak|kdo|co|that")
_NON_FINAL_WORD = re.compile(
    r"an?|the|and|or|but|of|to|as|by|for|from|with|in|on|at|that|wh\w+|is|are|was|were|be|been|ha[sd]|have"
    r"|such|well|long|soon|just|[aikosuvz]|[kvzs]e|na|do|od|po|pro|za|nebo|či|že|by|je|jsou|byl\w?|kter\w+"
    r"|about|after|before|between|into|over|since|than|through|under|until|without|tam|tehdy|odtud|pot[ée]"
    r"|to|tom\w?|tím|toho|t[ěy]\w*|ti|takov\w+|tak|\W"
)
_DASH = re.compile(r"- -|[–—]")
_PHRASE_CONTINUATIONS = frozenset(("of", "and", "a", "'", "’", "-", ".", "("))
_MIN_TOKEN_PROBABILITY = 0.12
_MIN_BOUNDARY_PROBABILITY = 0.25
_BOUNDARY_EXPONENT = 0.25
_UNDELIMITED_WEIGHT = 0.85
_MIN_PHRASE_TOKEN_PROBABILITY = 0.3
_MIN_BOUNDARY_CONTRAST = 0.2
_MAX_ADJUNCT_TOKENS = 7
_MAX_ATTRIBUTION_TOKENS = 12


def propose_ranges(tokens: list[str], deletion_probabilities: Floats, lang: str) -> dict[TokenRange, float]:
    """Return (first, end) ranges of `tokens`, each with the probability that it can be deleted."""
    length = len(tokens) - (tokens[-1] in _TERMINATORS)
    tokens = tokens[:length]
    probabilities, starts, ends = deletion_probabilities[:length].T.tolist()
    ranges = [
        *_find_punctuated_ranges(tokens, probabilities),
        *_find_phrases(tokens, probabilities, lang),
        *_find_connectives(tokens, probabilities),
    ]
    weights = dict.fromkeys(_find_bounded_ranges(tokens, probabilities, starts, ends), _UNDELIMITED_WEIGHT)
    weights |= dict.fromkeys(ranges, 1.0)
    main_end = _find_main_end(tokens)

    def compute_probability(first: int, end: int) -> float:
        boundaries = starts[first] * (1 if end >= main_end else max(ends[end - 1 : end + 1]))
        return float(sum(probabilities[first:end]) / (end - first) * boundaries**_BOUNDARY_EXPONENT)

    # Every word must be dispensable, or the main clause could be deleted along with a long parenthesis.
    return {
        (first, end): weight * compute_probability(first, end)
        for (first, end), weight in weights.items()
        if min(probabilities[first:end]) >= _MIN_TOKEN_PROBABILITY
    }


def _find_bounded_ranges(
    tokens: list[str], probabilities: list[float], starts: list[float], ends: list[float]
) -> Iterator[TokenRange]:
    """Yield the ranges whose first and last tokens the analysis takes for those of a deletable span."""
    main_end = _find_main_end(tokens)
    for first in (index for index in range(1, main_end - 1) if starts[index] >= _MIN_BOUNDARY_PROBABILITY):
        if _is_non_final(tokens[first - 1]) or (tokens[first] == "," and _is_complement(tokens, first)):
            continue
        if main_end - first > 1 and _ends_sentence(tokens, first, main_end):
            yield first, main_end
        # Without punctuation inside, the commas that stay are still right.
        for end in range(first + 1, main_end):
            if not tokens[end - 1].isalnum():
                break
            is_bounded = ends[end - 1] >= _MIN_BOUNDARY_PROBABILITY and not _is_non_final(tokens[end - 1])
            is_continued = tokens[end] in _PHRASE_CONTINUATIONS or (
                tokens[end].isalpha() and probabilities[end] >= _MIN_PHRASE_TOKEN_PROBABILITY
            )
            if is_bounded and not is_continued:
                yield first, end


def _find_punctuated_ranges(tokens: list[str], probabilities: list[float]) -> Iterator[TokenRange]:
    for first, token in enumerate(tokens[1:-1], 1):
        if token == "(" and ")" in tokens[first:]:
            yield first, tokens.index(")", first) + 1
    separators = [index for index, token in enumerate(tokens[:-1]) if index and token in _SEPARATORS]
    main_end = _find_main_end(tokens)
    for first in separators:
        if (
            first < main_end - 2
            and _is_side_clause(tokens, first)
            and _ends_sentence(tokens, first, main_end)
        ):
            yield first, main_end
    for previous, (first, closing) in zip([None, *separators], pairwise(separators), strict=False):
        # A comma that closes a side clause is followed by the main clause.
        if previous and _is_side_clause(tokens, previous) and not _is_side_clause(tokens, first):
            continue
        # A relative clause would attach to the words before the deleted ones.
        if _RELATIVE_PRONOUN.fullmatch(tokens[closing + 1]) and not _is_side_clause(tokens, first):
            continue
        if tokens[first] == tokens[closing] and closing > first + 1 and not _is_complement(tokens, first):
            # The closing comma stays if what follows needs it, as an attribution or another clause does.
            is_needed = tokens[closing] == "," and _needs_comma(tokens[closing + 1 :])
            if is_needed or probabilities[closing] - probabilities[closing + 1] >= _MIN_BOUNDARY_CONTRAST:
                yield first, closing + (not is_needed)
    if separators and min(probabilities[: separators[0]]) >= 0.5 > probabilities[separators[0] + 1]:
        yield 0, separators[0] + 1


def _find_phrases(tokens: list[str], probabilities: list[float], lang: str) -> Iterator[TokenRange]:
    """Yield unpunctuated final clauses, and short adjuncts that end at a drop in probability."""
    main_end = _find_main_end(tokens)
    for first in range(1, main_end - 1):
        is_adjunct = bool(_ADJUNCT_PREPOSITION.fullmatch(tokens[first]))
        if not (is_adjunct or _CLAUSE_CONJUNCTIONS[lang].fullmatch(tokens[first])) or _is_non_final(
            tokens[first - 1]
        ):
            continue
        end = next(
            (i for i in range(first, main_end) if probabilities[i] < _MIN_PHRASE_TOKEN_PROBABILITY), main_end
        )
        if end == main_end:
            # Between two capitalised words, "and" joins names and starts no clause.
            joins_names = not is_adjunct and tokens[first - 1].istitle() and tokens[first] in ("a", "and")
            # In Czech word order, the verb's object may follow an adjunct.
            may_hold_object = (
                is_adjunct and min(probabilities[first:end]) < 0.5 and end - first > _MAX_ADJUNCT_TOKENS
            )
            if not (joins_names or may_hold_object) and _ends_sentence(tokens, first, main_end):
                yield first, end
        elif (
            is_adjunct
            and 2 <= end - first <= _MAX_ADJUNCT_TOKENS
            and all(token.isalnum() for token in tokens[first:end])
            and not _is_non_final(tokens[end - 1])
            and tokens[end].islower()
            and tokens[end] not in ("of", "and", "a")
            and probabilities[end - 1] - probabilities[end] >= 2 * _MIN_BOUNDARY_CONTRAST
        ):
            yield first, end


def _find_main_end(tokens: list[str]) -> int:
    """Return the index of the comma before a final attribution, or else the number of tokens."""
    commas = [index for index, token in enumerate(tokens) if token == ","]
    return commas[-1] if commas and _is_attribution(tokens[commas[-1] + 1 :]) else len(tokens)


def _ends_sentence(tokens: list[str], first: int, end: int) -> bool:
    """Return whether the sentence can end at `first`: its main verb may follow a clause that ends later."""
    is_near_subject = not _SEPARATORS.isdisjoint(tokens[first + 1 : end]) and first < len(tokens) / 2
    is_between_dashes = bool(
        _DASH.search(" ".join(tokens[:first])) and _DASH.search(" ".join(tokens[first:]))
    )
    leaves_one_word = first > 1 and tokens[first - 2] in _SEPARATORS
    return not (is_near_subject or is_between_dashes or leaves_one_word) and not _is_non_final(
        tokens[first - 1]
    )


def _is_side_clause(tokens: list[str], separator_index: int) -> bool:
    """A Czech relative pronoun may follow a preposition: ", ve kterém"."""
    first_word, second_word, *_ = [*tokens[separator_index + 1 : separator_index + 3], ""]
    is_relative = bool(re.fullmatch(r"kter\w+|n[ěií]\w*ž", second_word))
    return not _is_complement(tokens, separator_index) and (
        tokens[separator_index] != "," or is_relative or bool(_SIDE_CLAUSE_START.fullmatch(first_word))
    )


def _is_complement(tokens: list[str], separator_index: int) -> bool:
    return bool(_COMPLEMENT_START.fullmatch(tokens[separator_index + 1])) or _is_non_final(
        tokens[separator_index - 1]
    )


def _is_non_final(token: str) -> bool:
    return token != ")" and bool(_NON_FINAL_WORD.fullmatch(token.lower()))


def _find_connectives(tokens: list[str], probabilities: list[float]) -> Iterator[TokenRange]:
    """Yield single words among the first few that stand out, such as "But" or "totiž"."""
    for index, token in enumerate(tokens[: min(8, len(tokens) - 2)]):
        neighbors = probabilities[max(index - 1, 0) : index] + probabilities[index + 1 : index + 2]
        is_word = token.isalpha() and (not index or token.islower()) and tokens[index + 1] not in _SEPARATORS
        is_conjunct = index and tokens[index - 1] in ("a", "and")
        if is_word and not is_conjunct and probabilities[index] >= 0.7 and max(neighbors) < 0.2:
            yield index, index + 1


def _needs_comma(following_tokens: list[str]) -> bool:
    is_clause = re.fullmatch(
        r"že|aby|ale|což|kd[ey]ž?|kter\w+|protože|but|wh(?:o|ich|ere)", following_tokens[0]
    )
    return bool(is_clause) or _is_attribution(following_tokens)


def _is_attribution(tokens: list[str]) -> bool:
    """Return whether `tokens` are ", police said" or ", uvedla policie", and not "said that ..."."""
    if not tokens or len(tokens) > _MAX_ATTRIBUTION_TOKENS or "že" in tokens:
        return False
    return bool(
        tokens[0] == "according"
        or any(ATTRIBUTION["en"].fullmatch(token) for token in tokens[1:][-2:])
        or (len(tokens) > 1 and ATTRIBUTION["cs"].fullmatch(tokens[0]))
    )
