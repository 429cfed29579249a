"""The default update selector: emits source sentences by their relevance score."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.casualties.reports import LEAD_SENTENCE_COUNT
from app.story.tracking.datatypes import (
    Reason,
    Repeat,
    Selection,
    SelectionContext,
    SelectorState,
    Update,
    UpdateRecord,
)
from app.story.tracking.lead_scoring import LeadScorer
from app.story.tracking.parsed_article import Analyze, ArticleSentence, ParsedArticle
from app.story.tracking.revision_detection import (
    MIN_SIMILARITY,
    changes_quantity,
    changes_symbol,
    compute_similarity,
    find_retracted,
    has_opposite_polarity,
    is_correction,
    negates_claim,
)
from models.architectures.relevance.scorer import (
    DAY_SECONDS,
    MAX_UPDATES,
    RelevanceScorer,
    ScoredSentence,
    extract_terms,
)
from models.core.analysis import BOILERPLATE_LABELS, SentenceAnalysis
from models.core.config import ModelConfig
from models.nlp.sentence_analysis import analyze_sentence

__all__ = ["DEFAULT_DETAIL", "DETAIL_LEVELS", "MAX_UPDATES", "RelevanceSelector"]

type _Scored = ScoredSentence[UpdateRecord]


class DetailLevel(NamedTuple):
    min_score: float
    max_per_article: int


DETAIL_LEVELS = {
    1: DetailLevel(1.8, 1),
    2: DetailLevel(1.35, 2),
    3: DetailLevel(1, 4),
    4: DetailLevel(0.65, 6),
    5: DetailLevel(0.4, 10),
}
DEFAULT_DETAIL = 3

# The model was trained on fragments of web pages, without their position in the article.
_POSITION_WEIGHTS = (2.0, 1.3, 1.0, 0.7)
_MIN_CLAIM_WORDS, _FRAGMENT_WEIGHT = 6, 0.3
_FIRST_LEAD_SCORE = 20
"""A timeline opens with its event at every detail level."""
_MIN_LABEL_PROBABILITY = 0.5
_MIN_OUTCOME_PROBABILITIES = (0.3, 0.6, 0.7)
"""By sentence index."""
_MIN_PARAPHRASE_COSINE, _MIN_TRANSLATION_COSINE, _MIN_LEXICAL_MATCH_COSINE = 0.83, 0.55, 0.75
_MIN_SAME_OUTCOME_COSINE = 0.86
_MAX_RECALLED_NOVEL_FRACTION = 0.1
_MIN_RECAP_MARGIN, _MIN_LEAD_RECAP_MARGIN = 0.42, 0.65
"""The cosine with the closest update, minus the fraction of stems that no update has."""
_INCIDENTAL_KINDS = ("background", "label", "age", "date", "time")
_MIN_QUERY_COSINE = 0.5
_OUTCOME_CANDIDATES = 3
_RETRACTION_CANDIDATES = 8
_RECENT_CLAIM_SECONDS = 7 * DAY_SECONDS


class RelevanceSelector:
    def __init__(self, query: str, config: ModelConfig, analyze: Analyze) -> None:
        self._query, self._analyze = query, analyze
        self._scorer = RelevanceScorer[UpdateRecord](query, config)
        self._leads = LeadScorer()
        self._article_sentences: frozenset[ArticleSentence] = frozenset()
        self._records: deque[UpdateRecord] = deque(maxlen=MAX_UPDATES)

    def select_updates(self, article: ParsedArticle, context: SelectionContext) -> Selection:
        self._start_article(article, context.timestamp)
        selection = Selection()
        for sentence in article.sentences:
            if (scored := self._scorer.score_sentence(sentence.analyzed, sentence.index)) is None:
                continue
            has_capacity = len(selection.updates) < DETAIL_LEVELS[context.detail].max_per_article
            match self._decide_sentence(sentence, scored, context, has_capacity=has_capacity):
                case Update() as update:
                    self.add_record(update.record)
                    selection.updates.append(update)
                case Repeat() as repeat:
                    selection.repeats.append(repeat)
        return selection

    def observe_article(self, article: ParsedArticle, timestamp: float) -> list[Repeat]:
        self._start_article(article, timestamp)
        return [
            Repeat(record.fingerprint, sentence)
            for sentence in article.sentences
            if (scored := self._scorer.score_sentence(sentence.analyzed, sentence.index))
            and (record := _find_lexical_match(sentence, scored))
        ]

    def build_records(self, sentences: Sequence[ArticleSentence]) -> list[UpdateRecord]:
        self._analyze([sentence.text for sentence in sentences])  # One batch fills the cache.
        return [self._build_record(sentence, sentence.timestamp) for sentence in sentences]

    def add_record(self, record: UpdateRecord) -> None:
        self._records.append(record)
        self._scorer.add_update(record, record.terms, record.timestamp)

    def export_state(self) -> SelectorState:
        return self._scorer.export_state() | self._leads.export_state()

    def import_state(self, state: SelectorState) -> None:
        self._scorer.import_state(state)
        self._leads.import_state(state)

    def _start_article(self, article: ParsedArticle, timestamp: float) -> None:
        self._article_sentences = frozenset(article.sentences)
        title = analyze_sentence(article.title, article.lang) if article.title else None
        self._scorer.start_article(timestamp, article.lang, title)

    def _get_analysis(self, sentence: ArticleSentence) -> SentenceAnalysis:
        return self._analyze([sentence.text])[0]

    def _build_record(self, sentence: ArticleSentence, timestamp: float) -> UpdateRecord:
        terms = extract_terms(sentence.analyzed).ids
        return UpdateRecord(
            sentence.fingerprint, sentence, timestamp, terms, self._get_analysis(sentence).fact_vector
        )

    def _decide_sentence(
        self, sentence: ArticleSentence, scored: _Scored, context: SelectionContext, *, has_capacity: bool
    ) -> Update | Repeat | None:
        score = self._adjust_score(sentence, scored)
        if sentence.index in context.repeated_indices:
            return None  # The tracker records exact repeats.
        is_new_toll = sentence.index in context.new_tolls
        is_lead = sentence.index < LEAD_SENTENCE_COUNT
        reason, contradicted = ("figure", ()) if is_new_toll else self._detect_revision(sentence, scored)
        if not reason and is_lead and is_correction(sentence, self._analyze):
            reason, contradicted = self._detect_retraction(sentence, scored)
        if context.is_late and not is_new_toll:
            reason = None
        is_outcome = is_lead and self._is_outcome(sentence)
        if not reason:
            min_score = DETAIL_LEVELS[context.detail].min_score
            is_candidate = has_capacity and score >= min_score
            record = _find_lexical_match(sentence, scored)
            # The same words around another verb are a development: "police released the captain".
            is_variant = record is not None and not self._is_same_statement(sentence, record)
            if is_variant:
                record = None
            elif not record and (is_candidate or is_lead):
                record = self._find_semantic_match(sentence)
            if record and not (is_outcome and self._precedes_outcome(record, sentence)):
                return Repeat(record.fingerprint, sentence)
            is_news = (
                is_candidate and not scored.is_repeat and self._weigh_context(sentence) * score >= min_score
            )
            is_news = is_news and not self._is_recap(sentence, scored)
            is_news = is_news or (is_variant and sentence.index == 0 and not context.is_late)
            if not (is_news or (is_outcome and not self._has_similar_outcome(sentence, scored))):
                return None
        if context.has_struck_count(sentence):
            return None
        if not (is_new_toll or is_outcome) and context.has_outdated_count(sentence):
            return None
        record = self._build_record(sentence, context.timestamp)
        return Update(record, sentence.text, reason or "new", score, False, is_outcome, contradicted)

    def _adjust_score(self, sentence: ArticleSentence, scored: _Scored) -> float:
        score = scored.score * _POSITION_WEIGHTS[min(sentence.index, len(_POSITION_WEIGHTS) - 1)]
        is_complete_lead = sentence.index == 0 and sentence.text.endswith(".")
        if len(sentence.analyzed.words) < _MIN_CLAIM_WORDS and not is_complete_lead:
            return score * _FRAGMENT_WEIGHT
        if sentence.index or self._weigh_context(sentence) <= _FRAGMENT_WEIGHT:
            return score
        score = self._leads.rescore_lead(scored, score)
        return score if self._records else max(score, _FIRST_LEAD_SCORE)

    def _weigh_context(self, sentence: ArticleSentence) -> float:
        """Return 1 for a sentence that can be read alone, less for "He denied it", a caption or history."""
        analysis, query_analysis = self._analyze([sentence.text, self._query])
        if sentence.index and analysis.topic_vector @ query_analysis.topic_vector < _MIN_QUERY_COSINE:
            return 0  # Such as a teaser for another article.
        labels = analysis.labels
        boilerplate = max(labels[label] for label in BOILERPLATE_LABELS if label != "headline")
        # An article's first sentence has nothing before it to depend on.
        dependence = max(labels["needs_previous"], labels["background"]) if sentence.index else 0
        return min(1, 2 * (1 - max(boilerplate, dependence))) ** 2

    def _is_recap(self, sentence: ArticleSentence, scored: _Scored) -> bool:
        """Return whether `sentence` recombines earlier updates: it is close to one, and has few new stems.

        The relevance model forgets terms within weeks, and every article of a long story recalls its start.
        """
        if any(
            q.kind not in _INCIDENTAL_KINDS and not self._scorer.has_emitted(q)
            for q in sentence.analyzed.quantities
        ):
            return False
        min_margin = _MIN_RECAP_MARGIN if sentence.index else _MIN_LEAD_RECAP_MARGIN
        return any(
            cosine - scored.novel_fraction >= min_margin for _, cosine in self._rank_records(sentence)[:1]
        )

    def _is_outcome(self, sentence: ArticleSentence) -> bool:
        labels = self._get_analysis(sentence).labels
        is_current = sentence.index == 0 or labels["background"] < _MIN_LABEL_PROBABILITY
        return is_current and labels["outcome"] >= _MIN_OUTCOME_PROBABILITIES[sentence.index]

    def _is_same_statement(self, sentence: ArticleSentence, record: UpdateRecord) -> bool:
        """Return whether `sentence`, which shares most stems with `record`, also has its meaning."""
        stems, earlier_stems = sentence.analyzed.content_stems, record.sentence.analyzed.content_stems
        if stems <= earlier_stems or earlier_stems <= stems:
            return True
        return bool(self._get_analysis(sentence).fact_vector @ record.vector >= _MIN_LEXICAL_MATCH_COSINE)

    def _precedes_outcome(self, record: UpdateRecord, outcome: ArticleSentence) -> bool:
        """Return whether `record` only anticipates `outcome`, as "the jury may convict" does."""
        earlier, later = (
            each.labels["outcome"] for each in self._analyze([record.sentence.text, outcome.text])
        )
        return earlier < later / 2

    def _has_similar_outcome(self, sentence: ArticleSentence, scored: _Scored) -> bool:
        """Return whether an update reports this outcome with other details, as later articles recall it."""
        vector = self._get_analysis(sentence).topic_vector
        is_recalled = sentence.index > 0 and scored.novel_fraction <= _MAX_RECALLED_NOVEL_FRACTION
        return any(
            (
                is_recalled
                or self._get_analysis(record.sentence).topic_vector @ vector >= _MIN_SAME_OUTCOME_COSINE
            )
            and not self._precedes_outcome(record, sentence)
            and _is_consistent(sentence, record.sentence)
            for record, _ in self._rank_records(sentence)[:_OUTCOME_CANDIDATES]
        )

    def _detect_revision(
        self, sentence: ArticleSentence, scored: _Scored
    ) -> tuple[Reason | None, tuple[bytes, ...]]:
        """Return how `sentence` revises earlier updates, and the fingerprints of those it contradicts."""
        analyzed = sentence.analyzed
        similar = [
            record
            for record in scored.similar_updates
            if compute_similarity(analyzed, record.sentence.analyzed) >= MIN_SIMILARITY
        ]
        if similar and all(changes_symbol(sentence.text, record.sentence.text) for record in similar):
            return "figure", ()
        for record in similar:
            # Whether a toll changed is the ledger's decision.
            if changes_quantity(
                analyzed,
                record.sentence.analyzed,
                lambda new: not (new.is_toll or self._scorer.has_emitted(new)),
            ):
                return "figure", ()
        # Below the lead, an affirmative sentence recalls a charge, and does not reverse "pleaded not guilty".
        may_reverse = sentence.index == 0 or bool(analyzed.negation_scopes)
        if (
            may_reverse
            and similar
            and all(has_opposite_polarity(analyzed, record.sentence.analyzed) for record in similar)
        ):
            return "denial", tuple(
                r.fingerprint for r in similar if negates_claim(analyzed, r.sentence.analyzed)
            )
        return None, ()

    def _detect_retraction(
        self, sentence: ArticleSentence, scored: _Scored
    ) -> tuple[Reason | None, tuple[bytes, ...]]:
        same_fact = self._find_semantic_match(sentence)
        if same_fact and is_correction(same_fact.sentence, self._analyze):
            return None, ()
        records = (*scored.similar_updates, *(record for record, _ in self._rank_records(sentence)))
        # An old claim's retraction is an article's main news. Further down, it is about a recent detail.
        min_timestamp = scored.timestamp - _RECENT_CLAIM_SECONDS if sentence.index else -np.inf
        eligible = (record.sentence for record in records if record.timestamp >= min_timestamp)
        claims = [claim for claim in dict.fromkeys(eligible) if claim not in self._article_sentences]
        retracted = tuple(claim.fingerprint for claim in find_retracted(sentence, claims, self._analyze))
        return ("denial" if retracted or (sentence.index == 0 and claims) else None), retracted

    def _rank_records(self, sentence: ArticleSentence) -> list[tuple[UpdateRecord, float]]:
        """Return the updates that are closest in meaning to `sentence`, with their cosines."""
        if not self._records:
            return []
        cosines = (
            np.array([record.vector for record in self._records]) @ self._get_analysis(sentence).fact_vector
        )
        return [
            (self._records[i], cosines[i]) for i in np.argsort(-cosines)[:_RETRACTION_CANDIDATES].tolist()
        ]

    def _find_semantic_match(self, sentence: ArticleSentence) -> UpdateRecord | None:
        return next(
            (
                record
                for record, cosine in self._rank_records(sentence)
                if cosine
                >= (
                    _MIN_PARAPHRASE_COSINE
                    if record.sentence.lang == sentence.lang
                    else _MIN_TRANSLATION_COSINE
                )
                and _is_consistent(sentence, record.sentence)
            ),
            None,
        )


def _find_lexical_match(sentence: ArticleSentence, scored: _Scored) -> UpdateRecord | None:
    for record in scored.similar_updates:
        earlier = record.sentence
        is_similar = compute_similarity(sentence.analyzed, earlier.analyzed) >= MIN_SIMILARITY
        if is_similar and _is_consistent(sentence, earlier):
            return record
    return None


def _is_consistent(sentence: ArticleSentence, earlier: ArticleSentence) -> bool:
    """Return whether two sentences on the same subject agree in polarity and in their quantities."""
    new, old = sentence.analyzed, earlier.analyzed
    if has_opposite_polarity(new, old) or changes_symbol(sentence.text, earlier.text):
        return False
    return not changes_quantity(new, old, lambda quantity: not any(map(quantity.agrees_with, old.quantities)))
