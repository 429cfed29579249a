"""Wire copy in XML: NewsML-G2, NewsML 1 and NITF."""

import html
import html.entities
import re
from collections.abc import Iterator

from lxml import etree

from app.ingest.parsers.archives import Element, get_local_name, parse_xml
from app.ingest.parsers.document import Document, build_damaged_error, join_paragraphs
from app.ingest.parsers.markup import convert_html_to_text
from app.ingest.parsers.wire_status import build_status_warnings
from app.text.dates import normalize_date, parse_date

_ITEM_TAGS = ("newsItem", "NewsItem", "nitf")
_UNREAD_TAGS = ("note", "media", "body.head", "body.end", "head", "fn", "tagline", "remoteContent")
_HTML_TAGS = {"hl2": "h2", "block": "div", "bq": "blockquote", "credit": "p", "lede": "p"}
_NAMED_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w{2,8};)")
# Where the three formats keep each field, in order of preference.
_PATHS = {
    "body": (".//body.content", ".//inlineXML", ".//DataContent", ".//inlineData"),
    "standfirst": (".//body.head/abstract", "contentMeta/description[contains(@role, ':summary')]"),
    "title": ("contentMeta/headline", ".//HeadLine", ".//hl1", ".//title"),
    "source": (
        ".//provider/name", ".//provider/@literal", ".//creditline", ".//copyrightHolder/name",
        ".//CreditLine", ".//distributor", ".//doc.copyright/@holder", ".//pubdata/@name",
        ".//Provider/Party/@FormalName", ".//provider/@qcode", ".//ProviderId",
    ),
    "published": (
        ".//versionCreated", ".//ThisRevisionCreated", ".//date.issue/@norm", ".//pubdata/@date.publication",
        ".//story.date/@norm", ".//contentCreated", ".//firstCreated",
    ),
    "embargo": (
        ".//embargoed", ".//StatusWillChange/DateAndTime",
        "(.//ed-msg/@info | .//edNote)[starts-with(translate(., 'EMBARGO', 'embargo'), 'embargo')]",
    ),
    "release": (".//date.release/@norm",),
    "status": (".//pubStatus/@qcode", ".//Status/@FormalName", ".//docdata/@management-status"),
}  # fmt: skip


def parse_documents(content: bytes) -> list[Document]:
    # The formats' DTDs define HTML's entities, and no DTD is loaded.
    text = _NAMED_ENTITY.sub(lambda match: html.entities.html5.get(match[1], match[0]), content.decode())
    try:
        root = parse_xml(text.lstrip().encode(), "utf-8")
    except etree.XMLSyntaxError:
        raise build_damaged_error("wire copy") from None
    for element in root.iter("*"):
        element.tag = get_local_name(element)
    items = [item for item in root.iter(*_ITEM_TAGS) if next(item.iterancestors(*_ITEM_TAGS), None) is None]
    return [document for item in items if (document := _read_item(item)).text or document.warnings]


def _find_field(item: Element, field_name: str) -> Iterator[Element | str]:
    for path in _PATHS[field_name]:
        yield from item.xpath(path)


def _get_field_text(item: Element, field_name: str) -> str:
    texts = (v if isinstance(v, str) else _convert_to_text(v) for v in _find_field(item, field_name))
    return next(filter(None, map(str.strip, texts)), "")


def _convert_to_text(element: Element) -> str:
    if not len(element):  # Plain text, or HTML in CDATA
        text = element.text or ""
        return convert_html_to_text(text) if "</" in text else str(text)
    etree.strip_elements(element, *_UNREAD_TAGS, with_tail=False)
    for child in element.iterdescendants(*_HTML_TAGS):
        child.tag = _HTML_TAGS[child.tag]
    for numerator in element.iter("numer"):
        numerator.text = f" {numerator.text or ''}/"
    etree.strip_tags(element, "frac-sep")
    parts = [
        html.escape(element.text or ""),
        *(etree.tostring(c, method="html", encoding=str) for c in element),
    ]
    return convert_html_to_text("".join(parts))


def _read_item(item: Element) -> Document:
    # The body is last, since converting it deletes the elements that hold other fields.
    fields = {name: _get_field_text(item, name) for name in reversed(_PATHS)}
    issued, released = parse_date(fields["published"]), parse_date(fields["release"])
    embargo = fields["embargo"] or (fields["release"] if issued and released and released > issued else "")
    has_open_embargo = item.find(".//embargoed") is not None and not embargo
    status = "embargoed" if has_open_embargo else fields["status"].rpartition(":")[2]
    standfirst = "" if fields["standfirst"][:60] in fields["body"] else fields["standfirst"]
    warnings = build_status_warnings(status, embargo)
    return Document(
        join_paragraphs([standfirst, fields["body"]]),
        fields["title"],
        re.sub(r"^\w+:(?=\w)", "", fields["source"]),
        normalize_date(fields["published"]),
        warnings=warnings,
    )
