"""Converts HTML to the text that a browser shows: for pages, feeds, e-mails, wire copy and text fields."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from app.ingest.parsers.document import (
    build_too_complex_error,
    format_list_item,
    format_table_row,
    join_paragraphs,
)
from app.ingest.parsers.text_effects import apply_text_effects
from app.text.masking import BLOCK_TAGS

_UNREAD_TAGS = frozenset(
    "head script style noscript template iframe svg select textarea button figcaption video audio rt".split()  # noqa: SIM905
)
_LINE_BREAK, _CELL_BREAK = "\ue000", "\ue001"
_SPACES = re.compile(r"[ \t\r\n]+")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


class TextBlock(NamedTuple):
    element: HtmlElement
    """The innermost block element that holds `text`."""
    text: str


def parse_html(content: bytes) -> HtmlElement:
    """Parse UTF-8 `content`, whatever encoding it declares. Empty content gives an empty document."""
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        tree = document_fromstring(content, parser=parser)
    except etree.ParserError:
        return document_fromstring(b"<html><body></body></html>", parser=parser)
    # At its depth limit libxml2 stops, and returns the text so far.
    if any("depth" in entry.message for entry in parser.error_log):
        raise build_too_complex_error()
    return tree


def convert_html_to_text(markup: str) -> str:
    """Return all visible text of `markup` as paragraphs."""
    # RSS calls every description HTML, even one whose paragraphs are separated by blank lines.
    if not re.search(r"<(?:p|div|br)\b", markup, re.IGNORECASE):
        markup = _BLANK_LINE.sub("<p>", markup)
    return extract_text(parse_html(markup.encode(errors="replace")))


def extract_text(tree: HtmlElement) -> str:
    """Return all visible text of `tree` as paragraphs. This modifies `tree`."""
    apply_text_effects(tree, keeps_hidden_blocks=False)
    return join_paragraphs(
        format_list_item(text) if element.tag == "li" else text for element, text in extract_blocks(tree)
    )


def extract_blocks(root: HtmlElement) -> Iterator[TextBlock]:
    """Yield the paragraphs and table rows under `root` in document order."""
    open_blocks, parts = [root], list[str]()
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        tag = element.tag
        if tag in BLOCK_TAGS and tag != "br" and parts:
            yield from _build_blocks(open_blocks[-1], parts)
            parts = []
        if event == "start":
            if tag in _UNREAD_TAGS or not isinstance(tag, str):
                walker.skip_subtree()
            elif text := element.text:
                parts.append(text.replace("\n", _LINE_BREAK) if tag == "pre" else text)
            if tag in BLOCK_TAGS:
                open_blocks.append(element)
            continue
        if tag in BLOCK_TAGS:
            open_blocks.pop()
        if tag in {"br", "td", "th"}:
            parts.append(_LINE_BREAK if tag == "br" else _CELL_BREAK)
        if element.tail and element is not root:
            parts.append(element.tail)
    yield from _build_blocks(root, parts)


def _build_blocks(element: HtmlElement, parts: list[str]) -> Iterator[TextBlock]:
    raw_text = "".join(parts)
    if not raw_text or raw_text.isspace():
        return
    lines = (line.strip() for line in _SPACES.sub(" ", raw_text).split(_LINE_BREAK))
    for paragraph in format_table_row("\n".join(lines).split(_CELL_BREAK)):
        yield from (TextBlock(element, text.strip()) for text in paragraph.split("\n\n") if text.strip())
