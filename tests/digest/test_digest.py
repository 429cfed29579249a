import io
import json

import docx
import pytest
from click.testing import CliRunner

from app.cli import main
from app.digest.leads import extract_lead
from app.limits import MAX_CHARACTERS
from app.text.article import Article

BUDGET = {
    "text": "The Senate approved next year's budget on Tuesday after a debate of eleven hours. "
    "It raises teachers' pay by six percent. The opposition voted against it.",
    "source": "Daily Post",
}
FIRE = {
    "title": "Fire destroys Westmoor paper mill",
    "text": "A fire destroyed the paper mill in Westmoor on Sunday night. Two firefighters were injured. "
    "The cause is not known.",
}
FIRE_FOLLOW_UP = {
    "text": "Police are investigating the fire that gutted Westmoor's paper mill on Sunday. "
    "Two injured firefighters have left hospital. The mill employed 200 people."
}
FIRE_IN_CZECH = {
    "text": "Papírnu ve Westmooru zničil v neděli v noci požár. Dva hasiči utrpěli zranění. "
    "Příčinu požáru policie vyšetřuje."
}
OTHER_FIRE = {
    "text": "A forest fire has forced 3,000 tourists to leave the Greek island of Rhodes. "
    "Strong winds are driving the flames towards the coast."
}


def get_indices(response):
    return [event["articles"] for event in response.json["events"]]


def test_a_digest_has_the_summary_of_each_event_by_coverage(server):
    response = server.post("/api/digest", {"articles": [BUDGET, FIRE_FOLLOW_UP, FIRE], "model": "lead"})
    assert get_indices(response) == [[1, 2], [0]]
    fire, budget = response.json["events"]
    assert fire["title"] == FIRE["title"] and budget["title"].startswith("The Senate approved")
    request = {"articles": [FIRE_FOLLOW_UP, FIRE], "model": "lead", "sentences": 2}
    assert fire["summary"] == server.post("/api/summarize", request).json


def test_the_default_groups_across_languages_and_separates_similar_events(server):
    articles = [FIRE, BUDGET, FIRE_IN_CZECH, OTHER_FIRE, FIRE_FOLLOW_UP, {"text": ""}, {"text": "…"}]
    assert get_indices(server.post("/api/events", {"articles": articles})) == [[0, 2, 4], [1], [3], [5], [6]]


def test_existing_events_are_preserved_and_extended(server):
    request = {
        "articles": [FIRE, BUDGET, FIRE, OTHER_FIRE, BUDGET],
        "events": [[2], [1, 3], [0]],
        "model": "lead",
    }
    assert get_indices(server.post("/api/events", request)) == [[2], [1, 3, 4], [0]]
    assert server.post("/api/events", {"articles": []}).json == {"events": []}


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        ("/api/events", {"articles": [FIRE], "events": [[1]]}, "invalid_input"),
        ("/api/events", {"articles": [FIRE], "events": [[0], [0]]}, "invalid_input"),
        ("/api/digest", {"articles": []}, "invalid_input"),
        ("/api/digest", {"articles": [FIRE], "model": "absent"}, "model_not_found"),
        ("/api/digest", {"articles": [FIRE, {"text": " "}]}, "digest_article_empty"),
        ("/api/digest", {"articles": [FIRE, {"text": "a" * MAX_CHARACTERS}]}, "digest_too_long"),
    ],
    ids=range(6),
)
def test_invalid_requests_name_their_cause(server, path, body, code):
    assert server.post(path, body).json["code"] == code


def test_an_export_keeps_the_order_titles_and_edits_of_its_events(server):
    options = {"model": "lead", "sentences": 1}
    events = [
        {"title": "<b>Budget</b>", "articles": [BUDGET], "struck": [{"article": 0, "start": 0}], **options},
        {"articles": [FIRE, FIRE_FOLLOW_UP], "published_labels": ["Sunday 23:00"], **options},
    ]
    content = server.post("/api/digest/export", {"events": events, "format": "docx"}).body
    paragraphs = docx.Document(io.BytesIO(content)).paragraphs
    assert [item.text for item in paragraphs if "Heading" in item.style.name] == ["<b>Budget</b>", "Event 2"]
    assert paragraphs[1].text == "It raises teachers' pay by six percent. [1]"
    assert paragraphs[-2].text == f"[1] {FIRE['title']}, Sunday 23:00"
    assert paragraphs[-1].text.startswith("[2] ")


def test_the_command_prints_what_the_api_returns(server, tmp_path):
    articles = [article | {"source": "Wire"} for article in (BUDGET, FIRE, FIRE_FOLLOW_UP)]
    (articles_path := tmp_path / "articles.jsonl").write_text("\n".join(map(json.dumps, articles)))
    arguments = ["digest", str(articles_path), "--model", "lead", "--sentences", "1"]
    expected = server.post("/api/digest", {"articles": articles, "model": "lead", "sentences": 1}).json
    assert json.loads(CliRunner().invoke(main, [*arguments, "--format", "json"]).stdout) == expected
    lines = CliRunner().invoke(main, arguments).stdout.splitlines()
    assert lines[:3] == [FIRE["title"], f"{expected['events'][0]['summary']['summary']} [1]", "Sources:"]


def test_a_lead_omits_boilerplate_and_its_title_ends_at_a_word():
    sentence = "The harbour of Westmoor was closed on Monday" + " and on the following day" * 6 + "."
    lead = extract_lead(
        Article(text=f"We use cookies to improve your experience. Accept all cookies\n\n{sentence}")
    )
    assert lead.text == sentence
    assert lead.title.endswith("…") and f"{sentence} ".startswith(f"{lead.title[:-1]} ")
