"""Summarises a story so far: its event, its current toll, its outcome and its latest news."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple, cast

import numpy as np

from app.limits import MAX_EDITS
from app.story.storage.article_repository import ArticleRepository
from app.story.storage.database import Database
from app.story.storage.schemas import ArticleEntry, FullArticle, StorySentence, StoryUpdate
from app.story.storage.toll_repository import TollRepository
from app.story.storage.update_repository import UpdateRepository
from app.story.tracking.parsed_article import Analyze, ArticleSentence, parse_article
from app.story.tracking.revision_detection import contradicts_claim
from app.story.tracking.tolls import extract_sentence_counts
from app.summary.request import Options, SentenceRef, SummaryRequest
from app.summary.response import SummaryResponse
from app.text.article import Article
from models.common.errors import InputError

_SPREAD_ARTICLES = 7
_LATEST_ARTICLES = 3
_MAX_LEAD_CANDIDATES = 10
_MIN_LEAD_COSINE = 0.75
_MAX_CHECKED_DENIALS = 20
_MAX_ROUNDS = 5

type Summarize = Callable[[SummaryRequest], SummaryResponse]
type _SentenceKey = tuple[int, int]
"""An article's id, and the sentence's start offset in it."""


class _Sentence(NamedTuple):
    article: ArticleEntry
    start: int
    text: str
    lang: str

    @property
    def key(self) -> _SentenceKey:
        return self.article["id"], self.start

    @property
    def order(self) -> tuple[str, int, int]:
        return self.article["time"], *self.key

    @property
    def parsed(self) -> ArticleSentence:
        return ArticleSentence(self.text, self.lang, 0)


class StorySummary:
    """A summary model favours how a story began, so later facts are pinned and invalid ones struck out."""

    def __init__(self, database: Database, story_id: int, analyze: Analyze) -> None:
        self._story_id, self._analyze, self._articles = story_id, analyze, ArticleRepository(database)
        updates, tolls = UpdateRepository(database), TollRepository(database)
        with database.transaction(read_only=True):
            self._updates = sorted(updates.list_updates(story_id), key=lambda u: _convert_update(u).order)
            self._outcome_ids = updates.list_outcome_ids(story_id)
            self._contradicted = updates.list_contradicted_sentences(story_id)
            self._tolls, self._ledger = tolls.list_tolls(story_id), tolls.load_ledger(story_id)
        if not self._updates:
            message = "The story has no updates to summarise yet. Add an article about it first."
            raise InputError("story_without_updates", message)
        self._leads = [
            next(group) for _, group in groupby(self._updates, lambda update: update["article"]["id"])
        ]
        denials = [_convert_update(update) for update in self._updates if update["reason"] == "denial"]
        self._denials = denials[-_MAX_CHECKED_DENIALS:]

    def summarize_story(self, options: Options, summarize: Summarize) -> list[StorySentence]:
        key_sentences = self._select_key_sentences()
        pinned = list(dict.fromkeys(sentence.key for sentence in key_sentences))[: options.sentences]
        article_ids = {article_id for article_id, _ in pinned} | self._sample_articles()
        articles = sorted(
            (self._articles.get_article(self._story_id, article_id) for article_id in article_ids),
            key=lambda article: (article["time"], article["id"]),
        )
        struck = (self._contradicted | self._list_minor_sentences(articles, options.sentences or 0)) - set(
            pinned
        )
        for _ in range(_MAX_ROUNDS):
            lines = _request_summary(articles, pinned, struck, options, summarize)
            sentences = [_Sentence(s["article"], s["start"], s["text"], s["lang"]) for s in lines]
            invalid = {s.key for s in sentences if s.key not in pinned and not self._is_valid(s)}
            if not invalid:
                break
            struck |= invalid
        valid = (pair for pair in zip(sentences, lines, strict=True) if pair[0].key not in invalid)
        return [
            line for _, line in sorted(valid, key=lambda pair: (pair[0].key not in pinned[:1], pair[0].order))
        ]

    def _select_key_sentences(self) -> list[_Sentence]:
        """Return the sentences to pin, the opening first and then by falling priority."""
        toll_sentences = self._list_toll_sentences()
        # A later update of an article may depend on its first.
        outcome = self._find_valid(
            update for update in reversed(self._leads) if update["id"] in self._outcome_ids
        )
        latest_lead = self._find_valid(reversed(self._leads))
        return list(
            filter(
                None, (self._select_first_sentence(toll_sentences), *toll_sentences[:1], outcome, latest_lead)
            )
        )

    def _list_minor_sentences(
        self, articles: Sequence[FullArticle], sentence_count: int
    ) -> set[_SentenceKey]:
        """Return all sentences of `articles` but each one's first update, if those can fill the summary."""
        ids = {article["id"] for article in articles}
        leads = (_convert_update(update) for update in self._leads if update["article"]["id"] in ids)
        lead_keys = {lead.key for lead in leads if self._is_valid(lead)}
        keys = {
            (article["id"], sentence.start)
            for article in articles
            for sentence in parse_article(article["text"], article["title"], 0).sentences
        }
        return keys - lead_keys if len(lead_keys) > sentence_count and len(keys) < MAX_EDITS // 2 else set()

    def _list_toll_sentences(self) -> list[_Sentence]:
        """Return the first source of each current toll, unless it also has an outdated count."""
        steps = [toll["history"][-1] for toll in self._tolls]
        sentences = (
            _Sentence(
                step["sources"][0]["article"],
                step["sources"][0]["start"],
                step["text"],
                self._updates[0]["lang"],
            )
            for step in steps
            if step["sources"]
        )
        return [
            sentence for index, sentence in enumerate(sentences) if index == 0 or self._is_valid(sentence)
        ]

    def _select_first_sentence(self, toll_sentences: Sequence[_Sentence]) -> _Sentence | None:
        """Return the first update or, if that is no longer true, the valid sentence closest to it."""
        first, *later = map(_convert_update, self._updates[:_MAX_LEAD_CANDIDATES])
        if self._is_valid(first):
            return first
        candidates = [sentence for sentence in (*toll_sentences, *later) if self._is_valid(sentence)]
        first_analysis, *others = self._analyze([sentence.text for sentence in (first, *candidates)])
        cosines = [float(first_analysis.topic_vector @ other.topic_vector) for other in others]
        if max(cosines, default=0) >= _MIN_LEAD_COSINE:
            return candidates[int(np.argmax(cosines))]
        # An earlier toll, followed by the current one, is better than a summary without the event.
        counts = extract_sentence_counts(first.parsed, self._analyze)
        is_only_outdated = toll_sentences and not (
            self._is_contradicted(first) or any(map(self._ledger.is_struck, counts))
        )
        return first if is_only_outdated else next(iter(candidates), None)

    def _find_valid(self, updates: Iterable[StoryUpdate]) -> _Sentence | None:
        return next(filter(self._is_valid, map(_convert_update, updates)), None)

    def _is_valid(self, sentence: _Sentence) -> bool:
        counts = extract_sentence_counts(sentence.parsed, self._analyze)
        has_invalid_count = any(self._ledger.is_struck(c) or self._ledger.is_outdated(c) for c in counts)
        return not (has_invalid_count or self._is_contradicted(sentence))

    def _is_contradicted(self, sentence: _Sentence) -> bool:
        return sentence.key in self._contradicted or any(
            denial.order[:2] > sentence.order[:2]
            and contradicts_claim(denial.parsed, sentence.parsed, self._analyze)
            for denial in self._denials
        )

    def _sample_articles(self) -> set[int]:
        """Return the latest articles with updates and an even spread of the rest. Others fill a gap."""
        ids = list(dict.fromkeys(update["article"]["id"] for update in self._updates))
        if (capacity := _SPREAD_ARTICLES + _LATEST_ARTICLES - len(ids)) >= 0:
            listed = self._articles.list_articles(self._story_id, limit=capacity + len(ids))
            other_ids = [each["id"] for each in listed if each["state"] == "read" and not each["updates"]]
            return {*ids, *other_ids[:capacity]}
        earlier, latest = ids[:-_LATEST_ARTICLES], ids[-_LATEST_ARTICLES:]
        return {*latest, *(earlier[len(earlier) * i // _SPREAD_ARTICLES] for i in range(_SPREAD_ARTICLES))}


def _convert_update(update: StoryUpdate) -> _Sentence:
    return _Sentence(update["article"], update["start"], update["original"] or update["text"], update["lang"])


def _request_summary(
    articles: Sequence[FullArticle],
    pinned: Iterable[_SentenceKey],
    struck: Iterable[_SentenceKey],
    options: Options,
    summarize: Summarize,
) -> list[StorySentence]:
    indices = {article["id"]: index for index, article in enumerate(articles)}

    def build_refs(keys: Iterable[_SentenceKey]) -> tuple[SentenceRef, ...]:
        return tuple(SentenceRef(article=indices[key], start=start) for key, start in keys if key in indices)

    request = SummaryRequest(
        articles=tuple(map(Article.model_validate, articles)),
        pinned=build_refs(pinned),
        struck=build_refs(struck),
        **dict(options),
    )
    response = summarize(request)
    entries = [cast(ArticleEntry, {k: v for k, v in article.items() if k != "text"}) for article in articles]
    return [
        StorySentence(
            text=" ".join(sentence["text"].split()),
            lang=response["articles"][sentence["article"]]["lang"],
            article=entries[sentence["article"]],
            start=sentence["start"],
            end=sentence["end"],
        )
        for sentence in response["sentences"]
        if sentence["selected"]
    ]
