"""A story's timeline and tolls as articles are added, removed and corrected."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.story import article_processor
from app.summary.request import Options
from app.summary.summarizer import Summarizer
from app.text.article import Article
from models.common.errors import InputError
from tests.support.story_service import (
    ARTICLES,
    ENGINE,
    LEADS,
    OFF_TOPIC_ARTICLE,
    TOLL,
    FeedServer,
    StoryHarness,
    build_rss,
)

ARREST = "Police arrested the captain of the Varnholm ferry on suspicion of being drunk."
WRONG_TOLL = "The Varnholm ferry sinking has killed 120 people, a local radio station reported."


def build_article(text, hour, source="Harbour Post"):
    return {"text": text, "source": source, "published": f"2026-01-05T{hour:02}:30:00+00:00"}


def summarize_story(harness, sentence_count):
    options = Options(model="lead", sentences=sentence_count)
    return [line["text"] for line in harness.summarize_story(1, options, Summarizer(ENGINE).summarize)]


def test_restart_changes_no_later_update_and_parses_no_earlier_article(harness, tmp_path, monkeypatch):
    articles = json.loads((Path(__file__).parents[2] / "static/examples/cs.json").read_bytes())["articles"]
    harness.change_settings(query="Britští námořníci zadržení Íránem", detail=5)
    harness.process_articles(*articles)
    StoryHarness(tmp_path / "restarted").change_settings(query=harness.story["query"], detail=5)
    parsed_texts, parse_article = [], article_processor.parse_article
    monkeypatch.setattr(
        article_processor,
        "parse_article",
        lambda text, *rest: parsed_texts.append(text) or parse_article(text, *rest),
    )
    for start in range(0, len(articles), 3):
        restarted = StoryHarness(tmp_path / "restarted")
        restarted.process_articles(*articles[start : start + 3])
    assert restarted.update_texts == harness.update_texts
    assert len(harness.update_texts) > 5
    assert len(parsed_texts) == len(articles)


def test_duplicate_is_read_once_whatever_its_spacing_and_case(harness):
    [first] = harness.process_articles(ARTICLES[0])
    expected = harness.update_texts
    duplicate = {"text": "\ufeff" + ARTICLES[0]["text"].upper().replace(" ", "\r\n"), "source": "Another"}
    assert harness.process_articles(duplicate) == [{"id": first["id"], "repeated": True}]
    harness.process_articles({"text": f"{LEADS[0]} Subscribe today."})
    assert harness.update_texts == expected


@pytest.mark.parametrize(("temperature", "cost"), [("-12", "$5"), ("−12", "$5"), ("12", "£5"), ("-12", "£5")])
def test_correction_of_a_sign_or_currency_is_read(harness, temperature, cost):
    template = "The Varnholm ferry sinking happened at {} degrees, and the salvage will cost {} million."
    texts = [template.format("12", "$5"), template.format(temperature, cost)]
    assert not any(harness.process_articles({"text": text})[0]["repeated"] for text in texts)
    assert harness.update_texts == texts


def test_late_article_enters_the_history_and_does_not_lower_the_toll(harness):
    harness.process_articles(ARTICLES[3], ARTICLES[0])
    assert harness.toll_history == [12, 34]
    [late] = harness.process_articles(ARTICLES[1])
    assert harness.get_article(1, late["id"])["late"]
    assert harness.toll_history == [12, 19, 34]
    assert LEADS[1] not in harness.update_texts


@settings(max_examples=8)
@given(st.permutations(ARTICLES))
def test_toll_history_does_not_depend_on_the_order_of_arrival(tmp_path_factory, articles):
    harness = StoryHarness(tmp_path_factory.mktemp("story") / "stories.sqlite")
    for article in articles:
        harness.process_articles(article)
    assert harness.toll_history == TOLL
    assert LEADS[-1] in harness.update_texts
    harness.database.close()


@pytest.mark.parametrize("published", [None, "", "2999-01-01T00:00:00Z"])
def test_undated_or_future_article_counts_as_published_now(harness, published):
    harness.process_articles(ARTICLES[1] | {"published": published}, ARTICLES[0])
    [latest] = harness.process_articles({"text": ARTICLES[2]["text"]})
    assert not harness.get_article(1, latest["id"])["late"]
    assert harness.toll_history == TOLL[:3]


@pytest.mark.parametrize("is_one_batch", [True, False])
@pytest.mark.parametrize("hour", [8, 15])
def test_date_without_a_time_is_not_older_than_that_days_articles(harness, hour, is_one_batch):
    timed, date_only = build_article(LEADS[0], hour), ARTICLES[1] | {"published": "2026-01-05"}
    for batch in [(date_only, timed)] if is_one_batch else [(timed,), (date_only,)]:
        harness.process_articles(*batch)
    assert (harness.toll_history, harness.update_texts[:2]) == (TOLL[:2], LEADS[:2])
    export = harness.export_timeline(1, "text").decode()
    assert export.index(LEADS[0]) < export.index(LEADS[1])
    assert harness.list_updates(1)[1]["article"]["published"] == "2026-01-05"


@pytest.mark.parametrize(
    ("fields", "code"),
    [({"published": "01/02/2026"}, "ambiguous_date"), ({"published": "last Tuesday"}, "invalid_date")],
)
def test_one_invalid_article_stores_none_of_its_batch(harness, fields, code):
    with pytest.raises(InputError) as raised:
        harness.process_articles(ARTICLES[0], ARTICLES[1] | fields)
    assert (raised.value.code, raised.value.params["article"]) == (code, 2)
    assert harness.list_articles(1, limit=9) == []


def test_unreadable_article_blocks_no_other(harness, monkeypatch):
    parse_article = article_processor.parse_article
    monkeypatch.setattr(
        article_processor,
        "parse_article",
        lambda text, *rest: 1 / 0 if "19" in text else parse_article(text, *rest),
    )
    harness.process_articles(*ARTICLES)
    assert (harness.story["own_set_aside"], harness.toll_history) == (1, [12, 27, 34])


def test_model_error_leaves_articles_queued_and_is_reported(path):
    class UntrainedEngine:
        def run(self, *_):
            raise InputError("model_untrained", "Train the model first.")

    harness = StoryHarness(path, UntrainedEngine())
    harness.change_settings(method="thesis")
    harness.process_articles(*ARTICLES)
    assert (harness.story["code"], harness.story["waiting"]) == ("model_untrained", len(ARTICLES))
    harness.change_settings(method="perex")
    assert (harness.story["error"], harness.toll_history) == (None, TOLL)


def test_excluded_article_is_read_on_request(harness):
    [_, other] = harness.process_articles(ARTICLES[0], OFF_TOPIC_ARTICLE)
    assert [each["id"] for each in harness.list_articles(1, excluded=True, limit=9)] == [other["id"]]
    harness.include_article(1, other["id"])
    harness.run_pending_jobs()
    assert (harness.story["articles"], harness.story["set_aside"]) == (2, 0)


def test_article_that_the_query_alone_excluded_is_judged_again_by_the_first_accepted_one(harness):
    harness.change_settings(query="Varnholm")
    early = {
        "text": "Divers are searching the wreck of the Nordkap Star, the coastguard said.",
        "published": "2026-01-05",
    }
    with FeedServer({"/feed": build_rss([early])}) as server:
        harness.follow_feed(f"{server.url}/feed")
    assert harness.story["set_aside"] == 1
    harness.process_articles(
        {"text": "The ferry Nordkap Star sank off Varnholm. The coastguard has sent divers."}
    )
    assert (harness.story["articles"], harness.story["set_aside"]) == (2, 0)


def test_included_article_bypasses_the_topic_filter_even_after_its_exclusion(harness):
    harness.process_articles(ARTICLES[0], OFF_TOPIC_ARTICLE)
    assert not harness.add_articles(1, [Article(**OFF_TOPIC_ARTICLE)], include=True)[0]["repeated"]
    harness.run_pending_jobs()
    assert (harness.story["articles"], harness.story["set_aside"]) == (2, 0)


def test_reprocessing_makes_no_seen_update_new(harness):
    harness.process_articles(*ARTICLES)
    ids = {update["text"]: update["id"] for update in harness.list_updates(1)}
    assert harness.change_settings(seen=10**6)["seen"] == max(ids.values())
    assert harness.change_settings(seen=0)["unseen"] == 0
    harness.change_settings(query="interest rate")
    assert (harness.update_texts, harness.toll_history) == ([], [])
    harness.change_settings(query="Varnholm ferry sinking")
    assert {update["text"]: update["id"] for update in harness.list_updates(1)} == ids
    assert harness.story["unseen"] == 0


def test_struck_count_leaves_every_output_and_stays_out_until_restored(harness):
    harness.process_articles(ARTICLES[0], build_article(WRONG_TOLL, 9))
    harness.strike_count(1, "dead", 120, struck=True)
    harness.process_articles(
        build_article("Some 120 people died in the Varnholm ferry sinking, a paper said.", 10)
    )
    assert (harness.toll_history, harness.story["struck"]) == ([12], [{"subject": "dead", "value": 120}])
    outputs = [harness.export_timeline(1, "text").decode(), harness.export_atom_feed(1, "").decode()]
    assert not any(
        "120 people" in text for text in (*harness.update_texts, *outputs, *summarize_story(harness, 5))
    )
    harness.strike_count(1, "dead", 120, struck=False)
    assert (harness.toll_history, harness.story["struck"]) == ([12, 120], [])
    assert WRONG_TOLL in harness.update_texts


@pytest.mark.parametrize("is_struck_first", [True, False])
def test_struck_count_does_not_hide_the_true_toll(harness, is_struck_first):
    harness.process_articles(ARTICLES[0], build_article(WRONG_TOLL, 9))
    if not is_struck_first:
        harness.process_articles(ARTICLES[1])
    harness.strike_count(1, "dead", 120, struck=True)
    harness.process_articles(ARTICLES[1])
    assert harness.toll_history == TOLL[:2]
    assert harness.update_texts.count(LEADS[1]) == 1


def test_entered_count_is_the_toll_until_a_report_passes_it(harness):
    harness.process_articles(*ARTICLES[:2])
    [toll] = harness.enter_count(1, "dead", 17, entered=True)
    assert (toll["value"], toll["history"][-1]["sources"], bool(toll["history"][-1]["entered"])) == (
        17,
        [],
        True,
    )
    assert "Dead: 17 (entered by hand)" in harness.export_timeline(1, "text").decode()
    harness.process_articles(
        build_article("The Varnholm ferry, whose sinking killed 19 people, was old.", 20)
    )
    harness.reprocess_story(1)
    harness.process_articles(ARTICLES[2])
    assert harness.toll_history == [12, 19, 17, 27]
    harness.enter_count(1, "dead", 17, entered=False)
    assert harness.toll_history == TOLL[:3]


@pytest.mark.parametrize(
    "repeat",
    [
        ARREST,
        "The captain of the Varnholm ferry was arrested by police on suspicion of being drunk.",
        "Policie zatkla kapitána varnholmského trajektu pro podezření z opilosti.",
    ],
)
def test_removal_credits_a_fact_to_another_article_that_reports_it(harness, repeat):
    exclusive = "The Varnholm ferry had failed two safety inspections before the sinking, records show."
    harness.change_settings(detail=5)
    [_, removed] = harness.process_articles(ARTICLES[0], build_article(f"{ARREST} {exclusive}", 9))
    [other] = harness.process_articles(build_article(repeat, 10, "Coast Radio"))
    [update_id] = [update["id"] for update in harness.list_updates(1) if update["text"] == ARREST]
    harness.remove_article(1, removed["id"])
    update = harness.list_updates(1)[-1]
    assert (update["id"], update["text"], update["article"]["id"]) == (update_id, repeat, other["id"])
    assert exclusive not in harness.update_texts
    harness.process_articles(build_article(ARREST.replace("Police", "Officers"), 20))
    assert harness.list_updates(1)[-1] == update


def test_removal_keeps_a_toll_that_another_article_reports(harness):
    confirmation = (
        "Nineteen people are now known to have died on the Varnholm ferry, a minister told parliament."
    )
    [_, removed, _] = harness.process_articles(*ARTICLES[:2], build_article(confirmation, 20))
    harness.remove_article(1, removed["id"])
    assert (harness.toll_history, harness.update_texts.count(confirmation)) == (TOLL[:2], 1)


def test_summary_opens_with_the_event_and_has_only_the_current_toll(harness):
    event = "A car ferry sank in a gale off Varnholm on Monday morning."
    harness.process_articles(build_article(event, 7), *ARTICLES)
    lines = summarize_story(harness, 3)
    assert (len(lines), lines[0]) == (3, event)
    assert [lead for lead in LEADS if lead in lines] == LEADS[-1:]


@pytest.mark.parametrize(
    "retraction",
    [
        "Police did not arrest the captain of the Varnholm ferry on suspicion of being drunk.",
        "Police withdrew their earlier statement that the Varnholm ferry's captain had been drunk.",
    ],
)
def test_retracted_claim_is_marked_and_leaves_the_summary(harness, retraction):
    harness.process_articles(ARTICLES[0], build_article(ARREST, 9), build_article(retraction, 10))
    updates = {update["text"]: update for update in harness.list_updates(1)}
    assert [text for text, update in updates.items() if update["contradicted_by"]] == [ARREST]
    assert updates[ARREST]["contradicted_by"] == updates[retraction]["id"]
    assert f"[Contradicted later] {ARREST}" in harness.export_timeline(1, "text").decode()
    lines = summarize_story(harness, 5)
    assert (lines[0], ARREST in lines) == (LEADS[0], False)
