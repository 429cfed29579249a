"""No format gives a number that its document does not show."""

import json
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.ingest.files import read_articles
from app.ingest.parsers import pdf as pdf_parser
from app.ingest.parsers import xlsx as xlsx_parser
from app.text.segmentation.pipeline import split_article
from tests.ingest.documents import build_docx, build_email, build_odt, build_pdf, build_xlsx

SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
DIGITS = st.integers(0, 99_999).map(str)
NUMBERS = st.builds(
    "{}{}{}".format, st.sampled_from(["", "-", "+"]), DIGITS, st.sampled_from(["", ".5", ",25"])
)
EXPONENTS = st.integers(-12, 99).map(str)
# A run is (style, text).
QUANTITIES = st.one_of(
    st.tuples(st.tuples(st.just("plain"), NUMBERS)),
    st.tuples(st.tuples(st.just("plain"), NUMBERS), st.tuples(st.just("raised"), EXPONENTS)),
    st.tuples(st.tuples(st.just("struck"), DIGITS), st.tuples(st.just("plain"), NUMBERS)),
    st.tuples(st.tuples(st.just("plain"), NUMBERS), st.tuples(st.just("deleted"), DIGITS)),
    st.tuples(st.just(("symbol", "-")), st.tuples(st.just("plain"), DIGITS)),
)
SENTENCES = st.lists(QUANTITIES, min_size=1, max_size=3).map(
    lambda quantities: [
        ("plain", "The survey gave "),
        *(run for quantity in quantities for run in (*quantity, ("plain", " and "))),
        ("plain", "no more."),
    ]
)


def render_runs(runs, **templates):
    return "".join(templates[style].replace("{}", text) for style, text in runs)


def render_shown_text(runs):
    runs = [(style, text.translate(SUPERSCRIPTS) if style == "raised" else text) for style, text in runs]
    return render_runs(runs, plain="{}", raised="{}", struck="", deleted="", symbol="−")


def render_html(runs):
    templates = {"raised": "<sup>{}</sup>", "struck": "<s>{}</s>", "deleted": "<del>{}</del>"}
    return f"<p>{render_runs(runs, plain='{}', symbol='&minus;', **templates)}</p>"


def render_styled_html(runs):
    text = render_runs(
        runs,
        plain="<span>{}</span>",
        raised='<span class="c2">{}</span>',
        struck='<span style="text-decoration: line-through">{}</span>',
        deleted='<span style="display:none">{}</span>',
        symbol="&#8722;",
    )
    return f"<html><head><style>.c2{{vertical-align:super}}</style></head><body><p>{text}</p></body></html>"


def render_docx(runs):
    run = '<w:r><w:rPr>%s</w:rPr><w:t xml:space="preserve">{}</w:t></w:r>'
    text = render_runs(
        runs,
        plain=run % "",
        raised=run % '<w:vertAlign w:val="superscript"/>',
        struck=run % "<w:strike/>",
        deleted="<w:del><w:r><w:delText>{}</w:delText></w:r></w:del>",
        symbol='<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>',
    )
    return build_docx(f"<w:p>{text}</w:p>")


def render_odt(runs):
    properties = {"raised": 'text-position="super 58%"', "struck": 'text-line-through-style="solid"'}
    properties |= {"symbol": 'font-name="Symbol"', "plain": 'text-position="0% 100%"'}
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties style:{value}/></style:style>'
        for name, value in properties.items()
    )
    templates = {name: f'<text:span text:style-name="{name}">{{}}</text:span>' for name in properties}
    deleted = "<office:annotation><text:p>{}</text:p></office:annotation>"
    return build_odt(f"<text:p>{render_runs(runs, deleted=deleted, **templates)}</text:p>", styles)


