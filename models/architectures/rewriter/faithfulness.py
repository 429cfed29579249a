"""Checks conservatively whether a span or rewrite may replace its source sentence."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, islice, takewhile

from models.nlp.cue_words import ATTRIBUTION, HEDGE, NEGATION, expand_contractions
from models.nlp.quantities import TOLLS, Quantity, extract_quantities
from models.nlp.tokenization import WORD, get_stop_words, stem_words

_QUOTATION_MARKS = frozenset('"“”„')
_TOKEN = re.compile(rf"{WORD.pattern}|[,;:.!?(){''.join(_QUOTATION_MARKS)}]")
_SOURCE_PREPOSITIONS = ("according", "citing", "quoting", "podle", "dle")
# A name is the same name without these before it.
_TITLES = re.compile(
    r"president|prime|minister|mayor|governor|senator|mrs?|ms|dr|sir|prezident|premiér|ministr"
)


def find_violation(source: str, rewrite: str, lang: str) -> str | None:
    """Return the first check that `rewrite` fails: number, name, negation, hedge or attribution.

    A rewrite may omit a name or a number, but no negation, hedge or attribution. If `lang` has no cue
    words, the result is `language`.
    """
    if lang not in NEGATION:
        return "language"
    source_tokens, rewrite_tokens = _TokenizedText(source, lang), _TokenizedText(rewrite, lang)
    source_quantities = extract_quantities(source, lang)
    checks = {
        "number": all(
            any(_is_same_quantity(f, g) for g in source_quantities) for f in extract_quantities(rewrite, lang)
        ),
        "name": _preserves_names(source_tokens, rewrite_tokens),
        "negation": source_tokens.count_scoped_cues(NEGATION[lang])
        == rewrite_tokens.count_scoped_cues(NEGATION[lang]),
        "hedge": source_tokens.count_scoped_cues(HEDGE[lang])
        == rewrite_tokens.count_scoped_cues(HEDGE[lang]),
        "attribution": source_tokens.count_attributions() == rewrite_tokens.count_attributions()
        and _preserves_quotations(source_tokens, rewrite_tokens),
    }
    return next((name for name, passed in checks.items() if not passed), None)


def _is_same_quantity(new: Quantity, old: Quantity) -> bool:
    same_number = (new.value, new.upper, new.qualifier, new.kind) == (
        old.value,
        old.upper,
        old.qualifier,
        old.kind,
    )
    # "12 soldiers died" may become "12 died", but neither "12 civilians died" nor "12 were injured".
    same_noun = new.noun.lower() == old.noun.lower() or (new.subject in TOLLS and not new.noun)
    return same_number and new.subject == old.subject and same_noun


class _TokenizedText:
    def __init__(self, text: str, lang: str) -> None:
        self.lang = lang
        self.surface_forms: list[str] = _TOKEN.findall(expand_contractions(text))
        self.lowered = [token.lower() for token in self.surface_forms]
        self.stems = stem_words(self.lowered, lang)

    def count_scoped_cues(self, cue_pattern: re.Pattern[str]) -> Counter[tuple[str, str]]:
        """Count (cue, governed stem) pairs, so that a moved cue counts as a change."""
        return Counter(
            (word, self._get_content_stems(range(index + 1, len(self.stems))))
            for index, word in enumerate(self.lowered)
            if cue_pattern.fullmatch(word) and self.surface_forms[index] != "May"
        )

    def count_attributions(self) -> Counter[tuple[str, str]]:
        """Count (speech verb, speaker) pairs. The speaker precedes the verb, or else follows it."""
        counts: Counter[tuple[str, str]] = Counter()
        for index, word in enumerate(self.lowered):
            if ATTRIBUTION[self.lang].fullmatch(word):
                before = (
                    "" if word in _SOURCE_PREPOSITIONS else self._get_content_stems(range(index - 1, -1, -1))
                )
                counts[
                    self.stems[index], before or self._get_content_stems(range(index + 1, len(self.stems)), 2)
                ] += 1
        return counts

    def find_names(self, common_words: frozenset[str]) -> list[tuple[str, ...]]:
        """Return the runs of capitalised words, without a first word that is in `common_words`."""
        first_word_index = next(
            (index for index, token in enumerate(self.surface_forms) if token.isalnum()), 0
        )

        def is_name(index: int) -> bool:
            word = self.lowered[index]
            is_common_word = index == first_word_index and (
                word in common_words or word in get_stop_words(self.lang)
            )
            return word != self.surface_forms[index] and not is_common_word and not _TITLES.fullmatch(word)

        # In "in Lafayette Sunday" the day is a name of its own.
        runs = groupby(
            range(len(self.surface_forms)), lambda p: (is_name(p), self.lowered[p].endswith("day"))
        )
        return [tuple(self.stems[index] for index in run) for (named, _), run in runs if named]

    def partition_by_quotation(self) -> tuple[set[str], set[str]]:
        """Return the stems outside quotation marks and the stems inside them."""
        marks = [token for token in self.surface_forms if token in _QUOTATION_MARKS]
        # A quotation of several sentences may have opened in an earlier one.
        inside = len(marks) % 2 == 1 and marks[0] == "”"
        partitions: tuple[set[str], set[str]] = (set(), set())
        for token, stem in zip(self.lowered, self.stems, strict=True):
            if token in _QUOTATION_MARKS:
                inside = not inside
            elif token[0].isalnum():
                partitions[inside].add(stem)
        return partitions

    def get_lowercase_words(self) -> frozenset[str]:
        return frozenset(token for token in self.surface_forms if token.islower())

    def _get_content_stems(self, indices: Iterable[int], count: int = 1) -> str:
        """Return the first `count` content stems of the clause at `indices`. Pronouns count, as speakers."""
        clause = takewhile(lambda index: self.lowered[index][0].isalnum(), indices)
        stems = (
            self.stems[index]
            for index in clause
            if len(word := self.lowered[index]) > 4
            or word in ("he", "she", "they")
            or word not in get_stop_words(self.lang)
        )
        return " ".join(islice(stems, count))


def _preserves_names(source_tokens: _TokenizedText, rewrite_tokens: _TokenizedText) -> bool:
    """Return whether names are complete ("South Korea") and in source order, which encodes their roles."""
    common_words = source_tokens.get_lowercase_words() | rewrite_tokens.get_lowercase_words()
    remaining = iter(source_tokens.find_names(common_words))
    return all(name in remaining for name in rewrite_tokens.find_names(common_words))


def _preserves_quotations(source_tokens: _TokenizedText, rewrite_tokens: _TokenizedText) -> bool:
    """Return whether quoted words stay quoted and keep their speaker."""
    (unquoted, quoted), (rewrite_unquoted, rewrite_quoted) = (
        source_tokens.partition_by_quotation(),
        rewrite_tokens.partition_by_quotation(),
    )
    lost_speaker = rewrite_quoted and unquoted and not rewrite_unquoted
    moved_out, moved_in = rewrite_unquoted & (quoted - unquoted), rewrite_quoted - quoted
    return not (lost_speaker or moved_out or moved_in)
