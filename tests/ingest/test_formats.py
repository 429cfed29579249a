"""E-mail, subtitles, wire copy, .odt, .rtf, records and feeds, as people save them."""

import json
from html import escape

import pytest

from app.ingest.files import read_articles, read_file
from app.ingest.record_files import read_article_records
from app.ingest.records import parse_record
from app.limits import MAX_ARTICLES
from app.text.segmentation.pipeline import split_article
from tests.ingest.documents import (
    build_docx,
    build_email,
    build_odt,
    build_pdf,
    build_xlsx,
    draw_lines,
    raises_code,
)

FIRST, SECOND = "Most přes Úhlavu se otevře až v březnu.", "Stavbu zdržela podzimní povodeň, řekla starostka."
BODY = f"{FIRST}\n\n{SECOND}"
BODY_HTML = f"<p>{FIRST}</p><p>{SECOND}</p>"
TIME = "2027-01-05T09:30:00+01:00"


def get_fields(article):
    return article.text, article.title, article.source, article.published


def get_warning_codes(article):
    return [warning.code for warning in article.warnings]


@pytest.mark.parametrize(
    "content",
    [
        build_email(
            f"{BODY}\n\nS pozdravem\nVěra Šťastná\n\nDne 4. 1. 2027 v 8:00 Redakce napsal(a):\n> Kdy?"
        ),
        build_email(f"{BODY}\n\n-- \nTisková mluvčí města.", charset="windows-1250", cte="quoted-printable"),
        build_email(BODY.replace("se otevře", "se \notevře"), params={"format": "flowed"}),
        build_email(
            f'{BODY_HTML}<div class="gmail_signature">Věra</div><div>On Monday at 8:00, Desk wrote:</div>'
            '<blockquote class="gmail_quote"><p>Kdy se otevře?</p></blockquote>',
            "html",
        ),
        build_email(
            f"{BODY_HTML}<hr><div><b>From:</b> Desk<br><b>Subject:</b> Most</div><p>Kdy?</p>",
            "html",
        ).replace(b"\n", b"\r\n"),
        build_email(BODY, cte="base64").decode().replace("\n", "\r").encode("utf-16"),
    ],
    ids=range(6),
)
def test_email_gives_its_message_without_signature_or_quoted_reply(content):
    assert get_fields(read_file(content, "")) == (BODY, "Most", "Věra Šťastná", TIME)


def test_email_attachments_are_articles():
    attachments = [
        ("report.pdf", build_pdf([draw_lines([(60, 700, 11, "The bridge opens in March.")])])),
        ("old.doc", b"\xd0\xcf\x11\xe0"),
        ("note.txt", SECOND.encode("cp1250")),
    ]
    content = build_email(FIRST, attachments=attachments)
    articles = read_articles(content, "a.eml")
    assert [article.text for article in articles] == [FIRST, "The bridge opens in March.", SECOND]
    assert {article.published for article in articles} == {TIME}
    assert [warning.params for warning in articles[0].warnings] == [{"name": "old.doc"}]


def test_mhtml_is_read_as_a_page():
    content = (
        "From: <Saved by Blink>\nMIME-Version: 1.0\n"
        'Content-Type: multipart/related; boundary="b"\n\n--b\n'
        "Content-Type: text/html\nContent-Location: https://list.example/most\n\n"
        f"<html><body><article><h1>Most má zpoždění</h1>{BODY_HTML}</article></body></html>\n--b--"
    )
    article = read_file(content.encode(), "most.mhtml")
    assert (article.text, article.title, article.url) == (
        BODY,
        "Most má zpoždění",
        "https://list.example/most",
    )


SUBRIP = """1
00:00:01,000 --> 00:00:03,000
STAROSTKA: <i>Most přes Úhlavu</i>

2
00:03:17,500 --> 00:03:19,000
se otevře až v březnu. Stavbu zdržela
podzimní povodeň, řekla starostka.

3
00:03:20,000 --> 00:03:22,000
[hudba]
- Kdo to zaplatí?
"""
WEBVTT = "WEBVTT\n\nNOTE Zdrojem je tajemník.\n\n" + SUBRIP.replace(",000", ".000").replace(
    ",500", ".500"
).replace("STAROSTKA: ", "<v STAROSTKA>")


@pytest.mark.parametrize("text", [SUBRIP, WEBVTT])
@pytest.mark.parametrize(
    ("encoding", "line_ending"), [("utf-8-sig", "\n"), ("cp1250", "\r\n"), ("utf-16", "\r")]
)
def test_subtitles_give_sentences_with_speaker_and_time(text, encoding, line_ending):
    article = read_file(text.replace("\n", line_ending).encode(encoding), "")
    assert [
        (s.time, s.speaker, s.clean) for s in split_article(article.text).sentences if not s.is_boilerplate
    ] == [
        ("00:00:01", "STAROSTKA", FIRST),
        ("00:03:17", "STAROSTKA", SECOND),
        ("00:03:20", None, "– Kdo to zaplatí?"),
    ]


