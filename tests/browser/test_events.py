"""Grouping by event, manual corrections, and the digest."""

import json
import re

from playwright.sync_api import expect

from tests.browser.samples import (
    CHESS,
    CHESS_ARTICLE,
    COVERAGE,
    CZECH,
    FERRY,
    FERRY_IN_CZECH,
    FERRY_TEXT,
    FLOOD_ARTICLE,
    HERALD,
)

MIXED_ARTICLES = [CHESS_ARTICLE, COVERAGE[0], FLOOD_ARTICLE, COVERAGE[1], COVERAGE[2]]


def test_each_event_has_its_own_length_and_edits(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 1)
    summary_page.edit_sentence(FERRY[4], "Pin")
    expect(page.locator(".sidebar")).to_be_hidden()
    expect(page.locator("#event-header")).to_be_hidden()

    summary_page.paste_text(" ".join(CHESS))
    summary_page.expect_summary(CHESS[:1])
    summary_page.set_length("sentences", 2)
    summary_page.expect_summary(CHESS[:2])
    expect(page.locator("#edits")).to_be_hidden()

    summary_page.paste_text(" ".join(HERALD))
    summary_page.expect_summary([FERRY[4]])
    expect(summary_page.events).to_contain_text(["2 articles", "1 article"])
    summary_page.events.first.press("ArrowDown")
    page.keyboard.press("Enter")
    page.reload()
    summary_page.expect_summary(CHESS[:2])


def test_default_model_groups_across_languages(summary_page, page):
    page.locator("#model").select_option("perex")
    articles = [FLOOD_ARTICLE, {"text": FERRY_TEXT}, {"text": " ".join(FERRY_IN_CZECH)}]
    summary_page.open_files({"articles.json": json.dumps(articles).encode()})
    # The first use may have to download the model.
    expect(summary_page.events).to_contain_text(["2 articles", "1 article"], timeout=600_000)


def test_manual_assignment_is_never_regrouped(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.paste_text(" ".join(CHESS))
    summary_page.get_button("Add to the previous one").click()
    expect(summary_page.articles).to_contain_text([FERRY[0], CHESS[0]])

    summary_page.paste_text(" ".join(CZECH))
    expect(summary_page.events).to_contain_text(["1 article", "2 articles"])
    page.reload()
    expect(summary_page.events).to_contain_text(["1 article", "2 articles"])


def test_move_merge_split_and_delete_can_be_undone(summary_page, page):
    summary_page.add_event([FLOOD_ARTICLE])
    summary_page.add_event([COVERAGE[0], COVERAGE[1], CHESS_ARTICLE])
    summary_page.set_length("sentences", 1)
    summary_page.edit_sentence(HERALD[3], "Pin")

    summary_page.get_button("Split").click()
    expect(summary_page.get_button("Make them a new event")).to_be_disabled()
    summary_page.dialog.get_by_label("Schoolgirl").check()
    summary_page.get_button("Make them a new event").click()
    expect(summary_page.events).to_have_count(3)

    summary_page.get_button("Move to another event").last.click()
    summary_page.dialog.get_by_role("button", name="Schoolgirl").click()
    summary_page.expect_summary(FERRY[:1])
    summary_page.get_button("Merge").click()
    summary_page.dialog.get_by_role("button", name="Commuters").click()
    expect(summary_page.articles).to_have_count(3)
    summary_page.expect_summary([HERALD[3]])

    summary_page.get_button("Rename the event").click()
    summary_page.dialog.get_by_label("Name").fill("<b>Mine</b>")
    page.keyboard.press("Enter")
    expect(summary_page.events.first).to_contain_text("<b>Mine</b>")
    summary_page.get_button("Delete").click()
    expect(summary_page.articles).to_contain_text([CZECH[0]])

    summary_page.get_button("Undo").click()
    expect(page.locator("#event-title")).to_have_text("<b>Mine</b>")
    for _ in ("merge", "move", "split"):
        summary_page.get_button("Undo").click()
    expect(summary_page.events).to_contain_text(["3 articles", "1 article"])
    summary_page.expect_summary([HERALD[3]])


def test_digest_supports_search_and_export(summary_page, page):
    summary_page.open_files({"articles.json": json.dumps(MIXED_ARTICLES).encode()})
    expect(summary_page.digest_events).to_have_count(3)
    expect(summary_page.digest_events.first).to_contain_text(
        re.compile("^3 articles.*Coast Wire, Ellis Herald")
    )
    expect(summary_page.digest_events.locator(".sentence")).to_have_count(6)
    summary_page.open_files({"articles.json": json.dumps(MIXED_ARTICLES).encode()})
    expect(page.locator(".toasts")).to_contain_text("5 articles were here already")
    sentences = summary_page.digest_events.locator(".sentence").all_inner_texts()
    exported = summary_page.copy_summary()
    assert re.search(".*".join(map(re.escape, sentences)), exported, re.DOTALL)
    assert "Coast Wire, 4 Jan 2027, 09:30" in exported
    assert summary_page.download_summary("Word (.docx)")[0] == "perex-digest.docx"

    summary_page.get_button(CZECH[1]).click()
    expect(page.locator(".s.current")).to_have_text(CZECH[1])
    summary_page.get_button("Strike out", summary_page.bar).click()
    page.locator("#show-digest").click()
    expect(summary_page.get_button(CZECH[2])).to_be_visible()

    page.set_viewport_size({"width": 375, "height": 700})
    summary_page.get_button("3 events").click()
    page.get_by_label("Search the events").fill("STASTNA obce")
    expect(summary_page.events).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("#event-title")).to_have_text(FLOOD_ARTICLE["title"])
    expect(page.locator("#event-menu")).to_be_hidden()


