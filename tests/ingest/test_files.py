import gzip
import io
import sys
import zlib

import docx
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.ingest.files import read_file
from app.ingest.parsers import docx as docx_parser
from app.ingest.parsers.pdf_layout import PdfLine, reflow_pages
from app.limits import MAX_CHARACTERS, MAX_DECOMPRESSED_BYTES, MAX_PDF_PAGES, MEGABYTE
from models.common.errors import InputError, TooLargeError
from tests.ingest.documents import PICTURE, build_archive, build_docx, build_odt, build_pdf, draw_lines

CZECH = "Starostka řekla: „Most zůstane zavřený.“\n\nŘidiči jedou až přes Švihov – šest kilometrů.\n"
BODY = [
    "Nový most přes Úhlavu se otevře v březnu, o čtyři měsíce později, než město původně slíbilo řidičům.",
    "Stavbu zdržela podzimní povodeň, která strhla lešení a poškodila základy jednoho ze dvou pilířů.",
    "Radnice bude po stavební firmě žádat slevu, protože objížďka stojí město každý týden desítky tisíc.",
]
PAGE = f"""<!DOCTYPE html><html><head><meta charset="windows-1250">
<title>Most se otevře až v březnu | Úhlavský list</title>
<meta property="og:site_name" content="Úhlavský list">
<meta property="article:published_time" content="2027-01-05T09:30:00+01:00">
<link rel="canonical" href="https://list.example/most"></head>
<body><nav><a href="/">Domů</a><a href="/sport">Sport</a></nav>
<article><h1>Most se otevře až v březnu</h1><p>{"</p><p>".join(BODY)}</p></article>
<script>track("čtenář")</script><footer>Kontakty</footer></body></html>"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps a reader's memory")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1250"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ending_do_not_change_text(encoding, ending):
    assert read_file(CZECH.replace("\n", ending).encode(encoding), "zpráva.txt").text == CZECH


def test_markdown_markup_is_removed():
    markdown = (
        "---\nsource: Ellery Post\ndate: 2027-01-05\n---\n# Road *closed*\n\n"
        "The **coast** road is [closed](https://x.example) &amp; `guarded`.[^1] ![A map](map.png)\n\n"
        "## Detours\n\n- By boat\n- Walk over the hill.\n\n> We are cut off.\n\n```\ncode()\n```\n\n"
        "| Village | Homes |\n|---|---|\n| Ash | 40 |\n\n<!-- a note -->\n"
    )
    article = read_file(markdown.encode(), "notes.MD")
    assert (article.title, article.source, article.published) == ("Road closed", "Ellery Post", "2027-01-05")
    assert article.text.split("\n\n") == [
        "The coast road is closed & guarded.",
        "Detours",
        "• By boat",
        "Walk over the hill.",
        "We are cut off.",
        "Village | Homes",
        "Ash | 40",
    ]


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1250", "most.html"), ("utf-8", ""), ("utf-16", "most.htm")]
)
def test_saved_page_gives_text_and_metadata(encoding, name):
    assert read_file(PAGE.encode(encoding), name).model_dump() == {
        "text": "\n\n".join(BODY),
        "title": "Most se otevře až v březnu",
        "source": "Úhlavský list",
        "published": "2027-01-05T09:30:00+01:00",
        "url": "https://list.example/most",
        "unread_pages": (),
        "page_starts": (),
        "warnings": (),
    }


def test_embedded_posts_and_link_paragraphs_are_removed():
    extras = (
        '<blockquote class="twitter-tweet"><p>We want our bridge back.<br><br>Join us.</p></blockquote>'
        '<p><a href="/other">Why are so many bridges falling down?</a></p>'
    )
    page = PAGE.replace("</article>", f"{extras}</article>")
    assert page != PAGE
    assert read_file(page.encode(), "most.html").text == "\n\n".join(BODY)


def test_a_page_with_very_many_tags_is_read_too():
    page = PAGE.replace("<nav>", "<nav>" + "<i></i>" * 7_000)
    assert read_file(page.encode(), "most.html").text == "\n\n".join(BODY)


def test_a_word_document_gives_its_title_lists_and_tables():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.add_heading("Most", 0)
    document.add_paragraph(BODY[0])
    document.add_paragraph("Oprava pilíře", style="List Bullet")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Cena", "40 milionů"], strict=True):
        cell.text = text
    document.save(output := io.BytesIO())
    article = read_file(output.getvalue(), "most.docx")
    assert (article.title, article.text) == ("Most", f"{BODY[0]}\n\n• Oprava pilíře\n\nCena | 40 milionů")


def test_tracked_changes_are_read_as_accepted():
    def build_run(text, properties=""):
        return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    body = (
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{build_run('It cost ')}"
        f"<w:del><w:r><w:delText>nine</w:delText></w:r></w:del><w:ins>{build_run('ten')}</w:ins></w:p>"
        f"<w:p><w:moveFrom>{build_run(' moved')}</w:moveFrom>"
        f"{build_run(' secret', '<w:vanish/>')}{build_run(' million.')}</w:p>"
    )
    assert read_file(build_docx(body), "a.docx").text == "It cost ten million."


def test_docx_external_entities_are_not_resolved(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("embargoed")
    prologue = f'<!DOCTYPE d [<!ENTITY leak SYSTEM "{secret.as_uri()}">]>'
    assert (
        read_file(build_docx("<w:p><w:r><w:t>Plain.&leak;</w:t></w:r></w:p>", prologue), "a.docx").text
        == "Plain."
    )


def draw_report_page(number, lines, extra=()):
    margins = [(60, 810, 9, "Harbour Board annual report"), (280, 30, 9, f"Page {number}")]
    body = [(60, 740 - 14 * row, 11, text) for row, text in enumerate(lines) if text]
    return draw_lines([margins[0], *body, *extra, margins[1]])


def test_a_pdf_reads_as_paragraphs_across_pages():
    first = [
        "The board paid twice for the same dredging work, an investi-",
        "gation has found. The mistake was first noticed by auditor",
        "Ilse Varn in May.",
        "",
        "Next steps",
        "The contractor has promised to return the whole sum to the",
    ]
    second = ["Harbour Board before the end of June, with interest on top.", "", "Nobody has resigned."]
    title = draw_lines([(60, 770, 20, "Paid twice")])
    pages = [
        title + draw_report_page(1, first, [(60, 90, 8, "1 See the appendix.")]),
        draw_report_page(2, second),
    ]
    article = read_file(build_pdf(pages), "report.pdf")
    assert article.title == "Paid twice"
    assert article.text.split("\n\n") == [
        "The board paid twice for the same dredging work, an investigation has found. "
        "The mistake was first noticed by auditor Ilse Varn in May.",
        "Next steps",
        "The contractor has promised to return the whole sum to the "
        "Harbour Board before the end of June, with interest on top.",
        "1 See the appendix.",
        "Nobody has resigned.",
    ]
    first_words = [(article.text[start:].split()[0], page) for start, page in article.page_starts]
    assert first_words == [("The", 1), ("Harbour", 2), ("1", 1), ("Nobody", 2)]


def test_narrow_columns_are_read_one_after_the_other():
    columns = [
        ["The harbour board paid twice", "for the work, an audit by", "Kowalczyk-Lindqvist has found"],
        [
            "- and the bill has since risen",
            "again, this time by a factor of",
            "2.5. The chair would not say why.",
        ],
    ]
    lines = [
        (60 + 180 * column, 700 - 14 * row, 11, text)
        for column, texts in enumerate(columns)
        for row, text in enumerate(texts)
    ]
    expected = " ".join(columns[0] + columns[1])
    assert read_file(build_pdf([draw_lines(lines)]), "columns.pdf").text == expected


def draw_rows(rows):
    """Return a page that draws each of `rows` from left to right."""
    return draw_lines(
        (60 + 200 * column, 700 - 14 * row, 11, text)
        for row, cells in enumerate(rows)
        for column, text in enumerate(cells)
        if text
    )


def test_columns_that_are_stored_row_by_row_are_not_mixed():
    rows = [
        ("The harbour board paid twice", "before the end of June. The"),
        ("for the same dredging work,", "chair would not say who had"),
        ("an audit has found. The firm", "signed the second invoice, or"),
        ("has promised to return all the", "why nobody had noticed it."),
        ("money, with interest on top,", ""),
    ]
    expected = " ".join(row[column] for column in (0, 1) for row in rows)
    assert read_file(build_pdf([draw_rows(rows)]), "columns.pdf").text == expected.strip()


def test_a_table_keeps_its_rows():
    rows = [(f"The berth at {name} Quay", f"Dredged in 202{year}") for year, name in enumerate("ABCDE")]
    assert (
        read_file(build_pdf([draw_rows(rows)]), "table.pdf").text.split()
        == " ".join(map(" ".join, rows)).split()
    )


def test_long_pdf_loses_only_running_lines():
    lines = [
        [f"Berth {page} took ship number {row} on time and unloaded it." for row in range(40)]
        for page in range(300)
    ]
    article = read_file(
        build_pdf([draw_report_page(number, page) for number, page in enumerate(lines, 1)]), "report.pdf"
    )
    assert article.text.split() == " ".join(line for page in lines for line in page).split()


def test_scanned_pages_among_others_are_named():
    texts = ["The board paid twice for the same work.", "", "The contractor will return the money."]
    article = read_file(
        build_pdf([draw_report_page(n, [text]) + PICTURE for n, text in enumerate(texts, 1)]), "a.pdf"
    )
    assert (article.text.split(), article.unread_pages) == (" ".join(texts).split(), (2,))


def build_encrypted_pdf():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(build_pdf([draw_report_page(1, ["Secret."])])))
    writer.encrypt("password")
    writer.write(output := io.BytesIO())
    return output.getvalue()


REFUSED_FILES = {
    "empty.txt": (b"", "file_empty"),
    "blank.md": (b" \r\n", "file_empty"),
    "marks.txt": (b"... --- !!!", "file_empty"),
    "empty.docx": (build_docx("<w:p/>"), "file_empty"),
    "empty.html": (b"<html><body></body></html>", "page_has_no_article"),
    "script.html": (
        b"<html><body><p>Please enable JavaScript to continue.</p></body></html>",
        "page_needs_browser",
    ),
    "app.html": (
        b"<html><body><noscript>You need to enable JavaScript.</noscript></body></html>",
        "page_needs_browser",
    ),
    "mislabelled.html": (PAGE.replace("windows-1250", "utf-8").encode("cp1250"), "file_encoding_mismatch"),
    "photo.png": (b"\x89PNG\r\n\x1a\n", "file_is_image"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "file_encrypted"),
    "cut.docx": (build_docx("<w:p/>")[:60], "file_damaged"),
    "cut.pdf": (b"%PDF-1.7\n1 0 obj", "file_damaged"),
    "cut.rtf": (rb"{\rtf1\ansi Hello", "file_damaged"),
    "cut.xml": (b"<newsItem><contentSet>", "file_damaged"),
    "table.xlsx": (build_archive({"xl/workbook.xml": "<a/>"}), "file_damaged"),
    "prices.csv": (b"year,price\n2027,12", "table_has_no_text_column"),
    "unquoted.csv": (b"id,text\n1,It sank, police said.", "table_malformed"),
    "scan.pdf": (build_pdf([PICTURE]), "pdf_scanned"),
    "mostly-scan.pdf": (
        build_pdf([draw_report_page(1, ["See the enclosed report."]), PICTURE, PICTURE]),
        "pdf_scanned",
    ),
    "stamped-scan.pdf": (
        build_pdf([PICTURE + b" " + draw_lines([(60, 20, 8, "Scanned with Officejet 8022 on 5 Jan")])]),
        "pdf_scanned",
    ),
    "locked.pdf": (build_encrypted_pdf(), "file_encrypted"),
}


@pytest.mark.parametrize("name", REFUSED_FILES)
def test_unreadable_file_raises_its_code(name):
    content, code = REFUSED_FILES[name]
    with pytest.raises(InputError) as error:
        read_file(content, name)
    assert (error.value.code, error.value.params["file_name"]) == (code, name)


@pytest.mark.parametrize(
    ("content", "format_name"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Office 97"),
        (build_archive({"ppt/presentation.xml": "<a/>"}), "PowerPoint"),
        (build_archive({"mimetype": "application/epub+zip"}), "epub"),
        (b"SQLite format 3\0" + bytes(100), "sqlite"),
        (gzip.compress(b"The dam broke."), "gzip"),
        (b'<?xml version="1.0"?><invoice><sum>12</sum></invoice>', "XML <invoice>"),
        (b"BEGIN:VCALENDAR\nVERSION:2.0", "iCalendar"),
        (bytes(range(256)) * 8, "octet-stream"),
    ],
    ids=range(8),
)
def test_other_formats_are_refused_by_name(content, format_name):
    with pytest.raises(InputError) as error:
        read_file(content, "")
    assert format_name in error.value.params["format"]


def test_declared_encoding_survives_an_invalid_byte():
    content = PAGE.replace("windows-1250", "utf-8").encode().replace(b"Kontakty", b"Kontakty\xff")
    assert read_file(content, "most.html").text == "\n\n".join(BODY)


def build_pdf_bomb():
    compressor = zlib.compressobj()
    start, more = (
        compressor.compress(b" " * MEGABYTE) + compressor.flush(zlib.Z_FULL_FLUSH) for _ in range(2)
    )
    return build_pdf([start + more * 2_000], is_compressed=True)


@pytest.mark.parametrize(
    "build",
    [
        lambda: b"word " * (MAX_CHARACTERS // 4),
        lambda: build_archive({"word/document.xml": bytes(MAX_DECOMPRESSED_BYTES + 1)}),
        lambda: build_odt(f"<text:p>{'word ' * (MAX_CHARACTERS // 4)}</text:p>"),
        lambda: b"{\\rtf1 " + b"word " * (MAX_CHARACTERS // 4) + b"}",
        lambda: b"MIME-Version: 1.0\nTo: a\n\n" + b"word " * (MAX_CHARACTERS // 4),
        lambda: build_pdf([b""] * (MAX_PDF_PAGES + 1)),
        pytest.param(lambda: build_docx("<w:p/>" * 10_000_000), marks=linux_only),
        pytest.param(build_pdf_bomb, marks=linux_only),
    ],
)
def test_file_over_a_limit_is_refused(build):
    with pytest.raises(TooLargeError):
        read_file(build(), "huge")


def test_deeply_nested_markup_is_read_or_refused():
    assert BODY[0] in read_file(f"<html>{'<font>' * 400}<p>{BODY[0]}</p>".encode(), "old.html").text
    with pytest.raises(TooLargeError):
        read_file(b"*a " * 3_000 + b"b" + b" c*" * 3_000, "deep.md")


MARKUP = [*"<>#*`|[]-\n\x00ž ", "<p>", "<h1>", "</h1>", "<html>", "<title>", "---\n", "Word. ", "<div>", "> "]


@settings(max_examples=150)
@given(
    content=st.binary() | st.lists(st.sampled_from(MARKUP)).map(lambda parts: "".join(parts).encode()),
    name=st.sampled_from(["a.txt", "a.md", "a.html"]),
)
def test_any_bytes_give_text_or_a_clear_error(content, name):
    try:
        assert read_file(content, name).text.strip()
    except InputError as error:
        assert str(error).startswith(name)


COORDINATES = st.floats(0, 800)
WORDS = st.lists(st.sampled_from(["harbour", "The", "ends.", "-", "•", "2.", "7", "wall:"]), min_size=1)
LINES = st.builds(PdfLine, WORDS.map(" ".join), COORDINATES, COORDINATES, COORDINATES, st.floats(1, 40))


@given(st.lists(st.lists(LINES, max_size=8), min_size=1, max_size=4).filter(any))
def test_any_layout_of_lines_is_reflowed_without_new_words(pages):
    document = reflow_pages(pages)
    given_words = {word for page in pages for line in page for word in line.text.split()}
    assert set(f"{document.title or ''} {document.text}".split()) <= given_words


TAGS = st.sampled_from(
    ["p", "r", "tbl", "tr", "tc", "pPr", "rPr", "vanish", "del", "sdt", "txbxContent", "br"]
)
WORD_MARKUP = st.recursive(
    st.just("<w:t>Word </w:t>"),
    lambda inner: st.builds(lambda tag, parts: f"<w:{tag}>{''.join(parts)}</w:{tag}>", TAGS, st.lists(inner)),
)


@given(WORD_MARKUP)
def test_any_nesting_of_docx_elements_is_read(markup):
    text = docx_parser.parse_documents(build_docx(f"<w:p>{markup}</w:p>{markup}"))[0].text
    assert set(text.split()) <= {"Word", "|"}
