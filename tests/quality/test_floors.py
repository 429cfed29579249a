import json
import lzma
from pathlib import Path
from statistics import fmean, median

import pytest

from app.evaluation.rouge import compute_rouge, tokenize_for_rouge
from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from runner.inline_engine import InlineEngine

INCIDENTS = [
    json.loads(line)
    for line in lzma.decompress(Path(__file__).with_name("multiling.jsonl.xz").read_bytes()).splitlines()
]


def compute_mean_rouge_2(model, lang):
    summarizer = Summarizer(InlineEngine())
    scores = []
    for incident in (incident for incident in INCIDENTS if incident["lang"] == lang):
        response = summarizer.summarize(SummaryRequest(articles=incident["articles"], model=model, words=250))
        references = [tokenize_for_rouge(summary, lang) for summary in incident["summaries"]]
        scores.append(compute_rouge("rouge-2", tokenize_for_rouge(response["summary"], lang), references).f1)
    return fmean(scores)


@pytest.mark.parametrize(
    ("model", "lang", "floor"),
    [("perex", "cs", 0.21), ("perex", "en", 0.22), ("fast", "cs", 0.22), ("fast", "en", 0.23)],
)
def test_quality_stays_over_its_floor_and_well_over_lead(model, lang, floor):
    assert compute_mean_rouge_2(model, lang) > max(floor, 1.3 * compute_mean_rouge_2("lead", lang))


@pytest.mark.parametrize("articles", [1, 10])
def test_a_summary_with_no_length_given_is_of_a_usable_length(articles):
    summarizer = Summarizer(InlineEngine())
    words = [
        summarizer.summarize(SummaryRequest(articles=i["articles"][:articles]))["words"] for i in INCIDENTS
    ]
    assert 30 <= median(words) <= 160
    assert max(words) <= 250
