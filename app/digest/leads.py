"""Extracts the part of an article by which it is grouped: its headline and first sentences."""

import textwrap
from dataclasses import dataclass

from app.text.article import Article
from app.text.segmentation.pipeline import split_article

LEAD_CHARACTERS = 450
# Enough to get past a pasted page's menus, and it makes the cost of an article independent of its length.
_SCANNED_CHARACTERS = 3000
_MAX_TITLE_CHARACTERS = 120


@dataclass(frozen=True, slots=True)
class Lead:
    text: str
    """The headline and the first sentences, without boilerplate: at most LEAD_CHARACTERS."""
    lang: str
    title: str
    """The headline, or else the start of the first sentence."""
    has_headline: bool


def extract_lead(article: Article) -> Lead:
    split = split_article(article.text[:_SCANNED_CHARACTERS], title=article.title)
    headline = " ".join((split.title or "").split())
    sentences = [sentence for sentence in split.sentences if not sentence.is_boilerplate] or split.sentences
    texts = [text for text in dict.fromkeys([headline, *(sentence.clean for sentence in sentences)]) if text]
    title = texts[0] if texts else ""
    if len(title) > _MAX_TITLE_CHARACTERS:
        title = textwrap.wrap(title, _MAX_TITLE_CHARACTERS - 1)[0].rstrip(",;:") + "…"
    return Lead(
        text=" ".join(texts)[:LEAD_CHARACTERS],
        lang=split.lang,
        title=title,
        has_headline=bool(headline),
    )
