"""Models that are slow or fail, in a real Runner."""

import pytest
from playwright.sync_api import expect

from tests.browser.samples import FERRY, FERRY_TEXT
from tests.browser.summary_page import SummaryPage
from tests.support.fake_model import PEREX_WITH_FAKE_MODEL, add_fake_model
from tests.support.server import wait_until


@pytest.fixture
def model_directory():
    """Files in it steer the model `scripted`."""
    return add_fake_model("scripted").directory


@pytest.fixture
def server(model_directory, start_server):
    return start_server(command=PEREX_WITH_FAKE_MODEL)


def test_failed_load_can_be_retried_with_download_progress(page, server, model_directory):
    (model_directory / "broken").touch()
    summary_page = SummaryPage.open(page, server)
    page.locator("#model").select_option("scripted")
    expect(page.get_by_role("alert")).to_contain_text("The model scripted could not be loaded")
    summary_page.get_button("Dismiss").click()
    summary_page.paste_text(FERRY_TEXT)
    expect(page.get_by_role("alert")).to_contain_text("The summary could not be made")
    expect(summary_page.articles).to_contain_text(FERRY[-1])

    (model_directory / "broken").rename(model_directory / "download")
    summary_page.get_button("Try again").click()
    expect(page.get_by_role("progressbar", name="Downloading scripted")).to_have_attribute("value", "0.25")
    expect(page.locator("#model-state")).to_have_text("Downloading · 25%")
    (model_directory / "download").unlink()
    expect(summary_page.summary.first).to_have_text(FERRY[0])


def test_cancel_frees_the_runner(page, server, model_directory):
    summary_page = SummaryPage.open(page, server, "scripted")
    summary_page.paste_text(f"hang on, said the captain. {FERRY_TEXT}")
    expect(page.locator("#model-state")).to_contain_text("Working")
    summary_page.get_button("Cancel").click()
    expect(page.get_by_text("Cancelled. Your text is still here.")).to_be_visible()
    summary_page.expect_nothing_to_export()
    wait_until(lambda: server.get("/api/status").json["state"] != "busy", timeout_seconds=20)

    summary_page.edit_article(0, text=FERRY_TEXT)
    expect(summary_page.summary.first).to_have_text(FERRY[0])


def test_failed_or_cancelled_model_leaves_no_stale_state(page, server, model_directory):
    summary_page = SummaryPage.open(page, server)
    summary_page.paste_text(f"hang on, said the captain. {FERRY_TEXT}")
    expect(summary_page.summary.first).to_be_visible()
    (model_directory / "broken").touch()
    page.locator("#model").select_option("scripted")
    expect(page.locator("#model-state")).to_have_text("Failed")
    summary_page.expect_nothing_to_export()

    page.locator("#model").select_option("lead")
    expect(page.locator("#model-state")).to_contain_text("Ready")

    (model_directory / "broken").unlink()
    page.locator("#model").select_option("scripted")
    summary_page.get_button("Cancel").click()
    summary_page.expect_nothing_to_export()
