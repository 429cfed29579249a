"""Adding articles by paste, file and link."""

import io
import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import docx
import pytest
from playwright.sync_api import expect

from tests.browser.samples import CZECH, FERRY, FERRY_TEXT, FLOOD_ARTICLE, HERALD
from tests.ingest.documents import PICTURE, build_pdf, draw_lines

WEB_PAGE = f"""<!doctype html><html lang="en"><head><title>Ferry hits harbour wall</title>
<meta property="og:site_name" content="Coast Wire">
<meta property="article:published_time" content="2027-01-04T09:30:00+01:00"></head>
<body><article><h1>Ferry hits harbour wall</h1><p>{"</p><p>".join(FERRY)}</p></article></body></html>"""


@pytest.fixture
def site_url(tmp_path):
    (tmp_path / "ferry.html").write_text(WEB_PAGE, encoding="utf-8")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_typed_text_needs_submit_and_paste_works_anywhere(summary_page, page):
    page.get_by_label("Article text or links").press_sequentially("The ferry is back.")
    expect(summary_page.articles).to_have_count(0)
    summary_page.get_button("Add").click()
    summary_page.expect_summary(["The ferry is back."])

    page.evaluate("text => navigator.clipboard.writeText(text)", " ".join(HERALD))
    page.get_by_role("heading", name="Summary").click()
    page.keyboard.press("ControlOrMeta+V")
    expect(summary_page.articles).to_have_count(2)
    expect(summary_page.articles.last).to_contain_text(HERALD[-1])


def test_files_keep_their_order_and_fail_independently(summary_page, page):
    word = io.BytesIO()
    document = docx.Document()
    document.add_paragraph(" ".join(HERALD))
    document.save(word)
    files = {
        "povodeň.txt": "\r\n".join(CZECH).encode("cp1250"),
        "broken.pdf": b"%PDF-1.7 and nothing more",
        "herald.docx": word.getvalue(),
        "saved.html": WEB_PAGE.encode(),
    }
    summary_page.open_files(files)

    expect(page.get_by_role("alert")).to_contain_text("broken.pdf could not be added")
    expect(summary_page.get_button("Try again")).to_have_count(0)
    expect(summary_page.digest_events).to_contain_text([HERALD[0], CZECH[0]])
    summary_page.open_event("Ferry hits")
    expect(summary_page.articles.get_by_role("heading")).to_have_text(
        ["herald.docx", "Ferry hits harbour wall"]
    )


def test_pdf_page_numbers_and_unread_pages_are_shown(summary_page, page):
    pages = [draw_lines([(60, 700, 11, FERRY[0])]), PICTURE, draw_lines([(60, 600, 11, FERRY[1])])]
    summary_page.open_files({"report.pdf": build_pdf(pages)})
    expect(summary_page.articles).to_contain_text("not read: 2")
    summary_page.set_length("sentences", 2)
    expect(summary_page.lines).to_contain_text(["Page 1", "Page 3"])


def test_dropped_file_is_imported(summary_page, page):
    transfer = page.evaluate_handle(
        """text => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([text], "ferry.txt"));
          return transfer;
        }""",
        FERRY_TEXT,
    )
    page.dispatch_event("#welcome", "dragenter", {"dataTransfer": transfer})
    expect(page.get_by_text("Drop files to add them")).to_be_visible()
    page.dispatch_event("#welcome", "drop", {"dataTransfer": transfer})
    expect(summary_page.summary.first).to_have_text(FERRY[0])
    expect(page.get_by_text("Drop files to add them")).to_be_hidden()


def test_links_are_fetched_and_a_failure_can_be_retried(summary_page, page, site_url, tmp_path):
    summary_page.paste_text(f"{site_url}/ferry.html\n{site_url}/later.html")
    expect(summary_page.summary.first).to_have_text(FERRY[0])
    expect(summary_page.articles.get_by_role("link", name="Coast Wire")).to_have_attribute(
        "href", f"{site_url}/ferry.html"
    )
    expect(summary_page.articles).to_contain_text("4 Jan 2027, 09:30")
    expect(page.get_by_role("alert")).to_contain_text("later.html could not be added")

    (tmp_path / "later.html").write_text(WEB_PAGE, encoding="utf-8")
    summary_page.get_button("Try again").click()
    expect(summary_page.articles).to_have_count(2)
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize(("name", "lang"), [("Try a Czech example", "cs"), ("Try an English example", "en")])
def test_example_loads_with_its_credit(summary_page, page, name, lang):
    summary_page.get_button(name).click()
    expect(summary_page.articles).to_have_count(10)
    expect(summary_page.summary.first).to_have_attribute("lang", lang)
    expect(page.locator("#credit")).to_contain_text("MultiLing")
    expect(page.get_by_role("link", name="CC BY 2.5")).to_be_visible()


