"""The page object of the summary page."""

from pathlib import Path

from playwright.sync_api import expect

_ADD_EVENT = """async articles => {
  const { commitChanges, selectView, store } = await import("/static/summary/state/store.js");
  const eventId = `event-${store.articles.length}`;
  const records = articles.map((article, index) => (
    { edits: [], ...article, id: `${eventId}-${index}`, order: Date.now() + index, eventId }
  ));
  commitChanges([
    [`event:${eventId}`, { id: eventId, length: store.defaultLength }],
    ...records.map((record) => [`article:${record.id}`, record]),
  ]);
  selectView(eventId);
}"""


class SummaryPage:
    def __init__(self, page):
        self.page = page
        self.lines = page.locator("#main-column .line")
        self.summary = page.locator("#main-column .line > .sentence")
        self.size_label = page.locator("#main-column .count")
        self.articles = page.locator("article")
        self.selected_spans = page.locator("#articles").get_by_role("mark")
        self.bar = page.locator("#sentence-bar")
        self.events = page.locator("#event-list .event-row")
        self.digest_events = page.locator(".digest-event")
        self.dialog = page.get_by_role("dialog")

    @classmethod
    def open(cls, page, server, model="lead"):
        # The page would make an idle server load the default model.
        server.post("/api/load", {"model": model})
        page.goto(server.url)
        page.locator("#model").select_option(model)
        return cls(page)

    def get_button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def paste_text(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.locator("#paste").press("ControlOrMeta+V")

    def open_files(self, contents_by_name):
        with self.page.expect_file_chooser() as picker:
            self.page.locator("#pick").click()
        picker.value.set_files(
            [{"name": name, "mimeType": "", "buffer": content} for name, content in contents_by_name.items()]
        )

    def add_event(self, articles):
        """Store `articles`, which are texts or dicts, as one event without grouping them, and select it."""
        self.page.evaluate(
            _ADD_EVENT, [{"text": item} if isinstance(item, str) else item for item in articles]
        )

    def open_event(self, title):
        self.events.filter(has_text=title).click()

    def open_editor(self, index, **fields):
        """Open the form of the article at `index` and fill in `fields`."""
        article = self.articles.nth(index)
        article.locator("header > button").first.click()
        for name, value in fields.items():
            article.locator(f"[name={name}]").fill(value)

    def edit_article(self, index, **fields):
        self.open_editor(index, **fields)
        self.articles.nth(index).locator("form > .primary").click()

    def set_length(self, unit, amount):
        self.page.locator("#length-unit").select_option(unit)
        self.page.locator("#length-amount").fill(str(amount))
        self.page.locator("#length-amount").press("Enter")

    def edit_sentence(self, text, action):
        """Click the sentence with `text` in the sources, and then the bar's button `action`."""
        self.page.locator(".s", has_text=text).first.click()
        self.get_button(action, self.bar).click()

    def expect_summary(self, sentences):
        expect(self.page.locator("#main-column .lines:not(.stale) .line > .sentence")).to_have_text(sentences)

    def expect_nothing_to_export(self):
        expect(self.summary).to_have_count(0)
        expect(self.selected_spans).to_have_count(0)
        expect(self.get_button("Copy")).to_be_disabled()
        expect(self.get_button("Export")).to_be_disabled()

    def copy_summary(self, format_name=None):
        """Return the clipboard's text after a click on Copy, or on the copy button of `format_name`."""
        self.page.evaluate("document.querySelector('.toasts').replaceChildren()")
        if format_name:
            self.get_button("Export").click()
        self.get_button(f"Copy: {format_name}" if format_name else "Copy").click()
        expect(self.page.locator(".toasts")).to_contain_text("Copied")
        return self.page.evaluate("navigator.clipboard.readText()")

    def download_summary(self, format_name):
        self.get_button("Export").click()
        with self.page.expect_download() as download_info:
            self.get_button(f"Download: {format_name}").click()
        return download_info.value.suggested_filename, Path(download_info.value.path())

    def check_export_option(self, name):
        self.get_button("Export").click()
        self.page.get_by_role("checkbox", name=name).check()
        self.page.keyboard.press("Escape")
