"""Which sentences become updates."""

import json
import lzma
from pathlib import Path

import pytest

from app.story.tracking.update_selector import DETAIL_LEVELS
from tests.story.sample_articles import FERRY, create_tracker, list_updates, track_articles

MULTILING = Path(__file__).parents[1] / "quality" / "multiling.jsonl.xz"
SAILORS_QUERIES = {"cs": "Britští námořníci zadržení Íránem", "en": "British sailors held by Iran"}


@pytest.fixture(scope="module", params=SAILORS_QUERIES)
def sailors(request):
    """A real story's articles and query."""
    with lzma.open(MULTILING) as lines:
        [story] = [r for r in map(json.loads, lines) if r["id"] == f"multiling-{request.param}-M002"]
    return story["articles"], SAILORS_QUERIES[request.param]


def track_hourly(texts, query, detail=3):
    articles = [{"text": text, "published": f"2027-01-04T1{hour}:00Z"} for hour, text in enumerate(texts)]
    return track_articles(articles, query, detail)


def test_updates_do_not_depend_on_later_articles(sailors):
    articles, query = sailors
    expected = list(map(list_updates, track_articles(articles, query)))
    assert sum(map(bool, expected)) >= 6
    assert list(map(list_updates, track_articles(articles[:4], query))) == expected[:4]


def test_update_count_rises_with_detail(sailors):
    counts = [sum(len(r.updates) for r in track_articles(*sailors, detail)) for detail in DETAIL_LEVELS]
    assert counts == sorted(set(counts))
    assert 0 < 2 * counts[0] < counts[-1]


@pytest.mark.parametrize("is_dated", [True, False])
def test_each_development_is_emitted(is_dated):
    results = track_articles(FERRY if is_dated else [{"text": article["text"]} for article in FERRY])
    assert [result.updates[0].text for result in results] == [a["text"].split(". ")[0] + "." for a in FERRY]


FERRY_REVISIONS = [
    ("The Port Alder ferry sank on Monday, killing {} people.", "12", "15", "figure"),
    ("The sunken Port Alder ferry was carrying {} passengers.", "240", "310", "figure"),
    ("The air around the Port Alder ferry was at {} degrees that night.", "12", "-12", "figure"),
    ("Raising the Port Alder ferry will cost its owner {}5 million.", "$", "£", "figure"),
    ("Police {} the captain of the Port Alder ferry.", "arrested", "did not arrest", "denial"),
    ("Police {} the captain of the Port Alder ferry.", "arrested", "denied arresting", "denial"),
    ("The captain of the Port Alder ferry {} drunk.", "wasn't", "was", "denial"),
]
FIRE_REVISIONS = [
    ("Při požáru haly v Ostravě {}.", "zemřeli tři lidé", "zemřelo pět lidí", "figure"),
    ("Požár haly v Ostravě způsobil škodu {} milionů korun.", "20", "85", "figure"),
    ("Policie po požáru v Ostravě {} majitele haly.", "zadržela", "nezadržela", "denial"),
    ("Požár haly v Ostravě {} podle hasičů založen úmyslně.", "byl", "nebyl", "denial"),
]


@pytest.mark.parametrize(
    ("query", "template", "before", "after", "reason"),
    [
        *(("Port Alder ferry", *revision) for revision in FERRY_REVISIONS),
        *(("požár v Ostravě", *revision) for revision in FIRE_REVISIONS),
    ],
)
def test_changed_quantity_or_denial_is_emitted_once(query, template, before, after, reason):
    old, new = template.format(before), template.format(after)
    first, *later = map(list_updates, track_hourly([old, old.replace(".", " ."), new, new, old], query, 1))
    assert [text for _, text in first] == [old]
    assert later == [[], [(reason, new)], [], []]


@pytest.mark.parametrize(
    "paraphrase",
    [
        "On Monday a ferry sank off Port Alder, killing twelve people.",
        "A ferry sank off Port Alder on Monday, killing more than 10 people.",
        "A ferry sank off Port Alder on Monday, killing 12 people, and the owner would not comment.",
        "U Port Alderu se v pondělí potopil trajekt, zahynulo 12 lidí.",
    ],
)
def test_paraphrase_is_not_emitted(paraphrase):
    assert track_articles([FERRY[0], {"text": paraphrase}])[1].updates == []


