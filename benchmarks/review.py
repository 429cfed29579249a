"""A blind review of summaries against `lead`'s. docs/quality.md describes the method.

    python -m benchmarks.review draw DATA_DIRECTORY ROUND_DIRECTORY --split val --seed 1
    python -m benchmarks.review score ROUND_DIRECTORY

`draw` writes instructions, sheets for the reader, and a key that the reader must not see. The reader adds
grades*.jsonl. `score` joins them to the key, prints the shares, and writes results.jsonl, which has no text.
"""

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, Literal

import click
from pydantic import BaseModel
from scipy.stats import binomtest

from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from app.text.article import Article
from models.common.io import read_records
from runner.inline_engine import InlineEngine

_ARTICLES_PER_LANGUAGE = 30
_MAX_ARTICLE_CHARACTERS = 6_000
_SOURCES_PER_SHEET = 5
_ARTICLE_LENGTHS: dict[str, dict[str, Any]] = {
    "automatic": {},
    "300 characters": {"characters": 300, "revise": True},
    "160 characters": {"characters": 160, "revise": True},
}
_INCIDENT_LENGTHS: dict[str, dict[str, Any]] = {"100-word briefing": {"words": 100, "revise": True}}
_INSTRUCTIONS = """\
Each source is followed by pairs of summaries at one length. Grade each summary as an editor would.

- usable: it could be printed as it is. It tells the news, is true to the source, and needs nothing else to be
  understood.
- one edit: deleting one sentence, or changing a few words, makes it usable.
- unusable: anything else. A summary that misleads, or that is marked as over its length, is always unusable.

The English sources were re-cased by a program: ignore wrong capitals, which both summaries share.
Below "usable", name the main defect: dangling reference, broken quotation, missing event or outcome, repeat,
stale figure or state, mixed sub-events, allegation without its denial, boilerplate, order, bad revision, or
over length. Then say which summary is better.

Write one line for each pair to a file named grades*.jsonl:
{"pair": 7, "a": {"grade": "usable"}, "b": {"grade": "one edit", "defect": "repeat"}, "better": "a"}
`better` is "a", "b" or "tie". A grade may also have a short "note".
"""


class SourceRecord(BaseModel):
    id: str
    lang: str
    articles: list[Article]
    summaries: list[str] = []


class KeyRecord(BaseModel):
    pair: int
    id: str
    lang: str
    length: str
    perex_side: Literal["a", "b"]
    is_identical: bool


class Grade(BaseModel):
    grade: Literal["usable", "one edit", "unusable"]
    defect: str | None = None


class GradedPair(BaseModel):
    pair: int
    a: Grade
    b: Grade
    better: Literal["a", "b", "tie"]


@click.group()
def main() -> None:
    """Draw and score a blind review."""


@main.command("draw")
@click.argument("data_directory", type=Path)
@click.argument("round_directory", type=Path)
@click.option("--split", type=click.Choice(["val", "test"]), default="val")
@click.option("--seed", default=0)
def draw_round(data_directory: Path, round_directory: Path, split: str, seed: int) -> None:
    rng, summarizer = random.Random(seed), Summarizer(InlineEngine())
    sections, key = [], list[KeyRecord]()
    for source in _sample_sources(data_directory / "summaries", split, rng):
        section = [f"# SOURCE {source.id}"]
        section += [f"[{a.published or 'undated'}] {a.title or ''}\n{a.text}" for a in source.articles]
        for length, options in (_ARTICLE_LENGTHS if len(source.articles) == 1 else _INCIDENT_LENGTHS).items():
            request = SummaryRequest(articles=tuple(source.articles), **options)
            response = summarizer.summarize(request)
            # At the automatic length, lead gets as many sentences as perex chose.
            lead_options = {} if options else {"sentences": len(response["summary"].splitlines())}
            lead_request = request.model_copy(update={"model": "lead", "revise": False} | lead_options)
            texts = [
                each["summary"] + "\n(OVER LENGTH)" * each["over_length"]
                for each in (response, summarizer.summarize(lead_request))
            ]
            side: Literal["a", "b"] = rng.choice(("a", "b"))
            first, second = texts if side == "a" else reversed(texts)
            section.append(f"## PAIR {len(key)}: {length}\na:\n{first}\n\nb:\n{second}")
            key.append(
                KeyRecord(
                    pair=len(key),
                    id=source.id,
                    lang=source.lang,
                    length=length,
                    perex_side=side,
                    is_identical=first == second,
                )
            )
        sections.append("\n\n".join(section))
    (sheet_directory := round_directory / "sheets").mkdir(parents=True)
    (sheet_directory / "INSTRUCTIONS.md").write_text(_INSTRUCTIONS, encoding="utf-8")
    for number, sheet in enumerate(batched(sections, _SOURCES_PER_SHEET, strict=False)):
        (sheet_directory / f"{number:02}.md").write_text("\n\n".join(sheet) + "\n", encoding="utf-8")
    (round_directory / "key.jsonl").write_text("".join(f"{row.model_dump_json()}\n" for row in key))


