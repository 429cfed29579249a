import json
from dataclasses import asdict

import pytest

from app.casualties.reports import TollReport, extract_reports
from app.casualties.tracker import TollTracker
from tests.casualties.markup import parse_counts

FIRST_ARTICLE = "[Ten|dead] died, [40|injured] were hurt and [six|missing] are missing."
FILLER = "The line is closed.\n" * 3


def parse_reports(article):
    return extract_reports([parse_counts(sentence) for sentence in article.splitlines()])


def track_articles(*articles, excluded=()):
    tracker = TollTracker(excluded)
    for source, article in enumerate(articles):
        for report in parse_reports(article):
            tracker.add(report, source)
    return tracker


def get_values(tracker, subject="dead"):
    return [step.value for step in tracker.tolls[subject].history]


@pytest.mark.parametrize(
    ("articles", "subject", "expected"),
    [
        (["The toll is [15|dead], up from [10|dead previous]."], "dead", [10, 15]),
        (["[Two|dead increment] more died."], "dead", [10, 12]),
        (["[Two|dead increment] more died."] * 3, "dead", [10, 12]),
        (["The toll is [12|dead].", "[Two|dead increment] more died."], "dead", [10, 12]),
        (["[Two|dead increment] more died.\nThe toll is now [13|dead]."], "dead", [10, 13]),
        (["[Nine|dead correction] died."], "dead", [10, 9]),
        (["[Nine|dead] died, down from [ten|dead previous]."], "dead", [10, 9]),
        (["[Nine|dead correction] died.", "[Ten|dead] died."], "dead", [10, 9]),
        (["[Nine|dead correction] died.", "[Another|dead increment] died."], "dead", [10, 9, 10]),
        (["[Seven|dead] died."], "dead", [10]),
        (["[Seven|dead] died."] * 3, "dead", [10, 7]),
        (["[The|dead] driver died."] * 4, "dead", [10]),
        (["[Three|dead part] children died.\nUp to [50|dead forecast] may have."], "dead", [10]),
        (["In 1960 a crash killed [118|dead other_event]."], "dead", [10]),
        (["[Dozens|dead] died."], "dead", [10]),
        ([FILLER + "[118|dead] died."], "dead", [10]),
        ([FILLER + "[118|dead] died."] * 2, "dead", [10, 118]),
        (["[11|dead] died.\n" + FILLER + "[20|dead] died."], "dead", [10, 11]),
        (["All [six|missing found] were found."], "missing", [6, 0]),
        (["[Everyone|missing found] is accounted for."], "missing", [6, 0]),
        (["[Two|missing found] were found."] * 2, "missing", [6, 4]),
        (["[Two|missing found] of the [five|missing previous] were found."], "missing", [6, 3]),
        (["[Two|dead increment] of the [missing|missing found] were found dead."], "missing", [6, 4]),
        (["[Two|dead increment] of the six missing were found dead."], "missing", [6, 4]),
        (["[Two|dead increment] of the six missing were found dead."], "dead", [10, 12]),
        (["[Two|dead increment] more died, and six are missing."], "missing", [6]),
        (["The figure of [ten|dead previous] was wrong.\n[Nine|dead] died."], "dead", [10, 9]),
        (["[Four|missing] are missing.", "[Six|missing] are missing."], "missing", [6, 4]),
        (["[Twelve|hospitalised] went to hospital."], "injured", [40]),
    ],
)
def test_later_articles_update_the_toll(articles, subject, expected):
    assert get_values(track_articles(FIRST_ARTICLE, *articles), subject) == expected


def test_found_people_need_a_toll_of_the_missing():
    assert track_articles("[Two|missing found] were found.").tolls == {}


@pytest.mark.parametrize("sentence", ["[A|dead] man died.", "[Nobody|injured] was hurt in the arrest."])
def test_an_episode_below_the_lead_starts_no_toll(sentence):
    assert track_articles(FILLER + sentence).tolls == {}


def test_a_repeated_value_adds_its_source():
    tracker = track_articles(FIRST_ARTICLE, "[Ten|dead] died.\nAll [ten|dead] were men.")
    assert tracker.tolls["dead"].history[-1].sources == [0, 1]


def test_an_excluded_count_stays_out_and_hides_nothing():
    articles = FIRST_ARTICLE, "[118|dead] died.", "[118|dead] died.", "[12|dead] died."
    assert get_values(track_articles(*articles)) == [10, 118]
    assert get_values(track_articles(*articles, excluded={("dead", 118)})) == [10, 12]


def test_an_entered_value_outlasts_a_stale_report():
    tracker = track_articles(FIRST_ARTICLE)
    assert tracker.set_value("dead", 8, "reporter")
    assert not tracker.add(parse_reports("[Ten|dead] died.")[0], 1)
    assert get_values(tracker) == [10, 8]


def test_only_an_earlier_total_is_superseded():
    tracker = track_articles(FIRST_ARTICLE, "[12|dead] died.")
    counts = parse_counts("[Ten|dead] or, later, [12|dead] died, up from [ten|dead previous].")
    assert [tracker.is_superseded(count) for count in counts] == [True, False, False]


def test_reports_survive_json():
    reports = parse_reports(FIRST_ARTICLE)
    assert [TollReport(**json.loads(json.dumps(asdict(report)))) for report in reports] == reports
