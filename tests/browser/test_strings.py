"""The string tables of both languages, and the table of error messages."""

import re
from pathlib import Path

import pytest

ROOT_DIRECTORY = Path(__file__).parents[2]


@pytest.fixture
def import_module(page, server):
    """Return a function that gives the exports of a module under static/."""
    page.goto(f"{server.url}/static/stories.html")
    return lambda path: page.evaluate("async path => ({ ...(await import(path)) })", f"/static/{path}")


def find_placeholders(template):
    return set(re.findall(r"\{(\w+)[:}]", str(template)))


def test_languages_have_equal_keys_and_placeholders(import_module):
    for directory in ("common", "summary", "stories"):
        czech, english = (
            {key: find_placeholders(text) for key, text in import_module(path)["default"].items()}
            for path in (f"{directory}/strings/cs.js", f"{directory}/strings/en.js")
        )
        assert czech == english


def test_error_codes_exist_in_the_source_and_both_languages(import_module):
    exports = import_module("common/strings/errors.js")
    paths = [path for name in ("app", "runner", "models") for path in (ROOT_DIRECTORY / name).rglob("*.py")]
    literals = {code for path in paths for code in re.findall(r'"(\w+)"', path.read_text(encoding="utf-8"))}

    assert exports["default"].keys() - exports["PAGE_ERRORS"].keys() - literals == set()
    for code, messages in exports["default"].items():
        assert messages["cs"] != messages["en"], code
        assert find_placeholders(messages["cs"]) == find_placeholders(messages["en"]), code


def test_error_message_is_localized_with_english_fallback(page, server):
    page.goto(f"{server.url}/static/stories.html#999")
    page.get_by_role("button", name="Česky").click()
    page.get_by_role("alert").get_by_text("Taková událost neexistuje").wait_for()

    described = page.evaluate(
        "async errors => errors.map((await import('/static/common/errors.js')).describeError)",
        [
            {"error": "Too many.", "code": "too_many_feeds", "params": {"limit": 5000}},
            {"error": "Too many.", "code": "too_many_feeds", "params": {}},
            {"error": "New cause.", "code": "added_later", "params": {}},
        ],
    )
    assert "5\N{NO-BREAK SPACE}000 kanálů" in described[0]["message"]
    assert described[1:] == [{"message": "Too many.", "lang": "en"}, {"message": "New cause.", "lang": "en"}]
