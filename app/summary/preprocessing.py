"""Converts a request's articles to a model's input, and maps each sentence back to its source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.limits import MAX_CHARACTERS, MAX_SENTENCES
from app.summary.request import SentenceRef, SummaryRequest
from app.text.article import Sentence, SplitArticle
from app.text.language import normalize_lang
from app.text.segmentation.pipeline import split_article
from app.text.syntax import ArticleSyntax
from models.common.errors import InputError, TooLargeError
from models.core.datatypes import Document, Incident
from models.nlp.normalization import build_dedup_key
from models.nlp.tokenization import WORD


@dataclass(frozen=True, slots=True)
class PreprocessedInput:
    """An *index* counts all sentences of all articles. A *row* counts only those that the model reads."""

    splits: tuple[SplitArticle, ...]
    sentences: list[tuple[int, Sentence]]
    """Each sentence with its article's index, by index."""
    dedup_keys: list[str]
    """By index: the result of `build_dedup_key`."""
    incident: Incident
    rows: list[int]
    """The index of each row."""
    syntaxes: list[ArticleSyntax]
    """One for each document of `incident`."""


def preprocess_request(request: SummaryRequest, restored: frozenset[SentenceRef]) -> PreprocessedInput:
    """Split the articles, omitting from the model's input duplicates and boilerplate not in `restored`."""
    splits = tuple(
        _restore_boilerplate(split, article_index, restored)
        for article_index, split in enumerate(_split_articles(request))
    )
    sentences: list[tuple[int, Sentence]] = []
    documents: dict[tuple[str, ...], Document] = {}
    dedup_keys: list[str] = []
    rows: list[int] = []
    syntaxes: list[ArticleSyntax] = []
    for article_index, (article, split) in enumerate(zip(request.articles, splits, strict=True)):
        body: dict[str, int] = {}
        for position, sentence in enumerate(split.sentences):
            dedup_keys.append(build_dedup_key(sentence.clean))
            if not sentence.is_boilerplate:
                body.setdefault(dedup_keys[-1], position)
        texts = tuple(split.sentences[position].clean for position in body.values())
        if texts and tuple(body) not in documents:
            documents[tuple(body)] = Document(texts, split.lang, article.title or _find_headline(split))
            headings = [split.sentences[position].is_heading for position in body.values()]
            syntaxes.append(ArticleSyntax(texts, headings, split.lang))
            rows += [len(sentences) + position for position in body.values()]
        sentences += [(article_index, sentence) for sentence in split.sentences]
    if not any(WORD.search(sentences[index][1].clean) for index in rows):
        raise InputError(
            "no_text", "There is no text to summarise. Paste an article, or open a file that holds one."
        )
    return PreprocessedInput(splits, sentences, dedup_keys, tuple(documents.values()), rows, syntaxes)


def _find_headline(split: SplitArticle) -> str:
    """Return the first body sentence of `split` if it is a heading, as a paste's title often is."""
    first = next(sentence for sentence in split.sentences if not sentence.is_boilerplate)
    return first.clean if first.is_heading else ""


def _split_articles(request: SummaryRequest) -> Sequence[SplitArticle]:
    character_count = sum(len(article.text) for article in request.articles)
    if character_count > MAX_CHARACTERS:
        raise TooLargeError(
            "too_many_characters",
            f"The text is too long: {character_count:,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Summarise it in parts.",
            count=character_count,
            limit=MAX_CHARACTERS,
        )
    lang = normalize_lang(request.lang) if request.lang else None
    splits = [
        split_article(article.text, lang, splitter=request.splitter, title=article.title)
        for article in request.articles
    ]
    if (count := sum(len(split.sentences) for split in splits)) > MAX_SENTENCES:
        raise TooLargeError(
            "too_many_sentences",
            f"The text is too long: {count:,} sentences, and the limit is {MAX_SENTENCES:,}. "
            "Summarise it in parts.",
            count=count,
            limit=MAX_SENTENCES,
        )
    return splits


def _restore_boilerplate(
    split: SplitArticle, article_index: int, restored: frozenset[SentenceRef]
) -> SplitArticle:
    if not (starts := {reference.start for reference in restored if reference.article == article_index}):
        return split
    sentences = (replace(s, is_boilerplate=False) if s.start in starts else s for s in split.sentences)
    return replace(split, sentences=tuple(sentences))
