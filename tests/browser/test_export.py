"""Copying and downloading."""

import html
import re

import docx
from playwright.sync_api import expect

from tests.browser.samples import COVERAGE, FERRY, FERRY_TEXT

MARKUP = [
    "The sign read <img src=x onerror=alert(1)> and <b>keep out</b> in large letters.",
    "A note said [click here](javascript:alert(2)) and **run** </p><script>alert(3)</script> at once.",
]
TITLE = "<i>Signs</i> & <script>alert(4)</script>"
SOURCE = '"><svg onload=alert(5)>'


def read_docx_text(path):
    with path.open("rb") as file:
        return "\n".join(paragraph.text for paragraph in docx.Document(file).paragraphs)


def test_all_formats_contain_the_edited_summary(summary_page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.edit_article(
        0, title="Ferry hits wall", source="Coast Wire", date="2027-01-04", time="09:30"
    )
    summary_page.set_length("sentences", 1)
    summary_page.edit_sentence(FERRY[4], "Pin")
    summary_page.expect_summary([FERRY[4]])
    formats = {"Text": "txt", "Markdown": "md", "HTML": "html", "Word (.docx)": "docx"}

    for with_sources in (False, True):
        for label, extension in formats.items():
            name, path = summary_page.download_summary(label)
            text = read_docx_text(path) if extension == "docx" else path.read_text(encoding="utf-8")
            assert name == f"perex-ferry-hits-wall.{extension}"
            assert FERRY[4] in text
            assert FERRY[0] not in text
            assert ("Coast Wire" in text) == with_sources
        summary_page.check_export_option("With sources")
    assert re.search(r"Coast Wire.*09:30", summary_page.copy_summary())
    assert FERRY[4] in summary_page.copy_summary("Markdown")


def test_export_includes_the_comparison(summary_page):
    summary_page.add_event(COVERAGE)
    expect(summary_page.lines.first).to_contain_text("2 sources")
    summary_page.check_export_option("With sources")
    summary_page.check_export_option("With the comparison of articles")
    assert re.search(r"Where they disagree.*15.*Ellis Herald", summary_page.copy_summary(), re.DOTALL)


def test_paragraph_format_has_the_displayed_length(summary_page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("characters", 130)
    summary_page.expect_summary(FERRY[:2])
    copied = summary_page.copy_summary("One paragraph")
    assert copied == " ".join(FERRY[:2])
    expect(summary_page.size_label).to_contain_text(f"{len(copied)} of 130 characters")


def test_copy_works_without_the_clipboard_api(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 2)
    summary_page.expect_summary(FERRY[:2])
    page.evaluate("window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard")
    summary_page.get_button("Copy").click()
    expect(page.locator(".toasts")).to_contain_text("Copied")
    assert page.evaluate("clipboard.readText()") == "\n".join(FERRY[:2])


def test_markup_is_escaped_in_the_page_and_all_exports(summary_page, page, context):
    # Tags in a text are markup and leave the summary, but entities become the characters of a tag.
    text = html.escape("\n\n".join(MARKUP), quote=False) + "\n\nIt read <img src=x onerror=alert(6)> too."
    summary_page.add_event([{"text": text, "title": TITLE, "source": SOURCE}] * 2)
    summary_page.set_length("sentences", 2)
    summary_page.edit_sentence("The sign read", "Pin")
    summary_page.edit_sentence("A note said", "Pin")
    summary_page.expect_summary(MARKUP)
    summary_page.lines.first.get_by_role("button", name="1 source").click()
    expect(summary_page.articles.first.get_by_role("heading")).to_have_text(TITLE)
    expect(page.locator("main").locator("img, script, i, .s b, .sentence b, [onload]")).to_have_count(0)

    summary_page.check_export_option("With sources")
    pasted = [*MARKUP, TITLE, SOURCE]
    viewer = context.new_page()
    viewer.set_content(summary_page.download_summary("HTML")[1].read_text(encoding="utf-8"))
    expect(viewer.locator("img, script, svg, b, i")).to_have_count(0)
    markdown = summary_page.download_summary("Markdown")[1].read_text(encoding="utf-8")
    assert not re.search(r"(?<!\\)(<\w|\*\*|\]\()", markdown)
    for text in (
        viewer.locator("body").inner_text(),
        html.unescape(re.sub(r"\\(\W)", r"\1", markdown)),
        summary_page.download_summary("Text")[1].read_text(encoding="utf-8"),
        read_docx_text(summary_page.download_summary("Word (.docx)")[1]),
    ):
        assert all(piece in text for piece in pasted), text
    assert "<script" not in summary_page.copy_summary("HTML")


def test_export_matches_displayed_source_numbers_and_times(summary_page, page):
    summary_page.add_event([COVERAGE[0], COVERAGE[1] | {"published": "2027-01-04T08:50:00Z"}])
    summary_page.edit_article(0, text="")
    expect(summary_page.articles.locator(".chip")).to_have_text(["\N{EN DASH}", "1"])
    expect(summary_page.articles.last).to_contain_text("4 Jan 2027, 09:50")
    summary_page.check_export_option("With sources")
    assert "[1] Commuters hurt on the quay, Ellis Herald, 4 Jan 2027, 09:50" in summary_page.copy_summary()
