"""Stored state: reloads, tabs, failures and migration."""

from playwright.sync_api import expect

from tests.browser.samples import CZECH, FERRY, FERRY_TEXT, HERALD
from tests.browser.summary_page import SummaryPage

READ_STORAGE = """async () => {
  const { openStorage } = await import("/static/summary/state/storage.js");
  return JSON.stringify([await openStorage(), { ...localStorage }]);
}"""
# The connection stays open, as it does in a tab of the release that wrote format 1.
WRITE_FORMAT_1 = """records => new Promise((resolve) => {
  const request = indexedDB.open("perex.desk", 1);
  request.onupgradeneeded = () => {
    const objectStore = request.result.createObjectStore("records");
    for (const [key, value] of Object.entries(records)) objectStore.put(value, key);
  };
  request.onsuccess = () => resolve(void (window.database = request.result));
})"""


def test_reload_preserves_text_edits_settings_and_draft(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.edit_article(0, title="Ferry hits wall", source="Coast Wire")
    summary_page.set_length("sentences", 2)
    summary_page.edit_sentence(FERRY[0], "Strike out")
    summary_page.edit_sentence(FERRY[4], "Pin")
    page.locator("#paste").press_sequentially("Half a")
    summary_page.expect_summary([FERRY[1], FERRY[4]])

    page.reload()
    summary_page.expect_summary([FERRY[1], FERRY[4]])
    expect(summary_page.articles.get_by_role("heading")).to_have_text("Ferry hits wall")
    expect(page.locator("#paste")).to_have_value("Half a")


def test_page_reconnects_after_server_restart(page, start_server):
    server = start_server()
    summary_page = SummaryPage.open(page, server)
    summary_page.paste_text(FERRY_TEXT)
    summary_page.set_length("sentences", 1)
    summary_page.edit_sentence(FERRY[3], "Pin")
    summary_page.expect_summary([FERRY[3]])

    server.stop()
    summary_page.set_length("sentences", 2)
    expect(page.get_by_role("alert")).to_contain_text("perex is not answering")
    expect(page.locator("#model-state")).to_have_text("Not running")
    summary_page.expect_nothing_to_export()
    summary_page.set_length("sentences", 1)
    assert summary_page.copy_summary() == FERRY[3]
    summary_page.set_length("sentences", 2)
    summary_page.paste_text(" ".join(HERALD))
    expect(page.locator("#grouping")).to_contain_text("1 article is saved, but not sorted yet")

    server.start()
    summary_page.expect_summary([FERRY[0], FERRY[3]])
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(summary_page.articles).to_have_count(2)


def test_oversized_text_is_rejected_and_preserved(summary_page, page):
    size = 12_000_000
    page.evaluate("size => navigator.clipboard.writeText('Žluťoučký kůň úpěl. '.repeat(size / 20))", size)
    page.locator("#paste").press("ControlOrMeta+V")
    expect(page.get_by_role("alert")).to_contain_text("characters")
    page.reload()
    expect(summary_page.articles).to_contain_text(f"{size - 20_000:,} more characters")


def test_tabs_share_the_store(summary_page, page, context):
    other_tab = SummaryPage(context.new_page())
    other_tab.page.goto(page.url)
    other_tab.paste_text(FERRY_TEXT)
    expect(summary_page.articles).to_have_count(1)
    summary_page.paste_text(" ".join(HERALD))
    other_tab.edit_sentence(HERALD[3], "Pin")
    summary_page.edit_article(0, source="Coast Wire")
    summary_page.set_length("sentences", 1)
    other_tab.expect_summary([HERALD[3]])
    other_tab.page.close()

    page.reload()
    expect(summary_page.articles).to_contain_text(["Coast Wire", HERALD[0]])
    summary_page.expect_summary([HERALD[3]])


def test_clear_all_deletes_stored_text_and_can_be_undone(summary_page, page):
    summary_page.paste_text(FERRY_TEXT)
    summary_page.edit_sentence(FERRY[5], "Pin")
    page.get_by_label("Focus").fill("ferry")
    summary_page.get_button("Clear all").click()
    expect(summary_page.articles).to_have_count(0)
    summary_page.get_button("Undo").click()
    expect(page.locator(".s.pinned")).to_have_text(FERRY[5])
    assert "ferry" in page.evaluate(READ_STORAGE)

    summary_page.get_button("Clear all").click()
    assert "ferry" not in page.evaluate(READ_STORAGE)
    page.reload()
    expect(page.locator("#welcome")).to_be_visible()


def test_storage_failure_is_reported_and_summaries_still_work(page, server):
    page.add_init_script(
        "IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') }"
    )
    summary_page = SummaryPage.open(page, server)
    summary_page.paste_text(FERRY_TEXT)
    expect(page.get_by_role("alert")).to_contain_text("Your text is not being saved")
    expect(summary_page.summary.first).to_have_text(FERRY[0])


def test_format_1_migrates_to_one_event(page, server):
    pin = {"kind": "pinned", "start": 0, "end": len(CZECH[0]), "text": CZECH[0]}
    records = {
        "article:1-2-3": {"id": "1-2-3", "order": 1, "text": FERRY_TEXT, "source": "Coast Wire", "edits": []},
        "article:4-5-6": {
            "id": "4-5-6",
            "order": 2,
            "text": " ".join(CZECH),
            "file": "a.txt",
            "edits": [pin],
        },
        "unit": "sentences",
        "sentences": 2,
        "words": 55,
        "model": "lead",
        "focus": "divers",
        "heat": True,
        "draft": "Half a",
    }
    old_tab = page.context.new_page()
    old_tab.goto(f"{server.url}/static/stories.html")
    old_tab.evaluate(WRITE_FORMAT_1, records)
    page.goto(server.url)
    expect(page.get_by_role("alert")).to_contain_text("Close its other tabs")
    old_tab.close()

    summary_page = SummaryPage(page)
    for _ in ("migrated", "reopened"):
        summary_page.expect_summary([FERRY[4], CZECH[0]])
        expect(summary_page.articles).to_contain_text(["Coast Wire", "a.txt"])
        expect(summary_page.events.first).to_be_hidden()
        expect(page.get_by_label("Focus")).to_have_value("divers")
        expect(page.locator("#paste")).to_have_value("Half a")
        expect(page.locator("#articles")).to_have_class("heat")
        expect(page.get_by_role("alert")).to_have_count(0)
        page.reload()
    page.get_by_label("Unit of length").select_option("words")
    expect(page.get_by_label("Exact length")).to_have_value("55")
