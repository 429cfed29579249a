"""An incident with a model's scores, which serves any length, edit or focus."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from app.summary.analysis_source import AnalysisSource
from app.summary.focus.relevance import MIN_RELEVANCE, FocusScorer
from app.summary.preprocessing import PreprocessedInput
from app.summary.request import SentenceRef, SummaryRequest
from app.summary.response import Comparison, OmittedDenial, ResponseArticle, ResponseSentence, SummaryResponse
from app.summary.revision.reviser import Reviser
from app.summary.selection.candidates import Candidates, format_line
from app.summary.selection.chronology import rank_articles
from app.summary.selection.length_budget import build_length_budget
from app.summary.selection.selector import select_summary
from app.summary.selection.task import SelectionTask
from app.text.article import Article
from models.common.errors import InputError
from models.core.config import ModelConfig
from models.core.datatypes import Scores
from runner.engine import DEFAULT_CONTEXT, RequestContext

if TYPE_CHECKING:
    from app.summary.comparison.comparator import ArticleComparator

_DEFAULT_SHORTLIST_SIZE = 40


class ScoredIncident:
    def __init__(
        self,
        config: ModelConfig,
        articles: Sequence[Article],
        preprocessed: PreprocessedInput,
        scores: Scores,
        analysis: AnalysisSource,
    ) -> None:
        self.model = config.name
        self.analysis = analysis
        self._is_baseline = config.is_baseline
        self._shortlist_size = getattr(config, "shortlist", 0) or _DEFAULT_SHORTLIST_SIZE
        # Static vectors miss paraphrases, so only `fast`, which runs no transformer, compares by them.
        self._is_transformer_free = getattr(config, "shortlist", None) == 0
        self._comparator: ArticleComparator | None = None
        self.articles = articles
        self.preprocessed = preprocessed
        self.scores = scores
        # Of sentences with one dedup key, the highest scored represents all.
        self._row_by_key: dict[str, int] = {}
        for row in np.argsort(-scores.probabilities, kind="stable").tolist():
            self._row_by_key.setdefault(preprocessed.dedup_keys[preprocessed.rows[row]], row)
        self._representatives = np.array(
            [self._row_by_key[preprocessed.dedup_keys[index]] for index in preprocessed.rows]
        )
        self._sentences = self._describe_sentences()
        self._candidates = Candidates(articles, preprocessed, scores)

    def build_response(
        self,
        request: SummaryRequest,
        context: RequestContext = DEFAULT_CONTEXT,
        check_cancelled: Callable[[], None] = lambda: None,
    ) -> SummaryResponse:
        """Select by the options of `request`. Responses share unselected sentences: never mutate one."""
        task = self.build_task(request, context)
        pinned, relevance = self._resolve_rows(request.pinned), task.relevance
        selection = select_summary(replace(task, check_cancelled=check_cancelled))

        # A pinned duplicate is shown at its own index, not at its representative's.
        rows_by_index = {pinned.get(row, self.preprocessed.rows[row]): row for row in selection.rows}
        selected = sorted(rows_by_index)
        if request.by_date:
            ranks = rank_articles(self.articles)
            selected.sort(key=lambda index: ranks[self.preprocessed.sentences[index][0]])
        sentences, lines = self._sentences.copy(), []
        for index in selected:
            sentences[index] = sentences[index].copy()
            sentences[index]["selected"] = True
            if relevance is not None and relevance[rows_by_index[index]] < MIN_RELEVANCE:
                sentences[index]["off_focus"] = True
            variant = selection.variants.get(rows_by_index[index])
            if variant and index == self.preprocessed.rows[rows_by_index[index]]:
                sentences[index]["revisions"] = list(variant.revisions)
                lines.append(format_line(self.preprocessed.sentences[index][1], variant.text))
            else:
                lines.append(format_line(self.preprocessed.sentences[index][1]))
        summary = "\n".join(lines)
        response = SummaryResponse(
            model=self.model,
            lang=self._candidates.lang,
            summary=summary,
            words=len(summary.split()),
            characters=len(summary),
            over_length=sum(map(task.budget.compute_cost, lines)) > task.budget.limit,
            articles=[
                ResponseArticle(
                    lang=split.lang, title=split.title, source=a.source, published=a.published, url=a.url
                )
                for a, split in zip(request.articles, self.preprocessed.splits, strict=True)
            ],
            sentences=sentences,
        )
        if request.by_date:
            response["order"] = selected
        if (request.focus or "").strip():
            response["focus_found"] = relevance is not None
        if selection.omitted_denials:
            response["omitted_denials"] = [
                OmittedDenial(sentence=index, denial=self.preprocessed.rows[selection.omitted_denials[row]])
                for index, row in sorted(rows_by_index.items())
                if row in selection.omitted_denials
            ]
        if task.budget.kind == "threshold":
            scores = self.scores.probabilities[[row for row in selection.rows if row not in pinned]]
            response["below_threshold"] = bool((scores < task.budget.threshold).any())
        if request.compare:
            response["comparison"] = self._compare_sources(selected, self.analysis.with_context(context))
        return response

    def is_boilerplate(self, reference: SentenceRef) -> bool:
        return self.preprocessed.sentences[self._get_index(reference)][1].is_boilerplate

    def build_task(self, request: SummaryRequest, context: RequestContext = DEFAULT_CONTEXT) -> SelectionTask:
        analysis = self.analysis.with_context(context)
        focus = (request.focus or "").strip()
        relevance = self._focus_scorer.compute_relevance(focus, analysis) if focus else None
        pinned = list(self._resolve_rows(request.pinned))
        struck_rows = list(self._resolve_rows(request.struck))
        if not set(pinned).isdisjoint(struck_rows):
            raise InputError(
                "pinned_and_struck", "A sentence is in both `pinned` and `struck`. Keep one of the two."
            )
        distinct = self._representatives == np.arange(len(self._representatives))
        struck = np.isin(self._representatives, struck_rows)
        if struck.all():
            raise InputError("all_sentences_struck", "Every sentence is struck out. Put at least one back.")
        reviser = None
        if request.revise:
            unrevised_rows = self._resolve_rows(request.unrevised)
            reviser = Reviser(self.articles, self.preprocessed, self._candidates, analysis, unrevised_rows)
        return SelectionTask(
            self._candidates,
            build_length_budget(request, self._candidates, distinct),
            distinct & ~struck,
            struck,
            pinned,
            relevance,
            analysis=None if self._is_baseline else analysis,
            shortlist_size=self._shortlist_size,
            get_variants=reviser,
        )

    def _resolve_rows(self, references: Iterable[SentenceRef]) -> dict[int, int]:
        """Map the representative row of each of `references` to the referenced sentence's index."""
        indices = (self._get_index(reference) for reference in references)
        return {
            self._row_by_key[self.preprocessed.dedup_keys[index]]: index
            for index in indices
            if not self.preprocessed.sentences[index][1].is_boilerplate
        }

    def _get_index(self, reference: SentenceRef) -> int:
        try:
            return self._index_by_start[reference.article, reference.start]
        except KeyError:
            raise InputError(
                "unknown_sentence",
                f"No sentence starts at {reference.start} in article {reference.article}. "
                "Take `article` and `start` from a response for the same text.",
                article=reference.article,
                start=reference.start,
            ) from None

    def _describe_sentences(self) -> list[ResponseSentence]:
        probabilities = self.scores.probabilities.tolist()
        row_by_index = {index: row for row, index in enumerate(self.preprocessed.rows)}
        described = []
        for index, (article_index, sentence) in enumerate(self.preprocessed.sentences):
            text = self.articles[article_index].text[sentence.start : sentence.end]
            entry = ResponseSentence(
                article=article_index,
                start=sentence.start,
                end=sentence.end,
                text=text,
                score=0.0,
                selected=False,
            )
            if sentence.speaker:
                entry["speaker"] = sentence.speaker
            if sentence.time:
                entry["time"] = sentence.time
            if sentence.is_boilerplate:
                entry["furniture"] = True
            else:
                row = self._row_by_key[self.preprocessed.dedup_keys[index]]
                entry["score"] = probabilities[row_by_index.get(index, row)]
                if self.preprocessed.rows[row] != index:
                    entry["repeats"] = self.preprocessed.rows[row]
            described.append(entry)
        return described

    @cached_property
    def _index_by_start(self) -> dict[tuple[int, int], int]:
        return {
            (article_index, s.start): index
            for index, (article_index, s) in enumerate(self.preprocessed.sentences)
        }

    @cached_property
    def _focus_scorer(self) -> FocusScorer:
        return FocusScorer(self.preprocessed.incident, self.scores.probabilities)

    def _compare_sources(self, selected: Sequence[int], analysis: AnalysisSource) -> Comparison:
        # The import compiles patterns that a plain summary never needs.
        from app.summary.comparison.comparator import ArticleComparator

        analysis = replace(analysis, is_static=self._is_transformer_free)
        if self._comparator is None:
            self._comparator = ArticleComparator(self.articles, self.preprocessed.splits, analysis)
        return self._comparator.compare(selected, analysis)
