"""Made-up stories with their expected tolls, excluded articles and updates. All are model-written."""

import json
from pathlib import Path

import pytest

CASES = [
    json.loads(line)
    for name in ("stories", "tolls")
    for line in (Path(__file__).with_name("cases") / f"{name}.jsonl").read_text("utf-8").splitlines()
]
KNOWN_FAILURES = {
    "given-topic-06": "A common noun that is also the story's surname passes the topic filter.",
    "toll-05": "A correction beside the value that it replaces is missed.",
    "toll-11": "An idiom with a casualty word is read as a count.",
    "toll-15": "An increment without a numeral is missed.",
}


def list_failures(harness, case):
    """Return the expectations of `case` that a story does not meet."""
    harness.change_settings(query=case["query"])
    failures = []
    for index, article in enumerate(case["articles"]):
        [added] = harness.process_articles(
            {key: value for key, value in article.items() if key != "off_topic"}
        )
        state = harness.get_article(1, added["id"])["state"]
        if state != ("off_topic" if article.get("off_topic") else "read"):
            failures.append(f"article {index} is {state}")
    tolls = {toll["subject"]: toll["value"] for toll in harness.list_tolls(1)}
    for subject, expected in case["expect"].get("tolls", {}).items():
        if tolls.get(subject, 0) != expected:
            failures.append(f"{subject} is {tolls.get(subject)}, not {expected}")
    updates = " ".join(harness.update_texts)
    return failures + [
        f"no update has {t!r}" for t in case["expect"].get("updates_include", ()) if t not in updates
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_story_meets_its_expectations(harness, case, request):
    if reason := KNOWN_FAILURES.get(case["id"]):
        request.applymarker(pytest.mark.xfail(reason=reason))
    assert list_failures(harness, case) == []