WIRE_ITEMS = {
    "g2.xml": f"""<?xml version="1.0" encoding="windows-1250"?>
        <newsMessage xmlns="http://iptc.org/std/nar/2006-10-01/"><itemSet><newsItem><itemMeta>
        <provider qcode="nprov:LW"><name>Lhota Wire</name></provider><versionCreated>{TIME}</versionCreated>
        <embargoed>2027-01-06T06:00:00Z</embargoed><edNote>Zprávu rozšíříme.</edNote></itemMeta>
        <contentMeta><headline>Most</headline></contentMeta><contentSet><inlineXML>
        <html xmlns="http://www.w3.org/1999/xhtml"><head><title>x</title></head><body>{BODY_HTML}</body></html>
        </inlineXML></contentSet></newsItem></itemSet></newsMessage>""",
    "nitf.xml": f"""<!DOCTYPE nitf SYSTEM "nitf.dtd"><nitf><head><docdata>
        <date.issue norm="20270105T093000+0100"/>
        <date.release norm="20270106T060000Z"/><ed-msg info="Zprávu rozšíříme."/></docdata></head><body>
        <body.head><hedline><hl1>Most&nbsp;</hl1></hedline>
        <distributor>Lhota Wire</distributor><abstract><p>{FIRST}</p></abstract></body.head>
        <body.content><block><p>{SECOND}</p>
        <note><body.content><p>Neověřeno.</p></body.content></note></block></body.content></body></nitf>""",
    "ninjs1.json": json.dumps(
        {"uri": "urn:1", "headline": "Most", "body_html": BODY_HTML, "copyrightholder": "Lhota Wire"}
        | {"versioncreated": TIME, "embargoed": "2027-01-06T06:00:00Z", "ednote": "Zprávu rozšíříme."}
    ),
    "ninjs3.json": json.dumps(
        {"headlines": [{"role": "sub", "value": "x"}, {"role": "main", "value": "Most"}]}
        | {"bodies": [{"contentType": "text/html", "value": BODY_HTML}], "copyrightHolder": "Lhota Wire"}
        | {"versionCreated": TIME, "embargoedUntil": "2027-01-06T06:00:00Z"}
    ),
}


@pytest.mark.parametrize("name", WIRE_ITEMS)
def test_wire_copy_gives_its_story_and_embargo(name):
    article = read_file(WIRE_ITEMS[name].encode("cp1250"), name)
    assert get_fields(article) == (BODY, "Most", "Lhota Wire", TIME)
    assert [warning.params for warning in article.warnings] == [{"notice": "2027-01-06T06:00:00+00:00"}]


def test_withdrawn_item_and_typed_embargo_give_warnings():
    withdrawn = json.dumps({"body_text": BODY, "pubstatus": "canceled"})
    assert get_warning_codes(read_file(withdrawn.encode(), "")) == ["wire_withdrawn"]
    assert get_warning_codes(read_file(f"EMBARGO do 6. 1. 6:00\n{BODY}".encode(), "")) == ["embargo"]


def test_odt_gives_title_lists_and_tables_without_deletions_or_notes():
    content = build_odt(
        "<text:tracked-changes><text:deletion><text:p>Smazáno.</text:p></text:deletion></text:tracked-changes>"
        f'<text:h text:outline-level="1">Most</text:h><text:p>{FIRST}<text:note><text:p>1</text:p>'
        "</text:note></text:p><text:list><text:list-item><text:p>Oprava<text:s/>pilíře</text:p>"
        "</text:list-item></text:list>"
        "<table:table><table:table-row><table:table-cell><text:p>12</text:p></table:table-cell>"
        "<table:table-cell><text:p>14</text:p></table:table-cell></table:table-row></table:table>"
    )
    assert get_fields(read_file(content, ""))[:2] == (f"{FIRST}\n\n• Oprava pilíře\n\n12 | 14", "Most")


def test_rtf_gives_code_pages_unicode_and_tables_without_hidden_text():
    content = (
        rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset238 Arial CE;}}"
        rb"{\info{\title x}}{\*\generator y}{\header Draft\par}"
        rb"{\f1 P\'f8es} \u218?hlavu{\v  secret}{\footnote 1} to stoj\'ed 5\~\u8364\'80.\par"
        rb"\trowd\intbl 12\cell 14\cell\row}"
    )
    assert read_file(content, "").text == "Přes Úhlavu to stojí 5\xa0€.\n\n12 | 14"


