"""What stands between a web page and its whole article: other stories, paywalls, pagination and scripts."""

import re

from lxml.html import HtmlElement

from app.ingest.parsers.document import WarningFields, build_warning
from app.ingest.parsers.page_body import get_names
from app.ingest.parsers.page_metadata import PageMetadata
from models.common.errors import InputError

_POST_NAME = re.compile(r"live|online|update|timeline")
_GATE_NAME = re.compile(
    r"paywall|\bgate\b|regwall|premium|subscri|piano|locked|barrier|predplat|zamek|zamcen"
)
_SUBSCRIPTION_OFFER = re.compile(
    r"subscri|(?:keep|continue) reading|(?:unlimited|full) access|(?:read|unlock) the (?:rest|full)"
    r"|předpla[tť]|dočíst|dočtěte|odemkn|zbývá vám|čtěte dál",
    re.IGNORECASE,
)
_GATE_NOTICE = re.compile(
    r"(?:subscribe|register|sign (?:in|up)|log ?in)\b[^.]{0,30} to (?:continue|keep|read|unlock)\b"
    r"|to (?:continue|keep) reading\b.{0,40}(?:subscri|register|sign|log)"
    r"|(?:this|the (?:rest of th\w+|full)) (?:article|story|content) is [^.]{0,40}(?:subscriber|member)"
    r"|(?:(?:tento|celý|zbytek|pokračování) )?(?:člán(?:ek|ku)|obsah|text) [^.]{0,40}předplatitel"
    r"|chcete (?:si )?(?:dočíst|číst dál)|dočtěte\b|odemkněte\b",
    re.IGNORECASE,
)
_OUTSIDE_STORY = "ancestor::header | ancestor::nav | ancestor::footer | ancestor::aside"
_PAGER_NAME = re.compile(r"pagina|pager|paging|page-(?:links|numbers)|strankov")
_DISCUSSION_NAME = re.compile(r"comment|disku[sz]|related")
_PAGE_LINK = re.compile(r"(?:\b(?:page|pg|strana|stranka|seite)[=/_-]?\d{1,2}|(?<!\d)/\d)/?(?:$|[&#.])")
_PAGE_COUNT = re.compile(
    r"\b(?:page|strana|stránka|seite) (\d\d?) ?(?:of|ze?|von|/) ?(\d\d?)\b", re.IGNORECASE
)
_PAGER_TEXTS = "//body//text()[contains(., 'age ') or contains(., 'trana ') or contains(., 'tránka ')]"
_BARRIER_NOTICE = re.compile(
    r"(?:enable|turn on|requires?|need|activate|povol\w+|zapn\w+|vyžaduje)\b"
    r".{0,30}\b(?:javascript|js\b|cookies)"
    r"|javascript\w* (?:is |must |není |je )(?:disabled|required|not|be|povolen|vypnut)"
    r"|with javascript (?:enabled|turned on|disabled)|(?:zapnut|povolen)\w* javascript"
    r"|checking your browser"
    r"|(?:verify|confirm|prove)\w* (?:that )?you(?: are|['’]re) (?:a )?(?:human|not a robot)"
    r"|nejste robot",
    re.IGNORECASE,
)
_MIN_STORY_CHARACTERS = 150
_MAX_GATE_CHARACTERS = 700
_MAX_GATE_NOTICE_CHARACTERS = 200
_MAX_PAGER_CHARACTERS = 100
_MAX_TEASER_CHARACTERS = 1_500
_MAX_NOTICE_CHARACTERS = 500


def remove_other_stories(tree: HtmlElement, headline: HtmlElement) -> None:
    """Remove the stories that have their own headline in a container like the one around `headline`."""
    ancestors = list(headline.iterancestors())
    container = next(
        (a for a in ancestors if _count_text(a) - _count_text(headline) > _MIN_STORY_CHARACTERS), None
    )
    if container is None:
        return
    article = next((ancestor for ancestor in ancestors if ancestor.tag == "article"), None)
    others = []
    if article is not None and article in ancestors[ancestors.index(container) :]:
        others += article.xpath("(following::article | preceding::article)[.//h1 or .//h2]")
    if headline.tag == "h1":
        class_name = container.get("class")
        others += (
            other
            for other in container.xpath("following::*" if class_name else "following-sibling::*")
            if (other.tag, other.get("class")) == (container.tag, class_name)
            and other.find(".//h1") is not None
        )
    for other in others:
        is_post = any(
            _POST_NAME.search(get_names(e)) for e in (other, *other.iterancestors()) if e not in ancestors
        )
        if not is_post:
            other.clear(keep_tail=True)


