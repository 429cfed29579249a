"""What one article says about its topic, independent of any story."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from app.story.tracking.parsed_article import Analyze, ParsedArticle
from app.story.tracking.topic_terms import Name, extract_names, extract_term_keys
from models.core.datatypes import Floats

_EMBEDDED_CHARACTERS = 250
_PREFIX_CHARACTERS = 350
_SCANNED_SENTENCES = 8
_MAX_CACHED_ARTICLES = 100


@dataclass(frozen=True, slots=True, eq=False)
class TopicProfile:
    """What an accepted article contributes to the story's definition."""

    vector: Floats
    lang: str
    terms: frozenset[str]
    capitalized: frozenset[str]
    names: frozenset[str]
    """The keys in `capitalized` that are certainly names."""
    locations: frozenset[str]
    surnames: frozenset[str]
    """The last keys of the names that have several words and are no locations."""

    def serialize_fields(self) -> tuple[bytes, str]:
        key_sets = (self.terms, self.capitalized, self.names, self.locations, self.surnames)
        return self.vector.astype(np.float32).tobytes(), json.dumps([self.lang, *map(sorted, key_sets)])

    @classmethod
    def deserialize_fields(cls, vector: bytes, keys: str) -> Self:
        lang, *key_lists = json.loads(keys)
        return cls(np.frombuffer(vector, np.float32), lang, *map(frozenset, key_lists))


class TopicEvidence(NamedTuple):
    profile: TopicProfile
    names: dict[Name, int]
    """Each with the index of its first sentence. The title counts as sentence 0."""
    terms: frozenset[str]
    """Those of all scanned sentences."""
    standalone_probability: float
    """A follow-up presumes that its story is known, so it is less likely to stand alone."""


def extract_evidence(article: ParsedArticle, analyze: Analyze) -> TopicEvidence:
    sentences = tuple(sentence.text for sentence in article.sentences[:_SCANNED_SENTENCES])
    text, names, prefix_terms, terms = _scan_opening(article.title, sentences, article.lang)
    [analysis] = analyze([text[:_EMBEDDED_CHARACTERS]])
    profile = TopicProfile(
        analysis.topic_vector,
        article.lang,
        prefix_terms,
        frozenset(key for name in names for key in name.keys),
        frozenset(key for name in names if name.is_certain for key in name.keys),
        frozenset(key for name in names if name.is_location for key in name.keys),
        frozenset(name.keys[-1] for name in names if len(name.keys) > 1 and not name.is_location),
    )
    return TopicEvidence(profile, names, terms, analysis.labels["standalone"])


@lru_cache(maxsize=_MAX_CACHED_ARTICLES)
def _scan_opening(
    title: str | None, sentences: tuple[str, ...], lang: str
) -> tuple[str, dict[Name, int], frozenset[str], frozenset[str]]:
    """Return the joined text, its names, its prefix's terms and all its terms. Stories share the cache."""
    texts = list(enumerate(sentences))
    if title:
        texts.insert(0, (0, f"{title.rstrip('.')}."))
    names = {name: index for index, text in reversed(texts) for name in extract_names(text, lang)}
    text = " ".join(text for _, text in texts)
    return text, names, extract_term_keys(text[:_PREFIX_CHARACTERS], lang), extract_term_keys(text, lang)
