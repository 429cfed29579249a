"""Streams of on-topic and off-topic articles, for fitting and measuring the topic filter."""

import json
import lzma
import random
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from app.story.tracking.parsed_article import ParsedArticle, parse_article

CASES_DIRECTORY = Path(__file__).parents[1] / "tests" / "story" / "cases"
MULTILING_QUERIES = [
    {"en": "Indian Ocean tsunami", "cs": "tsunami v Indickém oceánu"},
    {"en": "London bombings", "cs": "bombové útoky v Londýně"},
    {"en": "British sailors held by Iran", "cs": "Britští námořníci zadržení Íránem"},
    {"en": "Tour de France 2007", "cs": "Tour de France 2007"},
    {"en": "Bali climate conference", "cs": "klimatická konference na Bali"},
    {"en": "Chile earthquake", "cs": "zemětřesení v Chile"},
    {"en": "Haiti earthquake", "cs": "zemětřesení na Haiti"},
    {"en": "Abu Ghraib prison abuse", "cs": "týrání ve věznici Abú Ghrajb"},
    {"en": "Air France crash", "cs": "nehoda letadla Air France"},
    {"en": "Beijing Olympics", "cs": "olympiáda v Pekingu"},
]
TIMELINE_QUERIES = {
    "val": {
        "finan": "financial crisis",
        "haiti": "Haiti earthquake",
        "libya": "Libya war",
        "syria": "Syria uprising",
    },
    "test": {
        "egypt": "Egypt protests",
        "h1n1": "swine flu",
        "iraq": "Iraq war",
        "mj": "Michael Jackson doctor trial",
    },
}
NEWS_SETS = {"cs": "czech_perex", "en": "cnndm"}
_TIMELINE_ARTICLES = 20
_OTHER_NEWS_ARTICLES = 60
_MAX_CHARACTERS = 2_000


class Stream(NamedTuple):
    source: str
    split: str
    query: str
    articles: list[tuple[ParsedArticle, bool]]
    """Each with whether it is on topic."""


def read_records(path: Path, limit: int | None = None) -> list[Any]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, islice(lines, limit)))


def parse_record(article: Any, *, as_teaser: bool = False) -> ParsedArticle:
    parsed = parse_article(article["text"][:_MAX_CHARACTERS], article.get("title"), 0)
    return ParsedArticle(parsed.sentences[:2], parsed.lang, 0) if as_teaser else parsed


def _interleave_articles(
    on_topic: Sequence[ParsedArticle], pools: Sequence[Sequence[ParsedArticle]], rng: random.Random
) -> list[tuple[ParsedArticle, bool]]:
    """Follow each article with an off-topic one, from each of `pools` in turn."""
    pairs = (((each, True), (rng.choice(pools[i % len(pools)]), False)) for i, each in enumerate(on_topic))
    return list(chain.from_iterable(pairs))


def read_synthetic_streams() -> Iterator[Stream]:
    for case in chain.from_iterable(map(read_records, sorted(CASES_DIRECTORY.glob("*.jsonl")))):
        articles = [(parse_record(each), not each.get("off_topic")) for each in case["articles"]]
        source = "made-up" if case["kind"].startswith("topic") else "tolls"
        yield Stream(source, case.get("split", "val"), case["query"], articles)


def read_real_streams(directory: Path) -> Iterator[Stream]:
    """Off-topic articles are half from the data set's other events, and half general news."""
    rng = random.Random(0)
    news = {
        lang: [
            r["articles"][0]
            for r in read_records(directory / f"summaries/{name}.val.jsonl.xz", _OTHER_NEWS_ARTICLES)
        ]
        for lang, name in NEWS_SETS.items()
    }
    for split, file_split in (("val", "train"), ("test", "test")):
        records = read_records(directory / f"summaries/multiling.{file_split}.jsonl.xz")
        for as_teaser in (False, True):
            events = {
                (r["lang"], int(r["id"][-1])): [parse_record(a, as_teaser=as_teaser) for a in r["articles"]]
                for r in records
                if r["lang"] in news
            }
            for (lang, number), articles in events.items():
                others = [
                    a for key, each in events.items() if key[0] == lang and key[1] != number for a in each
                ]
                pools = others, [parse_record(each, as_teaser=as_teaser) for each in news[lang]]
                translations = events["en" if lang == "cs" else "cs", number]
                bilingual = [pair[i % 2] for i, pair in enumerate(zip(articles, translations, strict=True))]
                for variant in (articles, bilingual):
                    source, query = (
                        "MultiLing teasers" if as_teaser else "MultiLing",
                        MULTILING_QUERIES[number][lang],
                    )
                    yield Stream(source, split, query, _interleave_articles(variant, pools, rng))
    timelines = {
        r["id"].split("-")[-1]: [
            parse_record(a)
            for a in r["articles"][:: len(r["articles"]) // _TIMELINE_ARTICLES][:_TIMELINE_ARTICLES]
        ]
        for r in read_records(directory / "timelines/timeline17.jsonl.xz")
    }
    for split, queries in TIMELINE_QUERIES.items():
        for name, query in queries.items():
            pools = (
                [a for other in queries if other != name for a in timelines[other]],
                list(map(parse_record, news["en"])),
            )
            yield Stream("Timeline17", split, query, _interleave_articles(timelines[name], pools, rng))