def _count_text(element: HtmlElement) -> int:
    return len("".join(element.xpath(".//text()[not(ancestor::script or ancestor::style)]")).strip())


def remove_gates(tree: HtmlElement, metadata: PageMetadata) -> bool:
    """Remove the paywall's offers from `tree`, and return whether the article is marked as paid."""
    is_paid = str(metadata.linked_data.get("isAccessibleForFree")).lower() == "false"
    is_paid |= metadata.meta.get("article:content_tier") == "locked"
    for element in list(tree.iter("div", "section")):
        if _GATE_NAME.search(get_names(element)) and element.find(".//h1") is None:
            text = " ".join(element.text_content().split())
            if len(text) < _MAX_GATE_CHARACTERS and _SUBSCRIPTION_OFFER.search(text):
                is_paid |= not element.xpath(_OUTSIDE_STORY)
                element.clear(keep_tail=True)
    for notice in list(tree.iter("p", "h2", "h3", "h4")):
        text = " ".join(notice.text_content().split())
        if len(text) < _MAX_GATE_NOTICE_CHARACTERS and _GATE_NOTICE.match(text):
            is_paid |= not notice.xpath(_OUTSIDE_STORY)
            _find_gate(notice).clear(keep_tail=True)
    return is_paid


def _find_gate(notice: HtmlElement) -> HtmlElement:
    """Return the largest element of a gate's size that starts with `notice`."""
    for parent in notice.iterancestors():
        is_first = notice.getprevious() is None and not (parent.text or "").strip()
        if not is_first or _count_text(parent) > _MAX_GATE_CHARACTERS:
            break
        notice = parent
    return notice


def remove_pagers(tree: HtmlElement) -> bool:
    """Remove "Page 1 of 3" and its links from `tree`, and return whether the article has other pages."""
    next_links = tree.xpath("(//link | //article//a | //main//a)[@rel='next']/@href")
    has_other_pages = any(_PAGE_LINK.search(link) and "comment" not in link for link in next_links)
    for text in tree.xpath(_PAGER_TEXTS):
        element = text.getparent().getparent() if text.is_tail else text.getparent()
        if len(text) > _MAX_PAGER_CHARACTERS or element is None or element.tag == "script":
            continue
        label = " ".join(element.text_content().split()) if len(element) < _MAX_PAGER_CHARACTERS else ""
        is_label = len(label) < _MAX_PAGER_CHARACTERS and not label.endswith(".")
        if is_label and (page_count := _PAGE_COUNT.search(label)):
            has_other_pages |= int(page_count[2]) > 1
            element.clear(keep_tail=True)
    for link in tree.xpath("(//article | //main)//a[@href][normalize-space() = '2']"):
        names = " ".join(map(get_names, link.iterancestors("div", "nav", "ul", "section", "p")))
        has_other_pages |= bool(_PAGER_NAME.search(names) and not _DISCUSSION_NAME.search(names))
    return has_other_pages


def build_warnings(text: str, *, is_paid: bool, has_other_pages: bool) -> list[WarningFields]:
    warnings = []
    if is_paid and len(text) < _MAX_TEASER_CHARACTERS:
        message = (
            "The page has a paywall, and this looks like only its opening. Sign in and paste the article."
        )
        warnings.append(build_warning("page_is_teaser", message))
    if has_other_pages:
        message = "The article has several pages, and only this one was read. Add the others."
        warnings.append(build_warning("page_is_partial", message))
    return warnings


def check_is_article(text: str, tree: HtmlElement) -> None:
    """Raise InputError if `text` is empty, or is only the page's demand for a browser."""
    notice = text or " ".join(tree.xpath("//noscript//text()"))
    if len(text) < _MAX_NOTICE_CHARACTERS and _BARRIER_NOTICE.search(
        " ".join(notice.split())[:_MAX_NOTICE_CHARACTERS]
    ):
        message = "The page shows its article only to a browser. Open it in one, and paste its text."
        raise InputError("page_needs_browser", message)
    if not text:
        message = "The page has no article that perex can find. Open it in a browser, and paste its text."
        raise InputError("page_has_no_article", message)
