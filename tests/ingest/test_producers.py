"""Files with the markup that particular programs and sites write."""

import json
import subprocess
import textwrap
import zipfile
from io import BytesIO

import pytest

from app.ingest.files import read_articles, read_file
from app.ingest.record_files import read_article_records
from app.text.segmentation.pipeline import split_article
from tests.ingest.documents import (
    build_archive,
    build_docx,
    build_email,
    build_odt,
    build_pdf,
    build_xlsx,
    draw_lines,
    raises_code,
)
from tests.support.server import PEREX

HEADLINE = "Tane bridge collapses, injuring eleven"
STORY = [
    "A bridge over the Tane collapsed on Monday morning and injured eleven people, the council said.",
    "Engineers had warned about corroded cables in a report that was sent to the council last spring.",
    "The road will stay closed for at least six months while a temporary crossing is being built.",
    "Local shops expect to lose a third of their customers, according to the chamber of commerce.",
    "Police have opened an inquiry and are asking drivers for their dashboard camera recordings.",
]


def format_paragraphs(sentences):
    return "".join(f"<p>{sentence}</p>" for sentence in sentences)


BODY = f"<h1>{HEADLINE}</h1>{format_paragraphs(STORY)}"


def read_page(main, head="", title=HEADLINE):
    page = f'<html lang="en"><head><title>{title}</title>{head}</head><body><main>{main}</main></body></html>'
    return read_file(page.encode(), "page.html")


def list_story_sentences(text):
    return [s.clean for s in split_article(text, "en").sentences if not (s.is_boilerplate or s.is_heading)]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('10<span class="sup">4</span>', "10⁴"),
        ('12<span style="position:relative;top:-0.5em;font-size:70%">2</span>', "12²"),
        ('10<span style="vertical-align:top;font-size:smaller">5</span>', "10⁵"),
        ('<span style="vertical-align:top">105</span>', "105"),
        ('27<a href="#note3">3</a>', "27³"),
        ('<a href="#table">3</a>', "3"),
        ('<font face="Symbol">-</font>18 <span style="font-family:Symbol">m</span>g', "−18 µg"),
        ('<span class="line-through">12</span>14', "14"),
        ('<span class="topic-strike">12</span>', "12"),
        ('<span class="old">7</span>9', "9"),
        ('<span class="price">7</span>', "7"),
        ('<span class="wide">7</span>', "7"),
        ('7<span class="gloss">a prime</span>', "7"),
        ('<span class="tooltip">7<span class="tooltiptext">a prime</span></span>', "7"),
        ('<span><a href="/7">7</a><span class="rollover-people-block">More</span></span>', "7"),
        ('<a href="/7">7<span class="sr-only">(new window)</span></a><span role="tooltip">8</span>', "7"),
    ],
)
def test_page_gives_visible_inline_text(markup, expected):
    head = """<style>/* { */ h2, main p .old {color: red; text-decoration: line-through}
        .shop .price {text-decoration: line-through}
        @media print {.wide {display: none}} .gloss {display: none}
    </style>"""
    article = read_page(f"<article>{BODY}<p>The gauge showed {markup} at noon.</p></article>", head)
    assert article.text.endswith(f"The gauge showed {expected} at noon.")


@pytest.mark.parametrize(
    "main",
    [
        f"<h1>{HEADLINE}</h1><p>{STORY[0]}</p>"
        + "".join(f"<article><time>10:05</time><h2>Update</h2><p>{s}</p></article>" for s in STORY[1:]),
        f"<article><h1>{HEADLINE}</h1><p>{STORY[0]}</p><ul>"
        + "".join(f"<li><span>10:05</span><div>{s}</div></li>" for s in STORY[1:])
        + "</ul></article>",
        f'<section class="item">{BODY}</section><div><section class="item"><h1>United win the cup</h1>'
        "<p>United beat Rovers by two goals to one on Sunday after a late header.</p></section></div>",
    ],
    ids=["posts as articles", "posts as list items", "nested second story"],
)
def test_page_gives_own_story_in_order(main):
    assert list_story_sentences(read_page(main).text) == STORY


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ("<div><h3>Tento článek je pouze pro předplatitele</h3><p>Zrušit lze kdykoli.</p></div>", "teaser"),
        ("<p>Subscribe to continue reading.</p>", "teaser"),
        ("<div>Strana <b>1</b> / <b>3</b></div>", "partial"),
        ('<div class="pagination"><span>1</span> <a href="/b">2</a></div>', "partial"),
    ],
)
def test_incomplete_page_has_warning(markup, code):
    article = read_page(f"<article>{BODY}{markup}</article>")
    assert [warning.code for warning in article.warnings] == [f"page_is_{code}"]
    assert list_story_sentences(article.text) == STORY


