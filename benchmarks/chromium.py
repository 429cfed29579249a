"""The browser that tests, benchmarks and screenshots drive."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

# The shell opens no window for each profile, and so takes under half the time.
_EXECUTABLE_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    """Launch the Chromium on PATH, or else the one from `playwright install chromium`."""
    with sync_playwright() as playwright:
        executable_path = next(filter(None, map(shutil.which, _EXECUTABLE_NAMES)), None)
        yield playwright.chromium.launch(executable_path=executable_path)
