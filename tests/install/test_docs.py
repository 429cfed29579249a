"""Checks that the manual's links and limits exist."""

import re
from pathlib import Path

import pytest

from app import limits

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda p: p.name)
def test_every_link_target_exists(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], path


def test_every_limit_is_documented():
    documented = re.findall(r"`([A-Z_]+)` \|", (ROOT / "docs/limits.md").read_text("utf-8"))
    assert set(documented) == set(filter(str.isupper, vars(limits))) - {"MEGABYTE"}
