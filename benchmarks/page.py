"""How soon the page paints and redraws: `python -m benchmarks.speed DATA --row page`.

A redraw runs from the slider's event to the first frame that shows the new summary, the request included.
"""

import json
import time
from collections.abc import Iterator, Sequence
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.chromium import launch_chromium
from benchmarks.speed.bench import Bench, TableRow, format_duration
from tests.browser.summary_page import SummaryPage

_LENGTHS = (*range(4, 15), *range(13, 3, -1))
# About 450 words a page.
_REPORT_ARTICLES = 175
_DIGEST_ARTICLE_COUNTS = (50, 500)
_MODEL_MILLISECONDS = 600_000

_FIRST_PAINT = """() => new Promise(resolve => new PerformanceObserver(list => {
  for (const entry of list.getEntriesByName("first-contentful-paint")) resolve(entry.startTime);
}).observe({type: "paint", buffered: true}))"""

_REDRAW = """async length => {
  const slider = document.getElementById("length-slider");
  const lines = document.querySelector("#main-column .lines");
  const drawn = new Promise(resolve => new MutationObserver((_, observer) => {
    if (lines.children.length !== length) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(resolve));
  }).observe(lines, {childList: true}));
  const started = performance.now();
  slider.value = length;
  slider.dispatchEvent(new Event("input"));
  await drawn;
  return performance.now() - started;
}"""


def wait_for_summary(tab: Page) -> None:
    tab.locator("#main-column .lines:not(.stale) .line").first.wait_for(timeout=_MODEL_MILLISECONDS)


def _time_first_paint(browser: Browser, url: str) -> float:
    with browser.new_page() as tab:
        tab.goto(url)
        return float(tab.evaluate(_FIRST_PAINT)) / 1000


def _time_redraws(browser: Browser, url: str, texts: Sequence[str]) -> list[float]:
    with browser.new_page(viewport={"width": 1440, "height": 900}) as tab:
        tab.goto(url)
        tab.locator("#length-slider").fill("3")
        SummaryPage(tab).add_event(texts)
        wait_for_summary(tab)
        if len(texts) > 1:
            tab.locator(".line-meta :is(.unsupported, [aria-expanded])").first.wait_for()
        return [tab.evaluate(_REDRAW, length) / 1000 for length in _LENGTHS]


def _time_digest(browser: Browser, url: str, texts: Sequence[str]) -> float:
    """Return the seconds from opening a file of `texts` until the digest has summarised every event."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as tab:
        tab.goto(url)
        content = json.dumps([{"text": text} for text in texts]).encode()
        start_time = time.perf_counter()
        SummaryPage(tab).open_files({"articles.json": content})
        tab.locator("#digest-count", has_text=f"{len(texts)} articles").wait_for(timeout=_MODEL_MILLISECONDS)
        tab.locator("#copy-digest:enabled").wait_for(timeout=_MODEL_MILLISECONDS)
        return time.perf_counter() - start_time


def _build_row(subject: str, times: Sequence[float]) -> TableRow:
    return TableRow(
        "The page",
        {"what": subject, "median": format_duration(median(times)), "slowest": format_duration(max(times))},
    )


def measure_page(bench: Bench) -> Iterator[TableRow]:
    url, take_texts = bench.server.url, bench.corpus.take_english_texts
    with launch_chromium() as browser:
        yield _build_row("a new length, one article", _time_redraws(browser, url, take_texts(1)))
        yield _build_row("a new length, 50 articles", _time_redraws(browser, url, take_texts(50)))
        report = "\n\n".join(take_texts(_REPORT_ARTICLES))
        yield _build_row("a new length, a 300-page report", _time_redraws(browser, url, [report]))
        for size in _DIGEST_ARTICLE_COUNTS:
            yield _build_row(f"the digest of {size} articles", [_time_digest(browser, url, take_texts(size))])
        yield _build_row(
            "first paint, nothing cached",
            [_time_first_paint(browser, url) for _ in range(bench.get_repeat_count(7))],
        )