def test_javascript_notice_is_refused():
    with raises_code("page_needs_browser"):
        read_page("<p>This site works best with JavaScript enabled. Please switch your browser.</p>")


def test_masthead_is_not_title():
    main = f'<h1 class="logo">The Vale Evening Post</h1><article>{BODY.replace("h1", "h2")}</article>'
    assert read_page(main, title="The Vale Evening Post").title == HEADLINE
    assert split_article("\n\n".join(["THE VALE POST", *STORY]), "en").title is None


def test_section_name_is_not_title():
    main = f"<h1>News from the Tane valley</h1><article>{BODY.replace('h1', 'h2')}</article>"
    assert read_page(main, title="Vale Post").title == HEADLINE


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (["Tane bridge council", HEADLINE], HEADLINE),
        ([HEADLINE, "Photo: Al Ray"], HEADLINE),
        (["A bad day for the valley", "By Al Ray"], "A bad day for the valley"),
    ],
)
def test_pasted_page_gives_its_headline(header, expected):
    menu = ["Home", "News", "Sport", "Weather", "Culture", "Travel", "Money", "Video"] * 2
    assert split_article("\n".join([*menu, *header, *STORY, *menu]), "en").title == expected


def test_pasted_question_is_title():
    assert split_article("\n\n".join(["News", "Who let it fall?", *STORY]), "en").title == "Who let it fall?"


def test_page_date_comes_from_american_zone_or_url():
    assert read_page(f"{BODY}<p>Posted 3/09/15 7:05 AM EDT</p>").published.startswith("2015-03-09")
    head = '<link rel="canonical" href="https://example.invalid/2015/03/09/bridge">'
    assert read_page(BODY, head).published == "2015-03-09"


def test_text_without_letters_is_refused():
    with raises_code("file_empty"):
        read_file(b"--- 12 ???", "a.txt")


def test_rtf_symbol_field_gives_its_character():
    field = rb'{\field{\*\fldinst SYMBOL 45 \\f "Symbol" \\s 12}{\fldrslt\f3\fs24}}'
    link = rb'{\field{\*\fldinst{HYPERLINK "x"}}{\fldrslt degrees}}'
    assert read_file(rb"{\rtf1 It was %b18 %b.}" % (field, link), "a.rtf").text == "It was −18 degrees."


def test_odt_hidden_paragraph_and_numbered_symbol_font():
    style = '<style:style style:name="T"><style:text-properties style:font-name="Symbol1"/></style:style>'
    body = """<text:p>It had 40 <text:span text:style-name="T">m</text:span>g.</text:p>
        <text:p>The source is Reed.<text:hidden-paragraph text:is-hidden="true"/></text:p>"""
    assert read_file(build_odt(body, style), "a.odt").text == "It had 40 µg."


def test_word_equation_keeps_its_numbers_apart():
    root = "<w:rad><w:deg/><w:e><w:t>2</w:t></w:e></w:rad><w:d><w:e><w:t>4</w:t></w:e></w:d>"
    assert read_file(build_docx(f"<w:p><w:t>It is 3</w:t>{root}</w:p>"), "a.docx").text == "It is 3 √2(4)"


def test_pdf_line_that_ends_in_hyphen_continues():
    lines = [STORY[0], "It was checked by the Anglo-", "French team in 2019-", "2020 and passed."]
    content = build_pdf([draw_lines((50, 700 - 14 * i, 11, line) for i, line in enumerate(lines))])
    expected = "It was checked by the Anglo-French team in 2019-2020 and passed."
    assert list_story_sentences(read_file(content, "a.pdf").text)[-1] == expected


@pytest.mark.parametrize(
    "signature",
    [
        "Děkuji a přeji hezký den\nVěra Malá\ntisková mluvčí",
        "Thank you,\nAnn Reed | Press Officer",
        "S pozdravem\nVěra Malá\n\nTento e-mail a jeho přílohy jsou důvěrné a jsou určeny pouze adresátovi. "
        "Pokud jste jej obdrželi omylem, smažte jej.",
    ],
)
def test_email_signature_is_removed(signature):
    assert read_file(build_email(f"{STORY[0]}\n\n{signature}"), "a.eml").text == STORY[0]


@pytest.mark.parametrize("greeting", ["Thank you.", "Best regards"])
def test_wrapped_text_below_a_greeting_is_kept(greeting):
    body = f"Hi Tom,\n\n{greeting}\n\n{textwrap.fill(' '.join(STORY[:2]), 72)}"
    assert list_story_sentences(read_file(build_email(body), "a.eml").text)[-2:] == STORY[:2]


