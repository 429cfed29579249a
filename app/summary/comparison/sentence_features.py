"""The lexical features and the model analysis of every sentence of an incident."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from app.casualties.counts import CasualtyCount, extract_counts
from app.summary.comparison.event_attributes import find_locations, find_name_prefixes, find_weekdays
from app.text.article import Article, SplitArticle
from models.core.analysis import SentenceAnalysis
from models.nlp.cue_words import find_negations
from models.nlp.quantities import Quantity, extract_quantities
from models.nlp.tokenization import WORD, get_stop_words, stem_words, tokenize_words

type Analyze = Callable[[Sequence[str]], Sequence[SentenceAnalysis]]

_ATTRIBUTIVE_PARTICIPLE = re.compile(r"\b(?:[Tt]he|[Aa]n?|[Ii]ts|[Hh]is|[Tt]heir) [a-z]+ed\b")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(eq=False)
class SentenceFeatures:
    """One sentence of an article's body. Features that are not always needed are computed on first use."""

    index: int
    """Among all sentences of the incident, boilerplate included."""
    article_index: int
    body_index: int
    """Among the body sentences of its article."""
    text: str
    lang: str
    publication_date: str
    """Empty if unknown."""
    year: int | None
    words: list[str]
    terms: frozenset[str]
    """The stems of its content words, without numbers."""
    analysis: SentenceAnalysis = field(init=False, repr=False)
    """Unset until `load_analyses` has been given the sentence."""

    @property
    def has_analysis(self) -> bool:
        return hasattr(self, "analysis")

    @cached_property
    def quantities(self) -> list[Quantity]:
        return extract_quantities(self.text, self.lang, year=self.year)

    @cached_property
    def casualty_counts(self) -> list[CasualtyCount]:
        """Requires `analysis`."""
        return extract_counts(self.text, self.lang, self.analysis.counts)

    @cached_property
    def other_quantities(self) -> list[Quantity]:
        """The quantities that are no casualty counts. Requires `analysis`."""
        return [
            quantity
            for quantity in self.quantities
            if not any(
                count.start < quantity.end and quantity.start < count.end for count in self.casualty_counts
            )
        ]

    @cached_property
    def negations(self) -> list[str]:
        """An attributive participle, as in "the failed sale", negates nothing that the sentence asserts."""
        return find_negations(_ATTRIBUTIVE_PARTICIPLE.sub("", self.text), self.lang)

    @property
    def is_negated(self) -> bool:
        return bool(self.negations)

    @cached_property
    def names(self) -> frozenset[str]:
        """Name prefixes. The first word is left out, since any word is capitalised there."""
        return find_name_prefixes(self.text.partition(" ")[2])

    @cached_property
    def non_name_terms(self) -> frozenset[str]:
        """The terms of its lower-case words: what is said, rather than about whom."""
        words = [word for word in WORD.findall(self.text) if word[0].islower()]
        return self.terms.intersection(stem_words(words, self.lang))

    @cached_property
    def weekdays(self) -> frozenset[str]:
        return find_weekdays(self.text)

    @cached_property
    def locations(self) -> dict[str, frozenset[str]]:
        return find_locations(self.text)

    def has_other_location(self, other: SentenceFeatures) -> bool:
        """Return whether both name a comparable location, and neither mentions that of the other."""
        return any(
            names.isdisjoint(other.names) and other.locations[preposition].isdisjoint(self.names)
            for preposition, names in self.locations.items()
            if names and other.locations.get(preposition)
        )


def load_analyses(sentences: Iterable[SentenceFeatures], analyze: Analyze) -> None:
    """Set `analysis` on those of `sentences` that lack it, with at most one call of `analyze`."""
    pending = [sentence for sentence in dict.fromkeys(sentences) if not sentence.has_analysis]
    if pending:
        for sentence, analysis in zip(pending, analyze([sentence.text for sentence in pending]), strict=True):
            sentence.analysis = analysis


def extract_sentence_features(
    articles: Sequence[Article], splits: Sequence[SplitArticle]
) -> list[list[SentenceFeatures]]:
    """Return the body sentences of each article."""
    bodies = []
    terms_by_lang: dict[str, dict[str, str]] = {}
    first_index = 0
    for article_index, (article, split) in enumerate(zip(articles, splits, strict=True)):
        body = [
            (index, sentence.clean, tokenize_words(sentence.clean))
            for index, sentence in enumerate(split.sentences, first_index)
            if not sentence.is_boilerplate
        ]
        first_index += len(split.sentences)
        terms = terms_by_lang.setdefault(split.lang, {})
        _add_terms(terms, {word for _, _, words in body for word in words}, split.lang)
        year = _infer_year(article, body[0][1] if body else "", split.lang)
        bodies.append(
            [
                SentenceFeatures(
                    index,
                    article_index,
                    body_index,
                    text,
                    split.lang,
                    (article.published or "")[:10],
                    year,
                    words,
                    frozenset(filter(None, map(terms.get, words))),
                )
                for body_index, (index, text, words) in enumerate(body)
            ]
        )
    return bodies


def _infer_year(article: Article, first_sentence: str, lang: str) -> int | None:
    """Return the year of publication or, for an undated article, of a full date in `first_sentence`."""
    if match := _YEAR.search(article.published or ""):
        return int(match[0])
    dates = [
        quantity.value for quantity in extract_quantities(first_sentence, lang) if quantity.kind == "date"
    ]
    return int(max(dates)) if dates and min(dates) <= 31 < max(dates) else None


def _add_terms(terms: dict[str, str], words: set[str], lang: str) -> None:
    """Add the term of each of `words` to `terms`. That of a stop word or a number is empty."""
    new_words, stop_words = list(words - terms.keys()), get_stop_words(lang)
    for word, stem in zip(new_words, stem_words(new_words, lang), strict=True):
        terms[word] = "" if word in stop_words or word.isdigit() else stem
