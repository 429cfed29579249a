"""The page of followed stories, as a reporter works it."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.samples import HEBREW
from tests.support.story_service import (
    ARTICLES,
    LEADS,
    OFF_TOPIC_ARTICLE,
    QUERY,
    FeedServer,
    build_rss,
    restore_format_1,
)

MARKUP = "<img src=x onerror=alert(1)>"


def get_button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def get_leads(page, within="#timeline"):
    return page.locator(f"{within} .sentence").filter(has_text=re.compile("|".join(map(re.escape, LEADS))))


def create_story(page, server, query=QUERY):
    page.goto(server.url)
    page.get_by_role("link", name="Stories").click()
    page.get_by_label("What is the story?").fill(query)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(query)


def paste_text(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")


def open_files(page, files):
    with page.expect_file_chooser() as chooser:
        page.locator("#pick").click()
    chooser.value.set_files(
        [{"name": n, "mimeType": "", "buffer": text.encode()} for n, text in files.items()]
    )


def test_correcting_a_toll(page, start_server):
    server = start_server()
    server.post("/api/stories", {"query": QUERY})
    server.post("/api/stories/1/articles", {"articles": ARTICLES[:2]})
    page.goto(f"{server.url}/static/stories.html#1")
    toll = page.locator(".toll")
    expect(toll).to_contain_text("19")

    toll.click()
    get_button(page, "Strike out this count as wrong").first.click()
    expect(toll).to_contain_text("12")
    expect(get_leads(page)).to_have_text([LEADS[0]])
    page.reload()
    get_button(page, "1 count struck out").click()
    get_button(page, "Bring back").click()
    expect(get_leads(page)).to_have_text([LEADS[1], LEADS[0]])

    get_button(page, "Enter a count").click()
    page.get_by_role("spinbutton").fill("17")
    page.keyboard.press("Enter")
    expect(toll).to_contain_text(re.compile("17.*Entered by hand"))
    toll.click()
    get_button(page, "Strike out this count as wrong").first.click()
    expect(toll).to_contain_text("19")


def test_following_a_feed_through_a_kill(page, start_server, perex_home):
    server = start_server()
    with FeedServer({"/feed": build_rss([*ARTICLES[:2], OFF_TOPIC_ARTICLE])}) as site:
        create_story(page, server)
        paste_text(page, f"{site.url}/feed")
        expect(get_leads(page)).to_have_text([LEADS[1], LEADS[0]])
        page.get_by_label("RSS or Atom link").fill(f"{site.url}/gone")
        page.keyboard.press("Enter")
        expect(page.locator("#feed-list li")).to_have_text(
            [re.compile("Harbour PostWorking"), re.compile("Failing.*404")]
        )
        expect(page.locator(".toll")).to_contain_text("19")

        server.kill()
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(page.locator("#page-error")).to_contain_text("not answering")
        page.locator("#paste").fill("A draft must outlive the server.")
        get_button(page, "Add").click()
        expect(page.locator("#paste-error")).to_contain_text("Nothing was added")
        expect(page.locator("#paste")).to_have_value("A draft must outlive the server.")

        page.goto("about:blank")
        site.pages["/feed"] = build_rss(ARTICLES)
        server.start()
        server.post("/api/stories/1/poll", None)
        page.goto(f"{server.url}/static/stories.html")
        page.get_by_role("link", name=QUERY).click()
        expect(get_leads(page, "#unseen")).to_have_text([LEADS[3], LEADS[2]])
    page.reload()
    expect(get_leads(page, "#seen-days")).to_have_text([LEADS[1], LEADS[0]])
    expect(page).to_have_title(re.compile(rf"^\(\d\) {QUERY}"))
    get_button(page, "Mark as read").click()
    expect(get_leads(page, "#seen-days")).to_have_text(LEADS[::-1])

    get_button(page, "Delete").click()
    get_button(page.get_by_role("dialog"), "Delete").click()
    expect(page.get_by_label("What is the story?")).to_be_visible()
    assert b"Varnholm" not in (perex_home / "stories.sqlite").read_bytes()


def test_pastes_and_files_become_a_timeline_with_sources_and_tolls(page, server):
    create_story(page, server, f"{QUERY} <b>")
    paste_text(page, f"🚢\n\n{ARTICLES[0]['text']} {MARKUP}")
    for label, value in {"Source (optional)": MARKUP, "Date": "2026-01-05", "Time": "00:30"}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.locator("#paste").press("ControlOrMeta+Enter")
    expect(page.locator(".day")).to_contain_text(f"5 Jan 202600:30{MARKUP}")

    open_files(
        page,
        {
            "a.json": json.dumps(ARTICLES[3]),
            "b.xml": build_rss(ARTICLES[1:3]),
            "c.txt": "",
            "d.txt": OFF_TOPIC_ARTICLE["text"],
        },
    )
    expect(page.locator("#imports")).to_contain_text("c.txt could not be added")
    expect(get_leads(page)).to_have_text(LEADS[::-1])

    get_leads(page).last.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("mark.current")).to_have_text(LEADS[0])
    expect(dialog.locator(".source-text")).to_contain_text(MARKUP)
    assert page.locator("img, h1 b").count() == 0
    page.keyboard.press("Escape")
    expect(get_leads(page).last).to_be_focused()

    page.locator(".toll").click()
    expect(dialog.locator(".toll-count")).to_have_text(["34", "27", "19", "at least 12"])
    dialog.get_by_label("Strike out").first.click()
    expect(page.locator(".toll .toll-count")).to_have_text("27")
    get_button(page, "Undo").click()
    expect(page.locator(".toll .toll-count")).to_have_text("34")

    get_button(page, "1 of your articles set aside").click()
    expect(page.locator("#article-list li")).to_have_count(1)
    page.locator("#article-list .sentence").click()
    get_button(dialog, "Read it anyway").click()
    expect(page.locator("#progress")).to_have_text("5 articles read")

    page.route("**/summary", lambda route: route.continue_(url=f"{route.request.url}?model=lead"))
    get_button(page, "Summarise").click()
    expect(get_leads(page, "#story-summary")).to_have_text([LEADS[3]])
    get_button(page, "Export").click()
    assert LEADS[3] in page.request.get(page.get_by_label("Atom feed").input_value()).text()
    with page.expect_download() as started:
        get_button(page, "Download: Text").click()
    assert "Dead: 34 (Harbour Post, 2026-01-07 10:30 UTC)" in Path(started.value.path()).read_text("utf-8")


def test_the_slider_changes_the_number_of_updates(page, server):
    page.goto(f"{server.url}/static/stories.html")
    get_button(page, "Try an English example").click()
    counts = []
    for key in ("Home", "End"):
        expect(page.locator("#progress")).to_have_text("10 articles read")
        page.get_by_label("How much to hear").press(key)
        get_button(page, "Apply to the whole story").press("Enter")
        expect(page.locator("#detail-changed")).to_be_hidden()
        expect(page.locator("#progress")).to_have_text("10 articles read")
        counts.append(page.locator("#timeline .update").count())
    assert 0 < counts[0] < counts[1]
    page.get_by_label("Find in the updates").fill("no such words")
    expect(page.locator("#no-updates")).to_have_text("No update has these words.")


def test_rewrites_right_to_left_text_and_axe_at_both_ends(
    page, start_server, perex_home, check_accessibility
):
    def check_page():
        check_accessibility(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    restore_format_1(perex_home / "stories.sqlite")
    server = start_server()
    page.goto(f"{server.url}/static/stories.html#2")
    expect(page.locator("#timeline .update")).to_contain_text("Rewritten by a model")
    page.locator("#timeline .sentence").click()
    expect(page.locator("mark.current")).to_have_text(LEADS[0])
    check_page()

    story = server.post("/api/stories", {"query": " ".join(HEBREW[0].split()[:4])}).json["id"]
    server.post(f"/api/stories/{story}/articles", {"articles": [{"text": " ".join(HEBREW)}]})
    page.goto(f"{server.url}/static/stories.html#{story}")
    expect(page.locator("#timeline .sentence").first).to_have_css("direction", "rtl")
    page.goto(f"{server.url}/static/stories.html#99")
    expect(page.locator("#page-error")).to_contain_text("no such story")
    check_page()

    page.set_viewport_size({"width": 320, "height": 900})
    page.emulate_media(color_scheme="dark")
    get_button(page, "Česky").click()
    check_page()
    long = {"text": ARTICLES[2]["text"].replace("Tuesday", "harbour" * 20), "title": "ferry" * 50}
    server.post("/api/stories/1/articles", {"articles": [long]})
    page.get_by_role("link", name=QUERY).click()
    for panel in ("#adding", "#feeds", "#articles"):
        page.locator(f"{panel} summary").click()
    page.locator("#paste").fill("Trajekt")
    expect(page.locator(".toll")).to_contain_text("27")
    get_button(page, "Export").click()
    check_page()
    page.keyboard.press("Escape")
    page.locator(".toll").click()
    check_page()


def test_an_unsent_paste_stays_with_its_story_and_an_error_ends_with_success(page, server):
    first_id, second_id = (
        server.post("/api/stories", {"query": query}).json["id"] for query in ("ferry", "flood")
    )
    page.goto(f"{server.url}/static/stories.html#{first_id}")
    page.locator("#paste").fill(ARTICLES[0]["text"])
    page.goto(f"{server.url}/static/stories.html#{second_id}")
    expect(page.get_by_role("heading", level=1)).to_have_text("flood")
    expect(page.locator("#paste")).to_be_empty()
    page.go_back()
    expect(page.locator("#paste")).to_have_value(ARTICLES[0]["text"])

    page.route("**/articles", lambda route: route.abort(), times=1)
    get_button(page, "Add").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was added")
    get_button(page, "Add").click()
    expect(page.locator(".toasts")).to_contain_text("1 article added")
    expect(page.get_by_role("alert")).to_have_count(0)
