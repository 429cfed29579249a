"""Decides whether an article belongs to a story."""

from collections.abc import Iterable
from enum import Enum, auto

from app.story.tracking.parsed_article import Analyze, ParsedArticle
from app.story.tracking.topic_features import StoryTopic, compute_coverage
from app.story.tracking.topic_model import TopicModel, load_topic_model
from app.story.tracking.topic_profile import TopicEvidence, TopicProfile, extract_evidence
from app.story.tracking.topic_terms import extract_term_keys


class Origin(Enum):
    """How an article entered a story. The names are stored."""

    FEED = auto()
    USER = auto()
    INSISTED = auto()
    """The user overruled the topic filter."""


_MIN_LOGITS = {Origin.FEED: 0.0, Origin.USER: -0.6}
# For the first article, which only the query can be compared with.
_MIN_QUERY_SCORES = {Origin.FEED: 0.76, Origin.USER: 0.56}
_QUERY_COVERAGE_WEIGHT = 0.2


class TopicFilter:
    """Starts from the query, and learns the story from the articles that it accepts."""

    def __init__(
        self,
        query: str,
        analyze: Analyze,
        profiles: Iterable[TopicProfile] = (),
        model: TopicModel | None = None,
    ) -> None:
        self._query, self._analyze, self._model = query, analyze, model or load_topic_model()
        self._topic = StoryTopic(query)
        for profile in profiles:
            self._topic.add_profile(profile)

    @property
    def has_articles(self) -> bool:
        return bool(self._topic.profiles)

    def admit_article(self, article: ParsedArticle, origin: Origin) -> TopicProfile | None:
        """Learn from `article` and return its profile, or return None if it is off topic."""
        evidence = extract_evidence(article, self._analyze)
        if origin is not Origin.INSISTED and not self._is_on_topic(evidence, origin):
            return None
        self._topic.add_profile(evidence.profile)
        return evidence.profile

    def _is_on_topic(self, evidence: TopicEvidence, origin: Origin) -> bool:
        query_vector = self._analyze([self._query])[0].topic_vector
        if self.has_articles:
            features = self._topic.compute_features(evidence, query_vector, self._model)
            return self._model.compute_logit(features) >= _MIN_LOGITS[origin]
        lang = evidence.profile.lang
        coverage = compute_coverage(extract_term_keys(self._query, lang), evidence.terms, lang)
        cosine = float(evidence.profile.vector @ query_vector)
        return cosine + _QUERY_COVERAGE_WEIGHT * coverage >= _MIN_QUERY_SCORES[origin]