def test_one_person_below_the_lead_starts_no_toll():
    lead = (
        "The coroner has ruled on the singer's case. His doctor may be charged. Lawyers declined to comment."
    )
    aside = "In the US, homicide refers to the killing of one person by another."
    assert track_articles([{"text": f"{lead} {aside}"}], "singer doctor trial")[0].reports == []


def test_duplicate_article_adds_no_update_at_a_higher_detail():
    tracker = create_tracker()
    assert track_articles(FERRY[1:2], detail=1, tracker=tracker)[0].updates
    duplicate = {"text": FERRY[1]["text"].replace(". ", ".\n"), "published": "2027-01-09"}
    assert track_articles([duplicate], detail=5, tracker=tracker)[0].updates == []


def test_late_article_adds_its_news_but_not_its_outdated_toll():
    news = "Diesel from the sunken Port Alder ferry has polluted a nature reserve."
    article = {
        "text": f"The Port Alder ferry disaster has killed 20 people. {news}",
        "published": "2027-01-05",
    }
    result = track_articles([*FERRY, article], detail=5)[-1]
    assert (result.is_late, list_updates(result)) == (True, [("new", news)])
    assert [report.value for report in result.reports] == [20]


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        (
            "Renwick fraud trial",
            [
                "Banker Paul Renwick went on trial for fraud in Leeds on Monday.",
                "Prosecutors asked the jury to find the banker Paul Renwick guilty of fraud.",
                "The jury found the banker Paul Renwick guilty of fraud.",
            ],
        ),
        (
            "volba hejtmana Vysočina",
            [
                "Zastupitelé Vysočiny budou v úterý volit nového hejtmana.",
                "Hejtmankou Vysočiny se podle koalice má stát Jana Kolářová.",
                "Hejtmankou Vysočiny byla zvolena Jana Kolářová.",
            ],
        ),
    ],
)
def test_outcome_in_familiar_words_is_emitted_at_the_lowest_detail(query, texts):
    assert [update.text for update in track_hourly(texts, query, 1)[-1].updates] == texts[-1:]


def test_date_line_is_not_the_lead():
    lead = "Rumuni vybrali v televizním pořadu peníze pro oběti tsunami."
    [result] = track_articles([{"text": f"Úterý, 18. ledna 2005.\n\n{lead}"}], "tsunami")
    assert list_updates(result) == [("new", lead)]


def test_recap_months_later_is_not_emitted():
    texts = {
        "2026-02-09": "Paul Renwick has pleaded not guilty to a charge of fraud and is awaiting trial.",
        "2026-03-16": "Prosecutors in Leeds say that Renwick emptied the accounts of elderly customers.",
        "2026-11-09": "The family of Paul Renwick gave an interview on Monday. His wife spoke of debts."
        " Their house has been sold. Paul Renwick has been charged with fraud and is awaiting trial.",
    }
    articles = [{"text": text, "published": date} for date, text in texts.items()]
    updates = track_articles(articles, "Renwick fraud trial", 5)[-1].updates
    assert updates
    assert not any("awaiting trial" in update.text for update in updates)


def test_later_measurement_retracts_no_old_update():
    texts = {
        "2010-02-27": "Zemětřesení o magnitudě 8,8 bylo zaznamenáno v sobotu v Chile.",
        "2010-07-15": "Další velký otřes o magnitudě 6,5 otřásl Chilem časně ve středu."
        " Seismologická služba Chilské univerzity změřila magnitudu otřesu jako 6,6.",
    }
    articles = [{"text": text, "published": date} for date, text in texts.items()]
    updates = track_articles(articles, "zemětřesení v Chile")[-1].updates
    assert updates
    assert not any(update.contradicted for update in updates)


def test_age_in_a_later_article_starts_no_toll():
    texts = [
        "The trial of the singer's doctor opened in Los Angeles.",
        "The trial was delayed. Lawyers asked for time. Dr Murray has pleaded not guilty to a charge of"
        " involuntary manslaughter in Jackson's June 2009 death at 50.",
    ]
    assert track_hourly(texts, "singer doctor trial")[-1].reports == []
