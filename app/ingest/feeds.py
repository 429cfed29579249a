"""Parses RSS, Atom and JSON Feed into articles."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

from pydantic_core import from_json

from app import limits
from app.ingest.decoding import decode_article
from app.ingest.http_client import HttpResponse
from app.ingest.http_errors import TransientFetchError
from app.ingest.parsers.markup import convert_html_to_text, parse_html
from app.ingest.urls import fetch_article
from app.text.article import Article
from app.text.dates import format_timestamp, parse_published
from models.common.errors import InputError
from models.nlp.tokenization import tokenize_words

# An entry this long is the article itself, and its page need not be fetched.
_FULL_ARTICLE_CHARACTERS = 1_500
# feedparser repeats an entity's text at each reference, so a small feed could expand to gigabytes.
_LONG_ENTITY = re.compile(r'<!ENTITY\s+\w+\s+"[^"]{100}')
_XML_DECLARATION = re.compile(r"\A<\?xml\s[^>]*>")
# feedparser takes these for the entry's own description and title, unless they have another name.
_MEDIA_TEXT_TAG = re.compile(r"<(/?)media:(?:description|title|text)\b")
_FEED_LINKS = (
    '//link[@rel="alternate"]'
    '[@type="application/rss+xml" or @type="application/atom+xml" or @type="application/feed+json"]/@href'
)


@dataclass(frozen=True, slots=True)
class FeedEntry:
    dedup_key: str
    """Changes when the entry is edited, as a live report is."""
    article: Article

    @property
    def needs_page(self) -> bool:
        """Whether `fetch_full_article` makes a request: the entry has a link and is only a teaser."""
        return bool(self.article.url) and len(self.article.text) < _FULL_ARTICLE_CHARACTERS

    def fetch_full_article(self) -> Article:
        """Return the linked page's article, or the entry's if the page is private, forbidden or unreadable.

        Raise TransientFetchError if a later attempt may succeed. The caller spaces the requests.
        """
        teaser = self.article
        if not (teaser.url and self.needs_page):
            return teaser
        try:
            page = fetch_article(teaser.url, from_user=False, obey_robots=True)
        except TransientFetchError:
            raise
        except InputError:
            return teaser
        # A paywall or a consent wall has less text than the entry, or other words.
        teaser_words = {word for word in tokenize_words(teaser.text) if len(word) > 3}
        shared_words = teaser_words.intersection(tokenize_words(f"{page.title} {page.text}"))
        if len(page.text) < len(teaser.text) or len(shared_words) < len(teaser_words) / 4:
            return teaser
        has_teaser = len(shared_words) > len(teaser_words) * 0.9
        text = page.text if has_teaser else f"{teaser.text}\n\n{page.text}"
        published = teaser.published or page.published
        return teaser.model_copy(update={"text": text[: limits.MAX_CHARACTERS], "published": published})


@dataclass(frozen=True, slots=True)
class ParsedFeed:
    title: str | None
    entries: list[FeedEntry]
    """Oldest first."""
    is_malformed: bool
    ttl_seconds: float
    """The minimum polling interval that the feed requests."""


def parse_feed(response: HttpResponse) -> ParsedFeed:
    """Parse RSS, Atom or JSON Feed. Raise InputError if `response` is none of them, or is unreadable."""
    try:
        text = decode_article(response.body, response.headers.get_content_charset()).lstrip()
    except InputError:
        raise _build_not_a_feed_error() from None
    parsed = _parse_json_feed(text) if text.startswith("{") else _parse_xml_feed(text, response.url)
    if not parsed.get("version"):
        raise _build_not_a_feed_error()
    channel = parsed["feed"]
    title = _extract_line(channel.get("title_detail"))
    source, has_versions = title or urlsplit(response.url).hostname, not parsed["version"].startswith("rss")
    built = (
        _build_entry(item, source, channel.get("language"), has_versions)
        for item in reversed(parsed["entries"])
    )
    entries = [entry for entry in built if entry]
    is_malformed = "SAX" in type(parsed.get("bozo_exception")).__name__
    if is_malformed and not entries:
        raise InputError("feed_malformed", "The feed is malformed, and none of its entries can be read.")
    entries.sort(key=lambda entry: entry.article.published or "9")
    minutes = str(channel.get("ttl", ""))[:6]
    return ParsedFeed(title, entries, is_malformed, 60 * int(minutes) if minutes.isdecimal() else 0)


def find_feed_url(response: HttpResponse) -> str | None:
    """Return the feed that the web page in `response` names in its head."""
    if response.headers.get_content_type() != "text/html":
        return None
    links = parse_html(response.body).xpath(_FEED_LINKS)
    try:
        return _validate_link(urljoin(response.url, links[0].strip())) if links else None
    except ValueError:
        return None


def _build_not_a_feed_error() -> InputError:
    return InputError("not_a_feed", "This is not an RSS or Atom feed. Look for the feed's link on the site.")


def _parse_xml_feed(text: str, url: str) -> Any:
    import feedparser

    if _LONG_ENTITY.search(text):
        return {}
    content = _MEDIA_TEXT_TAG.sub(r"<\1media:caption", _XML_DECLARATION.sub("", text)).encode(
        errors="replace"
    )
    headers = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    try:
        # Given bytes and not a stream, feedparser would try them as a file name.
        return feedparser.parse(
            io.BytesIO(content), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception:  # It has no exception class of its own, and malformed markup raises several.
        return {}


def _parse_json_feed(text: str) -> Any:
    """Return the JSON Feed `text` in the structure that feedparser gives."""
    try:
        feed = from_json(text)
        entries = [
            {
                "id": item.get("id"),
                "link": str(item.get("url") or item.get("external_url") or ""),
                "title_detail": {"value": item.get("title")},
                "content": [
                    {"value": item["content_html"], "type": "html"}
                    if item.get("content_html")
                    else {"value": item.get("content_text")}
                ],
                "summary_detail": {"value": item.get("summary")},
                "published": str(item.get("date_published", "")),
                "updated": str(item.get("date_modified", "")),
            }
            for item in feed["items"]
        ]
        channel = {"title_detail": {"value": feed.get("title")}, "language": str(feed.get("language", ""))}
        return {
            "version": "json" if "jsonfeed" in feed["version"] else "",
            "feed": channel,
            "entries": entries,
        }
    except ValueError, KeyError, TypeError, AttributeError:
        return {}


def _build_entry(item: Any, source: str | None, locale: str | None, has_versions: bool) -> FeedEntry | None:
    title = _extract_line(item.get("title_detail"))
    texts = [_extract_text(detail) for detail in (*item.get("content", ()), item.get("summary_detail"))]
    text = (max(texts, key=len) or _get_video_description(item) or title or "")[: limits.MAX_CHARACTERS]
    if not any(map(str.isalnum, text)):
        return None
    link, published = item.get("link", ""), _get_latest_date(item, locale)
    # An aggregator names each entry's publisher.
    source = _extract_line({"value": item.get("source", {}).get("title")}) or source
    article = Article(text=text, title=title, source=source, published=published, url=_validate_link(link))
    # In Atom a new time means a new version, but many RSS feeds stamp each entry with the request time.
    version = published if has_versions else ""
    return FeedEntry(f"{item.get('id', link)} {version} {title} {text}", article)


def _get_video_description(item: Any) -> str:
    """A video channel's entry has no text but its media:description. Elsewhere that is a photo's caption."""
    caption = item.get("media_caption")
    is_video = any("image" not in media.get("type", "image") for media in item.get("media_content", ()))
    return caption.strip() if is_video and isinstance(caption, str) else ""


def _get_latest_date(item: Any, locale: str | None) -> str | None:
    dates = []
    for name in ("updated", "published"):
        with suppress(InputError):
            # feedparser's own `get` would substitute one name for the other, and warn.
            dates.append(parse_published(dict.get(item, name) or "", locale))
    if not dates:
        return None
    latest = max(dates)
    return format_timestamp(max(latest.value.timestamp(), 0)) if latest.has_time else latest.format_iso()


def _validate_link(link: str) -> str | None:
    is_web_link = link.lower().startswith(("http://", "https://"))
    return link if is_web_link and len(link) <= limits.MAX_FIELD_CHARACTERS else None


def _extract_line(detail: Any) -> str | None:
    return " ".join(_extract_text(detail).split())[: limits.MAX_FIELD_CHARACTERS] or None


def _extract_text(detail: Any) -> str:
    text = str((detail or {}).get("value") or "").encode(errors="replace").decode().strip()
    return convert_html_to_text(text) if text and "html" in detail.get("type", "") else text
