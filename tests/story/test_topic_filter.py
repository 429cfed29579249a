import json
from collections import Counter
from pathlib import Path

import pytest

from app.story.tracking.parsed_article import parse_article
from app.story.tracking.topic_filter import Origin, TopicFilter
from app.story.tracking.topic_terms import build_term_key, extract_names
from tests.support.story_service import ANALYZER

STREAMS = list(
    map(json.loads, (Path(__file__).with_name("cases") / "topics.jsonl").read_bytes().splitlines())
)


@pytest.mark.parametrize(
    "forms",
    [
        "Havel Havla Havlovi",
        "Haas Haase Haasovi",
        "Hůrka Hůrky Hůrce",
        "Praha Prahou Praze",
        "Haiti Haitian haitská Haiťanů",
        "Řehák Rehak",
    ],
)
def test_forms_of_a_name_have_one_key(forms):
    assert len(set(map(build_term_key, forms.split()))) == 1


@pytest.mark.parametrize(
    ("sentence", "lang", "expected"),
    [
        (
            "Her Centre Union trails Viktor Rask's Progress Front.",
            "en",
            ["Centre Union", "Viktor Rask", "Progress Front"],
        ),
        ("Obhájce Pešlové žádá nový posudek.", "cs", ["Pešlová"]),
        ("Ferry Sinks in Storm as Rescuers Search", "en", []),
    ],
)
def test_certain_names_are_extracted(sentence, lang, expected):
    keys = [name.keys for name in extract_names(sentence, lang) if name.is_certain]
    assert keys == [tuple(map(build_term_key, name.split())) for name in expected]


def test_follow_ups_are_accepted_and_similar_articles_are_excluded():
    counts = Counter()
    for stream in STREAMS:
        topic = TopicFilter(stream["query"], ANALYZER.analyze)
        for article in stream["articles"]:
            profile = topic.admit_article(parse_article(article["text"], None, 0), Origin.USER)
            counts["off_topic" if article.get("off_topic") else "on_topic", profile is not None] += 1
    assert counts["on_topic", True] > 12 * counts["on_topic", False]
    assert counts["off_topic", False] > 6 * counts["off_topic", True]
