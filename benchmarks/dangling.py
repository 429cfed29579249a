"""Summaries with a defect that shows in their surface: `python -m benchmarks.dangling DATA [SPLIT]`.

The check is a word list, so that it shares no mistake with the analysis that selection relies on.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from app.summary.request import SummaryRequest
from app.summary.response import SummaryResponse
from app.summary.summarizer import Summarizer
from benchmarks.review import SourceRecord, restore_standfirst
from models.common.io import read_records
from runner.inline_engine import InlineEngine

_RECORDS_PER_LANGUAGE = 100
_LENGTHS: tuple[dict[str, int], ...] = ({}, {"characters": 300}, {"sentences": 3})
_MODELS = ("perex", "fast", "lead")
_DEPENDENT_OPENING = re.compile(
    r"(?:He|She|They|His|Her|Their|Its|These|Those|That|But|And|However|Yet|Instead|Also|Still|So"
    r"|On[ai]?|Ten|Ta|To|Ti|Ty|Jeho|Její|Jejich|Podle n(?:ěj|í|ich)|Ale|Jenže|Proto|Přesto|Naopak|Zároveň"
    r"|Dodala?|Uvedla? to|Informoval[ay]? o tom)\b"
)


@click.command()
@click.argument("data_directory", type=Path)
@click.argument("split", type=click.Choice(["val", "test"]), default="test")
def main(data_directory: Path, split: str) -> None:
    summarizer = Summarizer(InlineEngine())
    paths = [data_directory / "summaries" / f"{name}.{split}.jsonl.xz" for name in ("czech_perex", "cnndm")]
    records = [r for path in paths for r in islice(read_records(path, SourceRecord), _RECORDS_PER_LANGUAGE)]
    requests = [SummaryRequest(articles=tuple(restore_standfirst(record).articles)) for record in records]
    for model in _MODELS:
        defects = [
            set(find_defects(summarizer.summarize(request.model_copy(update={"model": model} | length))))
            for request in requests
            for length in _LENGTHS
        ]
        counts = dict(Counter(defect for found in defects for defect in found))
        click.echo(f"{model}: {sum(map(bool, defects)) / len(defects):.1%} of {len(defects)}, {counts}")


def find_defects(response: SummaryResponse) -> Iterator[str]:
    summary = response["summary"]
    if sum(map(summary.count, '"„“”')) % 2:
        yield "open quotation"
    if summary.endswith(":"):
        yield "closing colon"
    follows_gap = False
    for sentence in (s for s in response["sentences"] if not s.get("furniture")):
        if sentence["selected"] and follows_gap and _DEPENDENT_OPENING.match(sentence["text"]):
            yield "pronoun or connective after a gap"
        follows_gap = not sentence["selected"]


if __name__ == "__main__":
    main()
