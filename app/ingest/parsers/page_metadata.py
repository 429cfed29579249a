"""A web page's headline, publisher, address and date."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from lxml.html import HtmlElement

from app.ingest.parsers.markup import TextBlock, extract_blocks
from app.text.dates import parse_published
from models.common.errors import InputError

_SITE_SEPARATOR = re.compile(r" (?:[|–—·•»-]|::) ")
_HEADLINE_CANDIDATES = "//h1 | //h2 | //h3 | //*[@itemprop='headline']"
_MASTHEAD_NAME = re.compile(r"logo|masthead|\bsite[-_]?(?:title|name)", re.IGNORECASE)
_URL_DATE = re.compile(r"/((?:19|20)\d\d)/(\d\d)/(\d\d)/")
_MAX_CANDIDATE_COUNT = 300
_MAX_HEADLINE_CHARACTERS = 300
_MIN_HEADLINE_SIMILARITY = 0.6
_DATE_META_NAMES = (
    "article:published_time", "datepublished", "og:article:published_time", "parsely-pub-date", "pubdate",
    "publishdate", "publish-date", "publication_date", "dc.date.issued", "dcterms.issued", "dc.date", "date",
)  # fmt: skip
_MONTH = r"[^\W\d]{3,9}\.?"
_VISIBLE_DATE = re.compile(
    rf"(?<![\d./-])(?:\d{{1,2}}\.\s?\d{{1,2}}\.\s?\d{{4}}|\d{{1,2}}/\d{{1,2}}/(?:\d{{4}}|\d\d\b)|\d{{4}}-\d\d-\d\d"
    rf"|\d{{1,2}}(?:\.|st|nd|rd|th)?\s{_MONTH},?\s\d{{4}}|{_MONTH}\s\d{{1,2}}(?:st|nd|rd|th)?,\s\d{{4}})"
    r"(?P<time>\W{1,3}(?:(?:ve?|at)\s)?(?P<clock>\d\d?[:.]\d\d(?:\s?(?i:[ap]\.?m\b\.?))?"
    r"(?:\s(?:GMT|UTC|BST|CES?T|SEL?Č|[ECMP][SD]?T)\b)?))?"
)
_MAX_DATELINE_CHARACTERS = 120
_DATELINE_BLOCKS_BEFORE, _DATELINE_BLOCKS_AFTER = 3, 25
_ARTICLE_TYPE = re.compile(r"Article|Posting|Report")


class PageMetadata(NamedTuple):
    meta: dict[str, str]
    """The content of each meta element, by its lower-case name or property."""
    linked_data: dict[str, Any]
    """The JSON-LD object that describes the article."""
    locale: str
    title_element_text: str

    def get_linked_text(self, key: str) -> str:
        value = self.linked_data.get(key)
        value = value.get("name") if isinstance(value, dict) else value
        return html.unescape(value) if isinstance(value, str) else ""


def build_match_key(text: str) -> str:
    """Return the letters and digits of `text` in lower case, to compare texts whatever their spacing."""
    return re.sub(r"[\W_]+", "", text.lower())


def read_metadata(tree: HtmlElement) -> PageMetadata:
    meta: dict[str, str] = {}
    for element in tree.iter("meta"):
        for name in filter(None, map(element.get, ("property", "name", "itemprop"))):
            meta.setdefault(name.lower(), element.get("content", "").strip())
    linked_data = next(
        (item for item in _iterate_linked_data(tree) if _ARTICLE_TYPE.search(str(item.get("@type")))), {}
    )
    locale = max(tree.get("lang", ""), meta.get("og:locale", ""), key=len)
    return PageMetadata(meta, linked_data, locale, " ".join(tree.findtext(".//title", "").split()))


def _iterate_linked_data(tree: HtmlElement) -> Iterator[dict[str, Any]]:
    for script in tree.xpath("//script[@type='application/ld+json']/text()"):
        with suppress(ValueError):
            value = json.loads(script, strict=False)
            value = value.get("@graph", [value]) if isinstance(value, dict) else value
            yield from (item for item in (value if isinstance(value, list) else ()) if isinstance(item, dict))


def find_source(metadata: PageMetadata, headline: str) -> str | None:
    *_, last_part = parts = _SITE_SEPARATOR.split(metadata.title_element_text)
    suffix = last_part if len(parts) > 1 and last_part not in headline else None
    return metadata.meta.get("og:site_name") or metadata.get_linked_text("publisher") or suffix


def find_url(tree: HtmlElement, metadata: PageMetadata) -> str | None:
    urls = [*map(str, tree.xpath("//link[@rel='canonical']/@href")), metadata.meta.get("og:url", "")]
    return next((url for url in urls if url.startswith(("http://", "https://"))), None)


def find_headline(tree: HtmlElement, metadata: PageMetadata) -> tuple[str, HtmlElement | None]:
    """Return the headline that readers see, and its element. An h1 can also be a masthead or a section."""
    masthead = next(
        (
            h1.text_content()
            for h1 in tree.xpath("//h1[not(ancestor::article)][string-length(normalize-space()) < 40]")
            if _MASTHEAD_NAME.search(f"{h1.get('class')} {h1.get('id')}")
        ),
        "",
    )
    site_keys = {build_match_key(name) for name in (metadata.meta.get("og:site_name", ""), masthead)}
    titles = (
        metadata.meta.get("og:title"),
        metadata.get_linked_text("headline"),
        metadata.title_element_text,
    )
    declared = [
        max(
            _SITE_SEPARATOR.split(title[:_MAX_HEADLINE_CHARACTERS]),
            key=lambda p: (build_match_key(p) not in site_keys, len(p)),
        )
        for title in titles
        if title and build_match_key(title) not in site_keys
    ]
    candidates = [
        (text, element)
        for element in tree.xpath(_HEADLINE_CANDIDATES)[:_MAX_CANDIDATE_COUNT]
        if (text := " ".join(" ".join(block.text for block in extract_blocks(element)).split()))
        and len(text) <= _MAX_HEADLINE_CHARACTERS
        and build_match_key(text) not in site_keys
    ]
    h1_candidates = [(text, element) for text, element in candidates if element.tag == "h1"]
    for group in (
        h1_candidates,
        [c for c in candidates if not c[1].xpath("ancestor::a | ancestor::aside | ancestor::nav")],
    ):
        scores = [
            max((_compute_similarity(text, title) for title in declared), default=0) for text, _ in group
        ]
        if max(scores, default=0) > _MIN_HEADLINE_SIMILARITY:
            return group[scores.index(max(scores))]
    # Where the declared titles are only a site's name, an h1 above the article is a section's name.
    if len(articles := tree.findall(".//article")) == 1 and all(len(t.split()) <= 3 for t in declared):
        first_block = next(extract_blocks(articles[0]), None)
        for text, element in candidates:
            if first_block and first_block.element is element and len(text.split()) > 3:
                return text, element
    # An editor often writes another headline for search engines than for the page.
    for text, element in h1_candidates or candidates[: not declared]:
        if not declared or (
            len(text.split()) > 3 and not element.xpath(".//a | ancestor::a | ancestor::nav")
        ):
            return text, element
    return next(iter(declared), ""), None


def select_title(headline: str, metadata: PageMetadata) -> str:
    """Return the page's og:title if it rewords `headline`, which often has a kicker, else `headline`."""
    title = " ".join(html.unescape(metadata.meta.get("og:title", "")).split())[:_MAX_HEADLINE_CHARACTERS]
    headline_key = build_match_key(headline)
    for separator in reversed(list(_SITE_SEPARATOR.finditer(title))):
        if build_match_key(title[separator.end() :])[:10] not in headline_key:
            title = title[: separator.start()]
    has_same_numbers = set(re.findall(r"\d+", headline)) <= set(re.findall(r"\d+", title))
    has_site_prefix = len(_SITE_SEPARATOR.findall(title)) > len(
        _SITE_SEPARATOR.findall(" ".join(headline.split()))
    )
    is_usable = has_same_numbers and not has_site_prefix and not title.endswith(("...", "…"))
    return (
        title if is_usable and _compute_similarity(headline, title) > _MIN_HEADLINE_SIMILARITY else headline
    )


