"""A real Chromium for the tests of the pages."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import launch_chromium
from tests.browser.summary_page import SummaryPage

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    """A fresh profile. A script error or a breach of the content security policy fails the test."""
    errors = []

    def record_console_error(message):
        # The browser logs each refused request, and tests provoke those on purpose.
        if message.type == "error" and not (
            message.text.startswith("Failed to load resource") and "/api/" in message.location["url"]
        ):
            errors.append(f"{message.text} ({message.location['url']})")

    with browser.new_context(
        locale="en-GB",
        timezone_id="Europe/Prague",
        viewport={"width": 1360, "height": 900},
        permissions=["clipboard-read", "clipboard-write"],
        reduced_motion="reduce",
    ) as context:
        context.on("console", record_console_error)
        context.on("weberror", lambda failure: errors.append(failure.error.stack))
        yield context
    assert not errors


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture
def summary_page(page, server):
    """An empty summary page with the `lead` model, whose selection is predictable."""
    return SummaryPage.open(page, server)


@pytest.fixture
def check_accessibility():
    """A function that fails if axe-core finds anything on a page as it stands."""
    assert AXE.is_file(), "axe-core is missing: run `npm ci`."

    def check_page(page):
        page.evaluate(AXE.read_text(encoding="utf-8"))
        violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        assert not [
            (rule["id"], node["html"], node["failureSummary"])
            for rule in violations
            for node in rule["nodes"]
        ]

    return check_page
