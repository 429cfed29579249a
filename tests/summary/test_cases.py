"""Made-up articles of many genres, each with what its summary must and must not contain."""

import json
from pathlib import Path

import pytest

from tests.summary.sample_articles import summarize_texts

CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).with_name("cases").glob("*.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_summary_meets_its_expectations(case):
    response = summarize_texts(*case["articles"], model="perex", **case["options"])
    summary, expected = " ".join(response["summary"].split()), case["expect"]
    assert not response["over_length"]
    for text in expected.get("includes", []):
        assert text in summary
    for alternatives in expected.get("includes_any", []):
        assert any(text in summary for text in alternatives), summary
    for text in expected.get("excludes", []):
        assert text not in summary
    for text, context in expected.get("requires", []):
        assert text not in summary or context in summary
    for alternatives in expected.get("at_most_one", []):
        assert sum(text in summary for text in alternatives) <= 1, summary
    if "focus_found" in expected:
        assert response["focus_found"] is expected["focus_found"]
