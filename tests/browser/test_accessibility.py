"""Languages, themes, viewport widths, text direction and keyboard use."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.samples import COOKIES, COVERAGE, CZECH, FERRY, FERRY_TEXT, FLOOD_ARTICLE, HEBREW
from tests.browser.summary_page import SummaryPage


def test_czech_locale_pluralizes_and_persists(summary_page, page):
    summary_page.paste_text(" ".join(CZECH))
    summary_page.get_button("Česky").click()
    for count, words in {1: "1 věta", 2: "2 věty", 5: "5 vět "}.items():
        summary_page.set_length("sentences", count)
        expect(summary_page.size_label).to_have_text(re.compile(f"^{words}"))
    expect(summary_page.get_button("Připnout")).to_have_count(5)
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "cs")
    expect(page.get_by_role("heading", name="Shrnutí")).to_be_visible()


def test_theme_follows_the_system_until_overridden(summary_page, page):
    def get_brightness():
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    assert get_brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert get_brightness() < 50
    summary_page.get_button("Switch to the light theme").click()
    page.reload()
    assert get_brightness() > 200


def test_text_direction_is_set_per_article(summary_page, page):
    summary_page.add_event([" ".join(HEBREW), FERRY_TEXT])
    expect(summary_page.summary.first).to_have_css("direction", "rtl")
    expect(page.locator(".s").last).to_have_css("direction", "ltr")
    expect(page.locator(".s").first).to_have_css("direction", "rtl")
    page.locator(".s").first.focus()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(":focus")).to_have_text(HEBREW[1])


def test_keyboard_navigation(page, server):
    summary_page = SummaryPage.open(page, server)
    keys = page.keyboard

    def tab_until_focused(locator, key="Tab"):
        for _ in range(40):
            keys.press(key)
            if locator.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"{key} never reaches {locator}")

    page.evaluate("text => navigator.clipboard.writeText(text)", FERRY_TEXT)
    keys.press("ControlOrMeta+V")
    summary_page.expect_summary(FERRY[:3])
    tab_until_focused(page.get_by_label("Length slider"), "Shift+Tab")
    keys.press("ArrowLeft")
    summary_page.expect_summary(FERRY[:2])

    tab_until_focused(summary_page.get_button("Strike out", summary_page.lines.first))
    keys.press("Enter")
    summary_page.expect_summary(FERRY[1:3])
    expect(summary_page.summary.first).to_be_focused()
    keys.press("Enter")
    expect(page.locator(".s:focus")).to_have_text(FERRY[1])
    for key in ("End", "ArrowUp", "p"):
        keys.press(key)
    summary_page.expect_summary([FERRY[1], FERRY[4]])
    keys.press("Enter")
    expect(summary_page.get_button("Pin", summary_page.bar)).to_be_focused()
    keys.press("Escape")
    keys.press("Escape")
    expect(summary_page.summary.first).to_be_focused()

    tab_until_focused(summary_page.get_button("Copy"), "Shift+Tab")
    keys.press("Enter")
    expect(page.locator(".toasts")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"{FERRY[1]}\n{FERRY[4]}"


@pytest.mark.parametrize(("width", "scheme", "switch"), [(320, "dark", "Česky"), (1600, "light", None)])
def test_no_axe_violations_or_horizontal_overflow(
    summary_page, page, check_accessibility, width, scheme, switch
):
    def check_page():
        check_accessibility(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.set_viewport_size({"width": width, "height": 1400})
    page.emulate_media(color_scheme=scheme)
    if switch:
        summary_page.get_button(switch).click()
    check_page()

    summary_page.add_event([FLOOD_ARTICLE])
    summary_page.add_event(
        [*COVERAGE, f"{COOKIES}\n\nThe log is at https://example.org/{'harbour' * 30} for all to read."]
    )
    summary_page.set_length("sentences", 3)
    summary_page.lines.nth(2).locator(".line-actions button").last.click()
    page.locator("#two-models").click()
    page.locator("#second-model").select_option("random")
    expect(page.locator("#second-column .lines:not(.stale) .line")).to_have_count(3)
    summary_page.lines.first.locator("[aria-expanded]").click()
    summary_page.summary.first.click()
    expect(page.locator("#disagreements")).to_be_visible()
    check_page()

    summary_page.articles.nth(1).locator("header > button").first.click()
    page.locator("#heat").click()
    page.locator("#export").click()
    check_page()

    page.keyboard.press("Escape")
    page.locator("#split-event").click()
    check_page()
    page.keyboard.press("Escape")
    if page.locator("#open-event-menu").is_visible():
        page.locator("#open-event-menu").click()
        check_page()
    page.locator("#show-digest").click()
    expect(page.locator("#copy-digest")).to_be_enabled()
    check_page()


def test_large_font_causes_no_horizontal_overflow(summary_page, page):
    def check_width():
        assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.set_viewport_size({"width": 375, "height": 700})
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    summary_page.get_button("Česky").click()
    check_width()
    summary_page.add_event([FLOOD_ARTICLE])
    summary_page.add_event(COVERAGE)
    expect(page.locator("#disagreements")).to_be_visible()
    summary_page.summary.first.click()
    summary_page.open_editor(1)
    check_width()

    summary_page.get_button("Odebrat článek").last.click()
    toast, close_button = page.locator(".toasts .notice"), page.locator(".toasts .notice > button")
    text_box, close_box = toast.locator(".notice-body").bounding_box(), close_button.bounding_box()
    assert close_box["x"] >= text_box["x"] + text_box["width"]
    page.locator("#open-event-menu").click()
    page.locator("#show-digest").click()
    expect(page.locator("#copy-digest")).to_be_enabled()
    check_width()
