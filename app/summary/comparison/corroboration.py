"""Finds corroboration: the sentences of other articles that report the same fact."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from app.casualties.counts import CasualtyCount
from app.summary.comparison.article_tolls import ArticleToll
from app.summary.comparison.contradictions import has_other_details, is_opposite
from app.summary.comparison.event_attributes import are_disjoint, find_name_prefixes
from app.summary.comparison.fact_match import compute_cosine, compute_match_score
from app.summary.comparison.sentence_features import SentenceFeatures
from app.summary.comparison.term_index import TermIndex
from models.nlp.quantities.quantity import Amount

# Sentences with an equal toll need only this cosine.
_MIN_COSINE_WITH_COUNT = 0.4
# The model compares a sentence with at most this many others, and with this many of one article.
_MAX_CANDIDATES = 120
_MAX_CANDIDATES_PER_ARTICLE = 4
# A rounded or bounded amount confirms another within this ratio: "more than 10" confirms 12, but not 19.
_MAX_CONFIRMING_RATIO = 1.25


class SupportFinder:
    def __init__(
        self,
        bodies: Sequence[Sequence[SentenceFeatures]],
        article_tolls: Sequence[Mapping[str, ArticleToll]],
        *,
        is_static: bool,
    ) -> None:
        self._is_static = is_static
        self._bodies, self._article_tolls = bodies, article_tolls
        self._article_names: dict[int, frozenset[str]] = {}
        self._index = TermIndex([sentence for body in bodies for sentence in body])

    def find_candidates(self, sentence: SentenceFeatures) -> list[SentenceFeatures]:
        """Return other articles' sentences that may report the fact of the analysed `sentence`."""
        candidate_counts = Counter({sentence.article_index: _MAX_CANDIDATES_PER_ARTICLE})
        candidates = []
        for other in self._index.find_similar(sentence):
            candidate_counts[other.article_index] += 1
            if candidate_counts[other.article_index] <= _MAX_CANDIDATES_PER_ARTICLE:
                candidates.append(other)
        # A translation or a free paraphrase may share no term.
        unranked = (
            body
            if body[0].lang != sentence.lang
            else body[: max(_MAX_CANDIDATES_PER_ARTICLE - candidate_counts[index], 0)]
            for index, body in enumerate(self._bodies)
            if body and index != sentence.article_index
        )
        candidates += filter(None, chain.from_iterable(zip_longest(*unranked)))
        subjects = {count.subject for count in _get_current_counts(sentence)}
        toll_sentences = [
            tolls[subject].sentence
            for index, tolls in enumerate(self._article_tolls)
            for subject in subjects & tolls.keys()
            if index != sentence.article_index
        ]
        return list(dict.fromkeys(toll_sentences + candidates[:_MAX_CANDIDATES]))

    def select_supporting(
        self, sentence: SentenceFeatures, candidates: Sequence[SentenceFeatures]
    ) -> list[int]:
        """Return the index of each article's closest supporting sentence. All must have their analyses."""
        # The score discounts shared wording, so the cosine picks the closest sentence.
        cosines = {other: compute_cosine(sentence, other) for other in candidates}
        supporting: dict[int, int] = {}
        for other in sorted(candidates, key=lambda other: (-cosines[other], other.index)):
            if other.article_index not in supporting and self._is_support(sentence, other):
                supporting[other.article_index] = other.index
        return sorted(supporting.values())

    def _is_support(self, sentence: SentenceFeatures, other: SentenceFeatures) -> bool:
        if sentence.words == other.words:
            return True
        counts = _get_current_counts(sentence)
        if any(count.has_numeral for count in counts):
            is_related = compute_cosine(sentence, other) >= _MIN_COSINE_WITH_COUNT
            is_match = is_related and self._confirms_counts(counts, sentence, other)
        else:  # "A man died" has a count, but so has every other death.
            is_match = (
                compute_match_score(sentence, other, is_static=self._is_static) > 0
                and not is_opposite(sentence, other)
                and not _have_different_counts(counts, _get_current_counts(other))
            )
        return (
            is_match and not has_other_details(sentence, other) and self._has_subject_names(sentence, other)
        )

    def _has_subject_names(self, sentence: SentenceFeatures, other: SentenceFeatures) -> bool:
        """Return False if `sentence` has several names, and the article of `other` has none of them."""
        if sentence.lang != other.lang or len(sentence.names) < 2:
            return True
        if other.article_index not in self._article_names:
            text = " ".join(each.text for each in self._bodies[other.article_index])
            self._article_names[other.article_index] = find_name_prefixes(text)
        return not sentence.names.isdisjoint(self._article_names[other.article_index])

    def _confirms_counts(
        self, counts: Sequence[CasualtyCount], sentence: SentenceFeatures, other: SentenceFeatures
    ) -> bool:
        """Return whether `other` confirms the first of `counts`, and its article contradicts none."""
        other_counts = _get_current_counts(other)
        tolls = self._article_tolls[other.article_index]
        for index, count in enumerate(counts):
            counterparts = [
                counterpart for counterpart in other_counts if counterpart.subject == count.subject
            ]
            if not counterparts and index == 0:
                return False
            if not counterparts and count.subject in tolls:
                counterparts = [tolls[count.subject].amount]
            if counterparts and not any(_confirms_amount(count, counterpart) for counterpart in counterparts):
                return False
        return True


def _get_current_counts(sentence: SentenceFeatures) -> list[CasualtyCount]:
    return [count for count in sentence.casualty_counts if count.is_current]


def _have_different_counts(left: Sequence[CasualtyCount], right: Sequence[CasualtyCount]) -> bool:
    return are_disjoint(*({(count.subject, count.value) for count in counts} for counts in (left, right)))


def _confirms_amount(first: Amount, second: Amount) -> bool:
    low, high = sorted((first.value, second.value))
    is_loose = "vague" in (first.qualifier, second.qualifier) or first.upper or second.upper
    is_official = "at_least" in (first.qualifier, second.qualifier) and high < 100
    is_close = low == high if is_official else high <= low * _MAX_CONFIRMING_RATIO
    return first.agrees_with(second) and bool(is_loose or is_close)
