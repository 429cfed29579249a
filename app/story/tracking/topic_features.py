"""Compares an article with a story's query and accepted articles."""

import math
from collections import Counter, deque
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from app.story.tracking.topic_model import TopicModel
from app.story.tracking.topic_profile import TopicEvidence, TopicProfile
from app.story.tracking.topic_terms import Name, extract_names, extract_term_keys, get_rarity
from models.core.datatypes import Floats

type _NameKind = Literal["person", "location", "other"]

MAX_PROFILES = 50
"""The number of latest accepted articles that define the story."""

_PREFIX_SENTENCES = 3
_LATER_NAME_WEIGHT = 0.5
_UNCERTAIN_NAME_WEIGHT = 0.4
_ARTICLES_PER_MENTION = 3
"""A term has full weight if one in this many of the story's articles contains it."""


class TopicFeatures(NamedTuple):
    centroid_cosine: float
    nearest_cosine: float
    category_log_match: float
    """The log probability that the article and the story are in the same news category."""
    inverse_article_count: float
    other_language_fraction: float
    standalone_probability: float
    known_word_fraction: float
    """Of the words of the article's prefix that are not names, weighted by rarity."""
    best_word_match: float
    """For the rarest of those words that most of the story's articles have, such as "tsunami"."""
    has_all_query_terms: float
    query_name_fraction: float
    person_match: float
    other_name_match: float
    location_match: float
    initial_person_match: float
    """A sentence opens with one of the story's surnames, which may be a common noun there."""
    initial_other_match: float
    learned_name_match: float
    """The best match without the query's names, scaled by the fraction of the article's names that match."""
    name_and_category_match: float
    """The best name match times the Bhattacharyya coefficient of the categories."""
    event_type_only_match: float
    """The query's common words match, but no name: typical of a similar event elsewhere."""
    unknown_names: float
    unknown_lead_name: float
    """The first sentence has an unknown name, and no name in the article matches."""


class _NameMatch(NamedTuple):
    key: str
    kind: _NameKind
    is_certain: bool
    strength: float
    known_fraction: float