@pytest.mark.parametrize(
    "content",
    [
        build_docx("<w:p><w:t>Cars 12</w:t><w:tab/><w:t>140</w:t></w:p>"),
        build_odt("<text:p>Cars 12<text:tab/>140</text:p>"),
        rb"{\rtf1 Cars\tab 12\tab 140}",
    ],
    ids=["docx", "odt", "rtf"],
)
def test_tab_separates_numbers(content):
    assert read_file(content, "").text == "Cars 12 | 140"


def test_text_hidden_by_table_style_is_omitted():
    table = """<w:tbl><w:tblPr><w:tblStyle w:val="H"/></w:tblPr>
        <w:tr><w:tc><w:p><w:t>The source is Reed.</w:t></w:p></w:tc></w:tr></w:tbl>"""
    style = '<w:style w:styleId="H"><w:rPr><w:vanish/></w:rPr></w:style>'
    assert (
        read_file(build_docx(f"{table}<w:p><w:t>It fell.</w:t></w:p>", styles=style), "").text == "It fell."
    )


def test_two_voices_on_one_subtitle_line():
    content = b"WEBVTT\n\n00:06.000 --> 00:08.000\n<v Tom>Why did it fall?</v> <v Eva>Nobody knows.</v>\n"
    expected = "[00:00:06] Tom: Why did it fall?\n[00:00:06] Eva: Nobody knows."
    assert read_file(content, "a.vtt").text == expected


def test_wire_summary_and_embargo_note_are_read():
    item = f"""<newsItem><itemMeta><edNote>EMBARGO until 1200 GMT</edNote></itemMeta>
        <contentMeta><description role="drol:summary">{STORY[0]}</description></contentMeta>
        <contentSet><inlineXML><p>{STORY[1]}</p></inlineXML></contentSet></newsItem>"""
    article = read_file(item.encode(), "a.xml")
    assert list_story_sentences(article.text) == STORY[:2]
    assert [warning.code for warning in article.warnings] == ["embargo"]


def test_czech_wire_slug_is_boilerplate():
    assert split_article(f"ČR-doprava-most-OPRAVA\n{STORY[0]}", "cs").sentences[0].is_boilerplate


def test_records_in_nested_envelope_and_with_serial_date():
    envelope = {"data": {"items": [{"descriptions": [{"value": STORY[0]}], "body": STORY[1]}]}}
    assert list_story_sentences(read_file(json.dumps(envelope).encode(), "a.json").text) == STORY[:2]
    assert read_file("Plný text;Datum\nMost spadl.;46391".encode(), "a.csv").published == "2027-01-04"


def test_xlsx_cell_style_applies_to_runs_without_font():
    rows = [["<t>text</t>"], ["<t>Wrong.</t>"], ["<r><t>12</t></r><r><rPr><b/></rPr><t>14 hurt.</t></r>"]]
    with zipfile.ZipFile(BytesIO(build_xlsx(rows))) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    header, separator, body = members["xl/sheet.xml"].partition("</row>")
    members["xl/sheet.xml"] = header + separator + body.replace("<c ", '<c s="1" ')
    members["xl/styles.xml"] = """<styleSheet><fonts><font/><font><strike/></font></fonts>
        <cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs></styleSheet>"""
    assert [article.text for article in read_articles(build_archive(members), "a.xlsx")] == ["14 hurt."]


def test_streamed_records_keep_standfirst_and_warnings(tmp_path):
    (table := tmp_path / "a.csv").write_text(f"Perex;Text\n{STORY[0]};{STORY[1]}", "utf-8")
    [line] = read_article_records(str(table))
    assert list_story_sentences(line.parse()["text"]) == STORY[:2]
    (page := tmp_path / "a.html").write_text(f"<html>{BODY}<p>Subscribe to read on.</p></html>", "utf-8")
    [line] = read_article_records(str(page))
    assert [warning["code"] for warning in line.parse()["warnings"]] == ["page_is_teaser"]


def test_batch_reports_embargo_and_refuses_ambiguous_date(tmp_path):
    records = [
        {"text": STORY[0], "embargoed": "2027-01-08T12:00:00Z"},
        {"text": STORY[0], "date": "01/02/2027"},
        {"text": STORY[0]},
    ]
    (input_path := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    command = [PEREX, "batch", input_path, output_path := tmp_path / "out.jsonl", "--model", "lead"]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    embargoed, ambiguous, plain = map(json.loads, output_path.read_text("utf-8").splitlines())
    assert [warning["code"] for warning in embargoed["read_warnings"]] == ["embargo"]
    assert ambiguous["code"] == "ambiguous_date"
    assert "read_warnings" not in plain
    assert "read_warnings" in process.stderr