def render_rtf(runs):
    templates = {"raised": r"{\super {}}", "struck": r"\strike {}\strike0 ", "deleted": r"{\deleted {}}"}
    text = render_runs(runs, plain="{}", symbol=r"{\f1 {}}", **templates)
    return rf"{{\rtf1\ansi{{\fonttbl{{\f0 Arial;}}{{\f1\fcharset2 Symbol;}}}}{text}\par}}".encode()


def render_xlsx(runs):
    run = '<r><rPr>%s</rPr><t xml:space="preserve">{}</t></r>'
    templates = {
        "plain": run % "",
        "raised": run % '<vertAlign val="superscript"/>',
        "struck": run % "<strike/>",
    }
    cell = render_runs(runs, deleted="", symbol="<r><t>−</t></r>", **templates)
    return build_xlsx([["<t>text</t>"], [cell]])


def render_pdf(runs):
    """Draw each run in Courier, whose characters are 0.6 em wide."""
    commands, left = [], 40
    for style, text in runs:
        size, rise = (7, 4) if style == "raised" else (11, 0)
        font = "S" if style == "symbol" else "C"
        commands.append(f"BT /{font} {size} Tf {left:.2f} {700 + rise} Td ({text}) Tj ET")
        width = len(text) * size * (0.549 if style == "symbol" else 0.6)
        if style in {"struck", "deleted"}:
            commands.append(f"{left:.2f} 703 {width:.2f} 0.5 re f")
        left += width
    return build_pdf(["\n".join(commands).encode()])


def render_feed(runs):
    item = f"<item><description>{escape(render_html(runs))}</description></item>"
    return f'<rss version="2.0"><channel>{item}</channel></rss>'


RENDERERS = {
    "page.html": lambda runs: f"<html><body><article>{render_html(runs)}</article></body></html>",
    "export.html": render_styled_html,
    "fragment.txt": render_html,
    "notes.md": lambda runs: render_runs(
        runs, plain="{}", raised="<sup>{}</sup>", struck="<s>{}</s>", deleted="~~{}~~", symbol="−"
    ),
    "a.docx": render_docx,
    "a.odt": render_odt,
    "a.rtf": render_rtf,
    "a.eml": lambda runs: build_email(render_html(runs), "html"),
    "feed.xml": render_feed,
    "feed.json": lambda runs: json.dumps(
        {"version": "https://jsonfeed.org/version/1.1", "items": [{"content_html": render_html(runs)}]}
    ),
    "ninjs.json": lambda runs: json.dumps({"body_html": render_html(runs)}),
    "nitf.xml": lambda runs: f"<nitf><body><body.content>{render_html(runs)}</body.content></body></nitf>",
    "a.csv": lambda runs: f'id;text\n1;"{render_html(runs)}"',
    "a.srt": lambda runs: (
        f"1\n00:00:01,000 --> 00:00:04,000\n{render_shown_text(runs).replace(' ', '\n', 3)}\n"
    ),
}


def get_story(text):
    return [sentence.clean for sentence in split_article(text, "en").sentences if not sentence.is_boilerplate]


@pytest.mark.parametrize("name", RENDERERS)
@settings(max_examples=25, deadline=None)
@given(runs=SENTENCES)
def test_file_gives_the_numbers_that_it_shows(name, runs):
    content = RENDERERS[name](runs)
    [article] = read_articles(content.encode() if isinstance(content, str) else content, name)
    assert get_story(article.text) == [render_shown_text(runs)]


@pytest.mark.parametrize(("parser", "render"), [(pdf_parser, render_pdf), (xlsx_parser, render_xlsx)])
@settings(max_examples=60, deadline=None)
@given(runs=SENTENCES)
def test_sandboxed_format_gives_the_numbers_that_it_shows(parser, render, runs):
    [document] = parser.parse_documents(render(runs))
    assert get_story(document.text) == [render_shown_text(runs)]


@given(runs=SENTENCES)
def test_markup_in_a_text_field_gives_the_numbers_that_it_shows(runs):
    assert get_story(render_html(runs)) == [render_shown_text(runs)]