def test_parse_link_list_accepts_separators_and_markers(summary_page, page):
    first, second = "https://a.example/x,y?q=1", "https://b.example/wiki/Ellis_(port)"
    lists = [
        f"{first}, {second}.",
        f"{first},{second}",
        f"{first};\r\n{second};",
        f"- {first}\n- {second}",
        f"•{first}\n•\t{second}\n• {first}",
        f"1. <{first}>\n2) ({second})",
        f'"{first}", "{second}"',
        f"* [One]({first})\n* [Two]({second})",
    ]
    texts = [f"The log is at {first}", "1. 2. 3.", f"{first}\n{FERRY[0]}"]
    parse = "async texts => texts.map((await import('/static/common/links.js')).parseLinkList)"
    assert page.evaluate(parse, lists + texts) == [[first, second]] * len(lists) + [None] * len(texts)


def block_link(page, name):
    """Keep each request for a link that contains `name` from reaching the server, and return their routes."""
    blocked_routes = []
    page.route(
        "**/api/fetch",
        lambda route: blocked_routes.append(route) if name in route.request.post_data else route.fallback(),
    )
    return blocked_routes


def test_slow_link_blocks_no_other_and_can_be_cancelled(summary_page, page, site_url):
    block_link(page, "slow")
    summary_page.paste_text(f"{site_url}/slow.html, {site_url}/ferry.html")
    expect(summary_page.summary.first).to_have_text(FERRY[0])
    summary_page.get_button("Stop reading this one").click()
    page.reload()
    expect(summary_page.articles).to_have_count(1)
    expect(page.locator("#imports li")).to_have_count(0)


def test_pending_link_resumes_after_reload_and_aborts_on_clear(summary_page, page, site_url):
    summary_page.paste_text(" ".join(HERALD))
    block_link(page, "ferry")
    summary_page.paste_text(f"{site_url}/ferry.html")
    page.reload()
    expect(page.locator("#imports")).to_contain_text("ferry.html")

    with page.expect_event("requestfailed", lambda request: request.url.endswith("/api/fetch")):
        summary_page.get_button("Clear all").click()
    expect(page.locator("#imports li")).to_have_count(0)

    page.unroute_all()
    summary_page.get_button("Undo").click()
    expect(summary_page.articles).to_contain_text([HERALD[0], FERRY[0]])


def test_import_error_scrolls_into_the_viewport(summary_page, page, site_url):
    page.set_viewport_size({"width": 375, "height": 600})
    summary_page.add_event([FERRY_TEXT])
    summary_page.set_length("sentences", 6)
    summary_page.expect_summary(FERRY)
    page.get_by_role("heading", name="Summary").click()
    page.evaluate("text => navigator.clipboard.writeText(text)", f"{site_url}/absent.html")
    page.keyboard.press("ControlOrMeta+V")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.95)


def test_embargo_is_shown_on_article_and_event(summary_page, page):
    record = {
        "uri": "urn:ferry",
        "headline": "Ferry hits wall",
        "body_text": FERRY_TEXT,
        "embargoed": "2099-01-04T12:00:00Z",
    }
    summary_page.add_event([FLOOD_ARTICLE])
    summary_page.open_files({"wire.json": json.dumps(record).encode()})
    expect(summary_page.articles.locator(".notice")).to_contain_text(
        re.compile("embargo.*2099", re.IGNORECASE)
    )
    expect(summary_page.events.first).to_contain_text("Embargo")


def test_transcript_sentences_show_speaker_and_time(summary_page, page):
    cues = f"WEBVTT\n\n00:03:17.000 --> 00:03:21.000\n<v Ida Renn>{FERRY[0]}\n\n"
    cues += f"00:03:22.000 --> 00:03:25.000\n<v Tom Hale>{FERRY[5]}\n"
    summary_page.open_files({"briefing.vtt": cues.encode()})
    expect(summary_page.summary.first).to_contain_text(re.compile(f"03:17.*Ida Renn.*{FERRY[0]}"))
    summary_page.summary.first.click()
    expect(summary_page.bar).to_contain_text(re.compile("Ida Renn · .*03:17"))
