"""Pins, strikes, restored boilerplate, and changes to an article."""

from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.browser.samples import COOKIES, FERRY, FERRY_TEXT, HERALD


def test_pin_and_strike_update_the_selection(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 2)
    summary_page.expect_summary(FERRY[:2])
    summary_page.get_button("Strike out", summary_page.lines.first).click()
    summary_page.expect_summary(FERRY[1:3])
    summary_page.edit_sentence(FERRY[5], "Pin")
    summary_page.expect_summary([FERRY[1], FERRY[5]])
    summary_page.edit_sentence(FERRY[0], "Pin")
    summary_page.expect_summary([FERRY[0], FERRY[5]])
    expect(page.locator("#edit-list li")).to_have_count(2)

    summary_page.set_length("words", 10)
    expect(page.get_by_text("the pinned sentences alone are longer")).to_be_visible()

    summary_page.set_length("sentences", 2)
    summary_page.get_button("Reset all").click()
    summary_page.expect_summary(FERRY[:2])
    summary_page.get_button("Undo").click()
    summary_page.expect_summary([FERRY[0], FERRY[5]])


def test_striking_all_sentences_is_reversible_after_reload(summary_page, page):
    summary_page.paste_text(FERRY[0])
    summary_page.get_button("Strike out", summary_page.lines).click()
    expect(page.get_by_role("alert")).to_contain_text("struck out")
    summary_page.expect_nothing_to_export()
    page.reload()
    summary_page.get_button("Take this edit back").click()
    summary_page.expect_summary(FERRY[:1])


def test_pin_replaces_a_strike_on_a_duplicate_sentence(summary_page, page):
    summary_page.add_event([FERRY_TEXT, f"{HERALD[3]} {FERRY[0]}"])
    summary_page.set_length("sentences", 1)
    expect(page.locator(".s")).to_have_count(8)
    summary_page.edit_sentence(FERRY[0], "Strike out")
    page.locator(".s").last.click()
    summary_page.get_button("Pin", summary_page.bar).click()
    summary_page.expect_summary(FERRY[:1])
    expect(page.locator("#edit-list li")).to_have_count(1)


def test_boilerplate_can_be_restored(summary_page, page):
    summary_page.paste_text(f"{COOKIES}\n\n{FERRY_TEXT}")
    summary_page.set_length("sentences", 1)
    summary_page.expect_summary(FERRY[:1])
    expect(page.locator(".s.boilerplate")).to_have_text([COOKIES])
    summary_page.edit_sentence(COOKIES, "Put back")
    summary_page.expect_summary([COOKIES])
    summary_page.get_button("Put back", summary_page.bar).click()
    summary_page.expect_summary(FERRY[:1])


def test_pin_is_remapped_when_the_text_changes(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 1)
    summary_page.edit_sentence(FERRY[3], "Pin")
    reworded = FERRY[3].replace("Ida Renn", "Ida M. Rennová")
    reopened = f"On Tuesday, {reworded}"
    for sentences, pinned in [
        ([*HERALD, *FERRY], FERRY[3]),
        ([*HERALD, *FERRY[:3], reworded, *FERRY[4:]], reworded),
        ([reworded, *HERALD, *FERRY[4:]], reworded),
        ([*HERALD, reworded], reworded),
        ([*HERALD, reopened], reopened),
    ]:
        summary_page.edit_article(0, text=" ".join(sentences))
        expect(page.locator(".s")).to_have_text(sentences)
        summary_page.expect_summary([pinned])
        expect(page.locator(".s.pinned")).to_have_text(pinned)

    summary_page.edit_article(0, text=" ".join([*HERALD, FERRY[5]]))
    summary_page.expect_summary(HERALD[:1])
    expect(page.locator("#edits")).to_be_hidden()


def test_edits_survive_removal_of_another_article(summary_page, page):
    summary_page.add_event([FERRY_TEXT, " ".join(HERALD)])
    summary_page.set_length("sentences", 1)
    summary_page.edit_sentence(HERALD[2], "Pin")
    summary_page.get_button("Remove the article", summary_page.articles.first).click()
    expect(summary_page.articles).to_have_count(1)
    summary_page.expect_summary([HERALD[2]])

    page.keyboard.press("ControlOrMeta+z")
    expect(summary_page.articles).to_contain_text([FERRY[0], HERALD[0]])
    summary_page.expect_summary([HERALD[2]])


def test_editor_cancel_and_save_can_be_undone(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 1)
    summary_page.edit_sentence(FERRY[3], "Pin")
    summary_page.open_editor(0, text=HERALD[0])
    page.keyboard.press("Escape")
    expect(page.locator(".s")).to_have_text(FERRY)

    summary_page.get_button("Undo").click()
    expect(page.locator("[name=text]")).to_have_value(HERALD[0])
    page.reload()
    summary_page.get_button("Save").click()
    summary_page.expect_summary([HERALD[0]])

    summary_page.get_button("Undo").click()
    summary_page.expect_summary([FERRY[3]])


def test_time_without_date_defaults_to_today(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.edit_article(0, time="09:30")
    today = datetime.now(ZoneInfo("Europe/Prague"))
    expect(page.locator("article .when")).to_contain_text(f"{today.day} {today:%b}")
    expect(page.locator("article .when")).to_contain_text(f"{today.year}, 09:30")


def test_double_click_removes_once_and_all_removals_can_be_undone(summary_page):
    summary_page.add_event(FERRY)
    summary_page.get_button("Remove the article").first.dblclick()
    expect(summary_page.articles).to_have_count(5)
    for _ in range(5):
        summary_page.get_button("Remove the article").first.click()
    expect(summary_page.articles).to_have_count(0)

    for _ in FERRY:
        summary_page.get_button("Undo").click()
    expect(summary_page.articles).to_contain_text(FERRY)