def test_large_import_is_grouped_in_batches(summary_page, page):
    articles = [MIXED_ARTICLES[index % 3] for index in range(150)]
    blocked_routes = []
    page.route(
        "**/api/events",
        lambda route: (
            blocked_routes.append(route) if route.request.post_data_json["events"] else route.fallback()
        ),
    )
    summary_page.open_files({"articles.json": json.dumps(articles).encode()})
    expect(page.get_by_role("progressbar", name="Sorting 50 articles")).to_have_attribute(
        "value", re.compile("^0.66")
    )
    blocked_routes[0].continue_()
    expect(summary_page.events).to_contain_text(["50 articles"] * 3)


def test_grouping_failure_preserves_articles(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    page.route("**/api/events", lambda route: route.fulfill(status=503, json={"error": "No model."}))
    summary_page.paste_text(" ".join(CHESS))
    expect(page.get_by_role("alert")).to_contain_text("1 article is saved, but not sorted yet")
    page.reload()
    expect(summary_page.articles).to_have_count(1)
    summary_page.get_button("Keep apart").click()
    expect(summary_page.events).to_contain_text(["Tilda Voss", "A ferry"])


def test_follow_creates_one_story_per_event(summary_page, page, server):
    summary_page.add_event(COVERAGE[:2])
    summary_page.get_button("Follow this").click()
    expect(page.get_by_label("What is the story?")).to_have_value(COVERAGE[0]["title"])
    summary_page.get_button("Start following").click()
    expect(page.locator("#progress")).to_have_text("2 articles read")
    story_url = page.url

    page.go_back()
    summary_page.get_button("Open the story").click()
    expect(page).to_have_url(story_url)


def test_morning_example_opens_as_a_credited_digest_in_the_interface_language(summary_page, page):
    summary_page.get_button("Česky").click()
    summary_page.get_button("Zkusit ranní várku zpráv").click()
    expect(summary_page.digest_events.locator(".sentence").first).to_have_attribute("lang", "cs")
    expect(page.locator("#digest-credit")).to_contain_text("MultiLing")
