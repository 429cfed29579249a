"""Small made-up files, one for each kind of misreading, with what a reader of each sees."""

import json
import subprocess
from pathlib import Path

import pytest

from app.ingest.files import read_articles
from app.text.segmentation.pipeline import split_article
from tests.support.server import PEREX

CASE_DIRECTORY = Path(__file__).parent / "cases"
CASES = [json.loads(line) for line in (CASE_DIRECTORY / "expected.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_file_gives_expected_story(case):
    article, *_ = read_articles((CASE_DIRECTORY / case["file"]).read_bytes(), case["file"])
    story = " ".join(s.clean for s in split_article(article.text).sentences if not s.is_boilerplate)
    assert [text for text in case["includes"] if text not in story] == []
    assert [text for text in case.get("excludes", ()) if text in story] == []
    assert article.title == case.get("title", article.title)
    assert (article.published or "").startswith(case.get("published", ""))
    assert [warning.code for warning in article.warnings] == case.get("warnings", [])


def test_summarize_takes_files_of_several_articles_and_prints_warnings():
    files = [CASE_DIRECTORY / name for name in ("html-paywall-1.html", "csv-as-text-2.csv")]
    command = [PEREX, "summarize", *files, "--model", "lead", "--format", "json"]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert len(json.loads(process.stdout)["articles"]) == 3
    assert "paywall" in process.stderr
