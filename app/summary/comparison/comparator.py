"""Compares the articles of an incident: which support a sentence, and where their quantities disagree."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from app.summary.analysis_source import AnalysisSource
from app.summary.comparison.article_tolls import extract_article_tolls
from app.summary.comparison.corroboration import SupportFinder
from app.summary.comparison.near_duplicates import find_components, find_copy_links
from app.summary.comparison.quantity_disagreements import find_quantity_disagreements
from app.summary.comparison.sentence_features import extract_sentence_features, load_analyses
from app.summary.comparison.toll_disagreements import find_toll_disagreements
from app.summary.response import Comparison, Support
from app.text.article import Article, SplitArticle


class ArticleComparator:
    """Built once for an incident, then used from any thread. Its results share parts: never mutate one.

    Sentence indices count all sentences of all articles in order, boilerplate included. `analyze` is called
    only for sentences that may matter, and is not kept, since it belongs to one request.
    """

    def __init__(
        self, articles: Sequence[Article], splits: Sequence[SplitArticle], analyze: AnalysisSource
    ) -> None:
        bodies = extract_sentence_features(articles, splits) if len(articles) > 1 else [[]]
        sentences = list(chain.from_iterable(bodies))
        self._sentences = {sentence.index: sentence for sentence in sentences}
        article_tolls = extract_article_tolls(bodies, analyze)
        self._support_finder = SupportFinder(bodies, article_tolls, is_static=analyze.is_static)
        self._disagreements = find_toll_disagreements(article_tolls) + find_quantity_disagreements(sentences)
        copy_links = find_copy_links(sentences, len(articles))
        groups = defaultdict(list)
        for article_index, group in enumerate(find_components(len(articles), copy_links)):
            groups[group].append(article_index)
        self._copies = [group for group in groups.values() if len(group) > 1]
        self._sources = find_components(len(articles), copy_links + _link_same_outlets(articles))
        # Two threads may compute an entry twice, with the same result.
        self._support: dict[int, Support] = {}

    def compare(self, selected: Sequence[int], analyze: AnalysisSource) -> Comparison:
        """Return the comparison for the sentence indices `selected`."""
        pending = [self._sentences[i] for i in selected if i in self._sentences and i not in self._support]
        load_analyses(pending, analyze)
        candidates = {sentence: self._support_finder.find_candidates(sentence) for sentence in pending}
        load_analyses(chain.from_iterable(candidates.values()), analyze)
        for sentence in pending:
            excluded = self._find_disagreeing_articles(sentence.index)
            others = self._support_finder.select_supporting(
                sentence, [other for other in candidates[sentence] if other.article_index not in excluded]
            )
            sources = {self._sources[self._sentences[i].article_index] for i in (sentence.index, *others)}
            self._support[sentence.index] = Support(
                sentence=sentence.index, others=others, sources=len(sources)
            )
        support = [
            self._support.get(index) or Support(sentence=index, others=[], sources=1) for index in selected
        ]
        return Comparison(copies=self._copies, support=support, disagreements=self._disagreements)

    def _find_disagreeing_articles(self, index: int) -> set[int]:
        """Return the articles that a disagreement lists against a value of the sentence at `index`."""
        sentence = self._sentences[index]
        values = {amount.value for amount in (*sentence.casualty_counts, *sentence.quantities)}
        articles = set()
        for disagreement in self._disagreements:
            claims = {
                self._sentences[claim["sentence"]].article_index: claim for claim in disagreement["claims"]
            }
            if (claim := claims.get(sentence.article_index)) and claim["value"] in values:
                articles |= {article for article, other in claims.items() if other["value"] != claim["value"]}
        return articles


def _link_same_outlets(articles: Sequence[Article]) -> list[tuple[int, int]]:
    """Link each article to the first of its outlet: an outlet that repeats a fact is still one source."""
    first_indices: dict[str, int] = {}
    outlets = ((article.source or "").strip().casefold() for article in articles)
    return [
        (first_indices.setdefault(outlet, index), index) for index, outlet in enumerate(outlets) if outlet
    ]