class StoryTopic:
    """The query and the profiles of a story's latest MAX_PROFILES accepted articles."""

    def __init__(self, query: str) -> None:
        self._query = query
        self.profiles: deque[TopicProfile] = deque()
        self._terms, self._capitalized, self._names = Counter[str](), Counter[str](), Counter[str]()
        self._locations, self._surnames = Counter[str](), Counter[str]()

    def add_profile(self, profile: TopicProfile) -> None:
        self.profiles.append(profile)
        for counter, keys in self._pair_counters(profile):
            counter.update(keys)
        if len(self.profiles) > MAX_PROFILES:
            for counter, keys in self._pair_counters(self.profiles.popleft()):
                for key in keys:
                    if count := counter.pop(key) - 1:
                        counter[key] = count

    def compute_features(
        self, evidence: TopicEvidence, query_vector: Floats, model: TopicModel
    ) -> TopicFeatures:
        """At least one profile must have been added."""
        profile, lang = evidence.profile, evidence.profile.lang
        vectors = np.array([profile.vector, query_vector, *(known.vector for known in self.profiles)])
        centroid = vectors[1:].sum(axis=0)
        categories = model.predict_categories(vectors)
        category_products = categories[0] * categories[1:].mean(axis=0)
        category_overlap = float(np.sqrt(category_products).sum())

        query_terms = extract_term_keys(self._query, lang)
        query_names = self._find_query_names(query_terms, lang)
        name_coverage = compute_coverage(query_names, evidence.terms, lang)
        word_coverage = compute_coverage(query_terms - query_names, profile.terms, lang)
        word_keys = [key for key in profile.terms if not self._names[key]]
        words = [self._weigh_count(self._terms[key]) * get_rarity(key, lang) for key in word_keys]

        matches = {name: self._match_name(name, i, query_names, lang) for name, i in evidence.names.items()}
        by_key = {match.key: match.strength for match in sorted(matches.values(), key=lambda m: m.strength)}
        best_match = max(by_key.values(), default=0)
        prefix_names = [n for n, i in evidence.names.items() if n.is_certain and i < _PREFIX_SENTENCES]
        unknown_count = sum(1 - matches[name].known_fraction for name in prefix_names)
        unknown_leads = [n for n in prefix_names if not evidence.names[n] and not matches[n].strength]
        no_match = 1 - max(best_match, name_coverage if query_names else 0)
        matched = sum(by_key.values())

        def find_best(kind: _NameKind, *, is_certain: bool = True) -> float:
            selected = (m for m in matches.values() if m.kind == kind and m.is_certain == is_certain)
            return max((match.strength for match in selected), default=0)

        learned = (m.strength for m in matches.values() if m.kind != "location" and m.key not in query_terms)
        return TopicFeatures(
            centroid_cosine=float(profile.vector @ centroid / np.linalg.norm(centroid)),
            nearest_cosine=float((vectors[2:] @ profile.vector).max()),
            category_log_match=math.log(category_products.sum() + 0.01),
            inverse_article_count=1 / len(self.profiles),
            other_language_fraction=sum(known.lang != lang for known in self.profiles) / len(self.profiles),
            standalone_probability=evidence.standalone_probability,
            known_word_fraction=sum(words) / (len(profile.terms) + 1),
            best_word_match=max(
                (self._terms[key] / (len(self.profiles) + 1) * get_rarity(key, lang) for key in word_keys),
                default=0,
            ),
            has_all_query_terms=query_terms <= evidence.terms,
            query_name_fraction=name_coverage,
            person_match=find_best("person"),
            other_name_match=find_best("other"),
            location_match=max(find_best("location"), find_best("location", is_certain=False)),
            initial_person_match=find_best("person", is_certain=False),
            initial_other_match=find_best("other", is_certain=False),
            learned_name_match=max(learned, default=0) * matched / (matched + unknown_count + 0.5),
            name_and_category_match=best_match * category_overlap,
            event_type_only_match=word_coverage * no_match if query_names else 0,
            unknown_names=math.log1p(unknown_count),
            unknown_lead_name=no_match * max((1 if n.is_location else 0.5 for n in unknown_leads), default=0),
        )

    def _pair_counters(self, profile: TopicProfile) -> Iterable[tuple[Counter[str], frozenset[str]]]:
        return (
            (self._terms, profile.terms),
            (self._capitalized, profile.capitalized),
            (self._names, profile.names),
            (self._locations, profile.locations),
            (self._surnames, profile.surnames),
        )

    def _find_query_names(self, query_terms: frozenset[str], lang: str) -> frozenset[str]:
        """Return the query terms that the query or the story's articles capitalise as names."""
        capitalized = {
            key
            for name in extract_names(self._query, lang)
            for key in name.keys
            if name.is_certain or self._capitalized[key]
        }
        return frozenset(key for key in query_terms if key in capitalized or self._names[key])

    def _match_name(
        self, name: Name, sentence_index: int, query_names: frozenset[str], lang: str
    ) -> _NameMatch:
        weights = {k: 1 if k in query_names else self._weigh_count(self._capitalized[k]) for k in name.keys}
        key = max(reversed(weights), key=lambda k: weights[k] * get_rarity(k, lang, "names"))
        # A partly known name, such as a known first name with another surname, is someone else's.
        known_fraction = sum(bool(weights[k] or self._terms[k]) for k in weights) / len(weights)
        strength = weights[key] * known_fraction**2 * get_rarity(key, lang, "names")
        if not name.is_certain:  # A common word that starts a sentence is seldom a name.
            strength *= get_rarity(key, lang)
            if not (self._names[key] or key in query_names):
                strength *= _UNCERTAIN_NAME_WEIGHT * get_rarity(key, lang)
        if sentence_index >= _PREFIX_SENTENCES:
            strength *= _LATER_NAME_WEIGHT
        # The story's earlier mentions outvote this one.
        is_location = 2 * self._locations[key] + name.is_location > self._capitalized[key]
        kind: _NameKind = "location" if is_location else "person" if self._surnames[key] else "other"
        return _NameMatch(key, kind, name.is_certain, strength, known_fraction)

    def _weigh_count(self, article_count: int) -> float:
        return min(1, math.sqrt(_ARTICLES_PER_MENTION * article_count / len(self.profiles)))


def compute_coverage(query_terms: frozenset[str], terms: frozenset[str], lang: str) -> float:
    """Return the fraction of `query_terms` in `terms`, weighted by rarity, or 0.5 if there are none."""
    total = sum(get_rarity(key, lang) for key in query_terms)
    return sum(get_rarity(key, lang) for key in query_terms & terms) / total if total else 0.5