def _compute_similarity(left: str, right: str) -> float:
    left, right = left.lower(), right.lower()
    matcher = SequenceMatcher(None, left.split(), right.split())
    return 1 if left == right else 0.9 if right in left and len(right) > 20 else matcher.ratio()


def find_published(
    tree: HtmlElement, metadata: PageMetadata, blocks: Sequence[TextBlock], headline_index: int
) -> str | None:
    """Return the publication date in ISO 8601, with its time of day if the page gives one."""
    first_index = max(headline_index - _DATELINE_BLOCKS_BEFORE, 0)
    nearby = [
        *blocks[headline_index:][:_DATELINE_BLOCKS_AFTER],
        *reversed(blocks[first_index:headline_index]),
    ]
    datelines = [block for block in nearby if len(block.text) <= _MAX_DATELINE_CHARACTERS]
    candidates = [
        metadata.meta.get("article:published_time", ""),
        metadata.get_linked_text("datePublished"),
        *(metadata.meta.get(name, "") for name in _DATE_META_NAMES),
        *tree.xpath(
            "(//*[@itemprop='datePublished']/@content | //*[@itemprop='datePublished']/@datetime)[1]"
        ),
        *(value for block in datelines for value in block.element.xpath("time/@datetime | */time/@datetime")),
        *(date for block in datelines for date in _find_visible_dates(block.text)),
        *tree.xpath("(//article//time/@datetime)[1]"),
        *map("-".join, _URL_DATE.findall(find_url(tree, metadata) or "")),
    ]
    day = None
    for candidate in filter(None, candidates):
        with suppress(InputError):
            date = parse_published(candidate, metadata.locale)
            if date.has_time and day in {None, date.value.date().isoformat()}:
                return date.format_iso()
            day = day or date.format_iso()
    return day


def _find_visible_dates(text: str) -> Iterator[str]:
    """Yield the dates in `text` unless it is a sentence, whose dates are those of the events."""
    if not text.endswith((".", "!", "?")) or len(text.split()) < 7:
        for match in _VISIBLE_DATE.finditer(text):
            yield f"{match[0].removesuffix(match['time'] or '')} {match['clock'] or ''}"