def test_docx_style_inheritance_and_equations():
    equation = (
        '<m:oMath xmlns:m="m"><m:sSup><m:e><m:r><m:t>10</m:t></m:r></m:e>'
        "<m:sup><m:r><m:t>6</m:t></m:r></m:sup></m:sSup></m:oMath>"
    )
    hidden = '<w:r><w:rPr><w:rStyle w:val="B"/></w:rPr><w:t>secret</w:t></w:r>'
    styles = (
        '<w:style w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )
    assert (
        read_file(build_docx(f"<w:p><w:t>x=</w:t>{equation}{hidden}</w:p>", styles=styles), "").text
        == "x=10⁶"
    )


RECORDS = [
    {"id": "a", "title": "Most", "text": FIRST, "published": "2027-01-05"},
    {"id": "b", "title": "Voda", "text": SECOND, "published": "2027-01-06"},
]
RECORD_FILES = {
    "list.json": json.dumps(RECORDS, indent=1).encode(),
    "line.json": json.dumps(RECORDS).encode("utf-16"),
    "wrapped.json": json.dumps({"status": "ok", "data": RECORDS}, indent=1).encode(),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "commas.csv": f'id,title,text,date\na,Most,{FIRST},2027-01-05\nb,Voda,"{SECOND}",2027-01-06'.encode(),
    "excel.csv": (
        f"Přehled zpráv;;;\r\n;;;\r\nID;Titulek;Text článku;Datum\r\na;Most;{FIRST};5. 1. 2027\r\n;;;\r\n"
        f"b;Voda;{SECOND};6.1.2027 \r\nCelkem 2;;;\r\n"
    ).encode("cp1250"),
    "tabs.tsv": f"id\tHeadline\tBody\tDate\na\tMost\t{FIRST}\t5 Jan 2027\nb\tVoda\t{SECOND}\t6.1.2027".encode(
        "utf-16"
    ),
    "sheet.xlsx": build_xlsx(
        [
            [f"<t>{cell}</t>" for cell in row]
            for row in (["Zprávy"], RECORDS[0], *(r.values() for r in RECORDS))
        ]
    ),
}


@pytest.mark.parametrize("name", RECORD_FILES)
def test_record_file_gives_the_same_articles_whole_and_streamed(name, tmp_path):
    expected = [(r["text"], r["title"], None, r["published"]) for r in RECORDS]
    assert list(map(get_fields, read_articles(RECORD_FILES[name], name))) == expected
    (tmp_path / name).write_bytes(RECORD_FILES[name])
    records = [line.parse() for line in read_article_records(str(tmp_path / name))]
    assert [(record["id"], get_fields(parse_record(record))) for record in records] == [
        *zip("ab", expected, strict=True)
    ]


def test_record_takes_a_unix_time_and_refuses_an_ambiguous_date():
    assert parse_record({"text": FIRST, "published": 1799141400}).published == "2027-01-05T09:30:00+00:00"
    with raises_code("ambiguous_date"):
        parse_record({"text": FIRST, "date": "01/02/2027"})


def test_too_many_rows_are_refused_and_several_articles_are_not_one():
    with raises_code("too_many_articles"):
        read_articles(b"text\n" + b"It sank.\n" * (MAX_ARTICLES + 1), "a.csv")
    with raises_code("file_has_many_articles"):
        read_file(RECORD_FILES["list.json"], "")


FEEDS = {
    "rss.xml": f"""<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel>
        <title>Agregátor</title><item><title>Most&nbsp;</title><description>{escape(BODY_HTML)}</description>
        <media:content url="a.jpg"><media:title>Foto</media:title>
        <media:description>{"Na snímku je most. " * 9}
        </media:description></media:content><source url="https://list.example/">Úhlavský list</source>
        <pubDate>Tue, 05 Jan 2027 02:15:00 PM CET</pubDate></item></channel></rss>""",
    "feed.json": json.dumps(
        {
            "version": "https://jsonfeed.org/version/1.1",
            "title": "Úhlavský list",
            "items": [
                {"id": "1", "title": "Most", "content_html": BODY_HTML, "date_published": "2027-01-05T13:15Z"}
            ],
        }
    ),
}


@pytest.mark.parametrize("name", FEEDS)
def test_feed_gives_its_entry(name):
    [article] = read_articles(FEEDS[name].encode(), name)
    assert get_fields(article) == (BODY, "Most", "Úhlavský list", "2027-01-05T13:15:00+00:00")
    with raises_code("file_is_feed"):
        read_file(FEEDS[name].encode(), name)


def test_table_cells_in_a_text_field_stay_apart():
    record = {"text": "<table><tr><td>Dead</td><td>12</td><td>14</td></tr></table>"}
    assert read_file(json.dumps(record).encode(), "").text == "Dead | 12 | 14"


@pytest.mark.parametrize(
    ("dateline", "expected"),
    [
        ('<time datetime="2027-01-05T09:30+01:00">dnes</time>', TIME),
        ("<span>5. ledna 2027</span>", "2027-01-05"),
        ("<span>Věra Šťastná, 5.&nbsp;1.&nbsp;2027</span>", "2027-01-05"),
        ("<span>01/02/2027</span>", None),
    ],
)
def test_page_date_is_read_beside_the_headline(dateline, expected):
    page = f"<html><body><article><h1>Most</h1><div>{dateline}</div>{BODY_HTML}</article></body></html>"
    assert read_file(page.encode(), "").published == expected
