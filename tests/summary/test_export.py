import io
from typing import get_args

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from app.export.renderers import EXTENSIONS, MEDIA_TYPES, ExportFormat, render_blocks
from app.summary.export import export_summary
from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from runner.inline_engine import InlineEngine

FORMATS = get_args(ExportFormat.__value__)
MARKUP = "<script>alert(1)</script> *a* [b](javascript:c) ![d](e) `f` &amp; ~~g~~ \\ # h"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def build_response(*articles, **options):
    request = SummaryRequest(articles=articles, model="lead", **{"lang": "en", "sentences": 2} | options)
    return Summarizer(InlineEngine()).summarize(request)


def build_response_with_text(text, **fields):
    response = build_response({"text": "The bridge is closed."})
    return response | {"summary": text, "articles": [response["articles"][0] | fields]}


def parse_page(content, format):
    return html.document_fromstring(MARKDOWN.render(content.decode()) if format == "markdown" else content)


def extract_text(content, format):
    """Return the visible text of `content`, a file in `format`."""
    if format == "docx":
        return "\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(content)).paragraphs)
    return content.decode() if format == "text" else parse_page(content, format).body.text_content()


@pytest.fixture(scope="module")
def compared():
    return build_response(
        {"text": "A tram derailed near the depot. Twelve people were injured.", "source": "Lune Post"},
        {"text": "Near the depot a tram derailed. It injured 15 people.", "published": "2027-01-04T09:30"},
        compare=True,
    )


def test_every_format_has_a_type_and_an_extension():
    assert set(FORMATS) == MEDIA_TYPES.keys() == EXTENSIONS.keys()


def test_plain_text_without_sources_is_the_summary(compared):
    assert export_summary(compared, "text", sources=False).decode() == compared["summary"]


@pytest.mark.parametrize("format", FORMATS)
def test_sources_and_comparison(compared, format):
    text = extract_text(export_summary(compared, format, sources=True), format)
    for line in (
        "A tram derailed near the depot. [1]",
        "Sentence 1: Article 2 (independent sources: 2)",
        "Sentence 2: no other article",
        "Twelve people – Lune Post [1]",
        "15 people – Article 2, 2027-01-04T09:30",
        "[1] Lune Post",
    ):
        assert line in text
    assert "[1]" not in extract_text(export_summary(compared, format, sources=False), format)


@pytest.mark.parametrize("format", FORMATS)
def test_markup_stays_text(format):
    content = export_summary(
        build_response_with_text(MARKUP, title=MARKUP, source=MARKUP, url="javascript:c"),
        format,
        sources=True,
    )
    assert extract_text(content, format).count(MARKUP) == 3
    if format in ("markdown", "html"):
        assert {element.tag for element in parse_page(content, format).body.iter()} == {
            "body",
            "p",
            "h2",
            "ul",
            "li",
        }


@given(st.text("ab1 .)#*_-+=:>|`[]<&!\\~;", min_size=1, max_size=12).map(str.strip).filter(bool))
def test_markdown_shows_any_sentence_as_it_is(text):
    body = parse_page(
        export_summary(build_response_with_text(text), "markdown", sources=False), "markdown"
    ).body
    assert [(element.tag, element.text) for element in body.iterdescendants()] == [("p", text)]


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_web_address_is_one_link(format):
    content = export_summary(
        build_response_with_text("Closed.", url='https://news.example/a_(b)?c=1&d="e"'), format, sources=True
    )
    (link,) = parse_page(content, format).iter("a")
    assert link.get("href").startswith("https://news.example/a_")
    assert set(link.keys()) <= {"href", "rel", "dir"}


@pytest.mark.parametrize("format", FORMATS)
def test_control_characters_are_dropped(format):
    content = export_summary(
        build_response_with_text("Closed\x00now\ud800.", title="One\n# two\x1b\ufffe"), format, sources=True
    )
    assert "Closed now . [1]" in extract_text(content, format)
    assert "[1] One # two" in extract_text(content, format)


def test_any_title_fits_into_a_word_documents_properties():
    content = render_blocks([], "docx", "Storm\x00" * 100, "en")
    assert docx.Document(io.BytesIO(content)).core_properties.title.startswith("Storm Storm")


def test_right_to_left():
    hebrew = build_response_with_text("הגשר סגור.")
    (paragraph,) = docx.Document(io.BytesIO(export_summary(hebrew, "docx", sources=False))).paragraphs
    assert paragraph.runs[0].font.rtl
    assert paragraph._p.xpath("w:pPr/w:bidi")
    assert parse_page(export_summary(hebrew, "html", sources=False), "html").find(".//p").get("dir") == "auto"


def test_czech_labels():
    czech = build_response(
        {"text": "Zranilo se 12 lidí."}, {"text": "Zraněno je 15 lidí."}, lang="cs", compare=True
    )
    text = export_summary(czech, "text", sources=True).decode()
    assert all(label in text for label in ("Zdroje", "V čem se rozcházejí", "zranění:", "Článek 2"))


def test_a_source_without_a_name_is_known_by_its_first_words():
    response = build_response_with_text(
        "The bridge is closed.", title=None, source=None, published=None, url=None
    )
    assert export_summary(response, "text", sources=True).endswith(b"[1] Article 1: The bridge is closed.")


def test_published_labels_replace_the_iso_dates(compared):
    text = export_summary(compared, "text", sources=True, published_labels=[None, "4 Jan, 09:30"]).decode()
    assert "15 people – Article 2, 4 Jan, 09:30" in text
    assert "2027-01-04" not in text
