"""Retakes the pictures in docs/images: `python -m docs.screenshots`."""

import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Locator, Page

from benchmarks.chromium import launch_chromium
from benchmarks.page import wait_for_summary
from tests.browser.samples import COVERAGE
from tests.browser.summary_page import SummaryPage
from tests.support.server import Server, wait_until
from tests.support.story_service import ARTICLES, LEADS, QUERY, FeedServer, build_rss

IMAGE_DIRECTORY = Path(__file__).parent / "images"
ENGLISH_EXAMPLE = Path(__file__).parents[1] / "static" / "examples" / "en.json"


def save_screenshot(target: Page | Locator, file_name: str) -> None:
    """Save with a 256-colour palette, which makes the file a third of the size."""
    image = Image.open(io.BytesIO(target.screenshot())).convert("RGB")
    image = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    image.save(IMAGE_DIRECTORY / file_name, optimize=True)


def wait_until_idle(page: Page) -> None:
    wait_for_summary(page)
    # The comparison follows the summary.
    page.locator("#main-column .line").last.locator(".unsupported, [aria-expanded]").wait_for()
    page.mouse.move(0, 0)
    page.wait_for_timeout(1000)


def capture_summary_page(browser: Browser, url: str) -> None:
    page = browser.new_page(
        viewport={"width": 1440, "height": 860}, locale="en-GB", timezone_id="Europe/Prague"
    )
    page.set_default_timeout(300_000)
    page.goto(url)
    summary_page = SummaryPage(page)

    summary_page.get_button("Try a morning\N{RIGHT SINGLE QUOTATION MARK}s pile").click()
    page.locator("#copy-digest:enabled").wait_for()
    page.mouse.move(0, 0)
    save_screenshot(page, "digest.png")

    summary_page.open_event("UK prepared")
    summary_page.get_button("Delete").click()
    summary_page.get_button("Dismiss").click()
    summary_page.add_event(json.loads(ENGLISH_EXAMPLE.read_bytes())["articles"])
    page.get_by_role("radio", name="Brief", exact=True).check()
    wait_for_summary(page)
    summary_page.summary.first.click()
    wait_until_idle(page)
    save_screenshot(page, "desk.png")

    page.emulate_media(color_scheme="dark")
    for name in ("Two models", "Heat"):
        summary_page.get_button(name).click()
    page.locator("#second-column .line").first.wait_for()
    wait_until_idle(page)
    save_screenshot(page, "two-models.png")

    page.emulate_media(color_scheme="light")
    for name in ("Two models", "Heat", "Clear all", "Dismiss"):
        summary_page.get_button(name).click()
    page.set_viewport_size({"width": 1360, "height": 1000})
    page.locator("#model").select_option("lead")
    summary_page.add_event(COVERAGE)
    page.get_by_role("radio", name="Auto").check()
    summary_page.set_length("sentences", 2)
    summary_page.lines.first.locator("[aria-expanded]").click()
    wait_until_idle(page)
    save_screenshot(page.locator("#summary-pane"), "checking.png")


def capture_stories_page(browser: Browser, server: Server) -> None:
    page = browser.new_page(viewport={"width": 1200, "height": 800}, locale="en-GB", timezone_id="UTC")
    story = server.post("/api/stories", {"query": QUERY}).json["id"]
    path = f"/api/stories/{story}"
    server.post(f"{path}/articles", {"articles": ARTICLES[:3]})
    wait_until(lambda: not server.get(path).json["waiting"])
    server.request("PATCH", path, json.dumps({"seen": server.get(f"{path}/updates").json[-1]["id"]}))
    latest = ARTICLES[3] | {
        "text": f"{LEADS[3]} Another 41 people were injured, and 6 people are still missing."
    }
    with FeedServer({"/feed": build_rss([latest])}) as site:
        server.post(f"{path}/feeds", {"url": f"{site.url}/feed"})
        wait_until(lambda: server.get(path).json["articles"] == len(ARTICLES))
    page.goto(f"{server.url}/static/stories.html#{story}")
    page.locator("#feed-list .good").wait_for()
    save_screenshot(page, "story.png")


if __name__ == "__main__":
    with TemporaryDirectory() as home, launch_chromium() as browser:
        server = Server(Path(home), env={"PEREX_HOME": home})
        try:
            capture_summary_page(browser, server.url)
            capture_stories_page(browser, server)
        finally:
            server.stop()