def restore_standfirst(record: SourceRecord) -> SourceRecord:
    """Return a Czech `record` with its standfirst above its text, as a reporter's paste has it."""
    if record.lang != "cs":
        return record
    [article] = record.articles
    article = article.model_copy(update={"text": f"{record.summaries[0]}\n{article.text}"})
    return record.model_copy(update={"articles": [article]})


def _sample_sources(directory: Path, split: str, rng: random.Random) -> Iterator[SourceRecord]:
    for name in ("czech_perex", "cnndm"):
        records = read_records(directory / f"{name}.{split}.jsonl.xz", SourceRecord)
        eligible = [record for record in records if len(record.articles[0].text) <= _MAX_ARTICLE_CHARACTERS]
        yield from map(restore_standfirst, rng.sample(eligible, _ARTICLES_PER_LANGUAGE))
    # MultiLing has five incidents a language and no val file, so each is drawn whole and as half.
    path = directory / f"multiling.{'test' if split == 'test' else 'train'}.jsonl.xz"
    for lang in ("cs", "en"):
        incidents = [record for record in read_records(path, SourceRecord) if record.lang == lang]
        yield from incidents
        for record in incidents:
            indices = sorted(rng.sample(range(len(record.articles)), len(record.articles) // 2))
            yield record.model_copy(update={"articles": [record.articles[index] for index in indices]})


@main.command("score")
@click.argument("round_directory", type=Path)
def score_round(round_directory: Path) -> None:
    paths = sorted(round_directory.glob("sheets/grades*.jsonl"))
    grades = {row.pair: row for path in paths for row in read_records(path, GradedPair)}
    results: list[dict[str, Any]] = []
    for row in read_records(round_directory / "key.jsonl", KeyRecord):
        graded = grades[row.pair]
        perex, lead = (graded.a, graded.b) if row.perex_side == "a" else (graded.b, graded.a)
        is_tie = row.is_identical or graded.better == "tie"
        better = "tie" if is_tie else "perex" if graded.better == row.perex_side else "lead"
        results.append(
            row.model_dump(exclude={"perex_side"})
            | {"perex": perex.model_dump(), "lead": lead.model_dump(), "better": better}
        )
    (round_directory / "results.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in results))
    click.echo("| Length | Pairs | perex usable | `lead` usable | perex preferred, ties left out |")
    click.echo("|---|--:|--:|--:|--:|")
    for length in (*_ARTICLE_LENGTHS, *_INCIDENT_LENGTHS):
        rows = [row for row in results if row["length"] == length]
        outcomes = [[row[name]["grade"] == "usable" for row in rows] for name in ("perex", "lead")]
        outcomes.append([row["better"] == "perex" for row in rows if row["better"] != "tie"])
        click.echo(f"| {length} | {len(rows)} | {' | '.join(map(_format_proportion, outcomes))} |")
    defects = Counter(row["perex"]["defect"] for row in results if row["perex"]["grade"] != "usable")
    click.echo("\nperex's defects: " + ", ".join(f"{name} {count}" for name, count in defects.most_common()))


def _format_proportion(outcomes: Sequence[bool]) -> str:
    """Return the share of true `outcomes` with its 95% Wilson interval."""
    if not outcomes:
        return "–"
    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{sum(outcomes) / len(outcomes):.0%} ({low:.0%}–{high:.0%})"


if __name__ == "__main__":
    main()
