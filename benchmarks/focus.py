"""Quality of `focus`: `python -m benchmarks.focus DATA_DIRECTORY [SPLIT [MAX_ARTICLES]]`.

A hash of its id puts each article in `val` (3 in 10) or `test`. A question is answered if a focused summary
of two sentences overlaps the answer. `focus_found` is also tried with a question about another article.
"""

import sys
import zlib
from pathlib import Path
from statistics import fmean

import click
from pydantic import BaseModel

from app.summary.request import SummaryRequest
from app.summary.response import SummaryResponse
from app.summary.summarizer import Summarizer
from app.text.article import Article
from models.common.io import read_records
from runner.inline_engine import InlineEngine

SETS = (("newsqa", "en"), ("xquad", "en"), ("xquad", "de"))


class Question(BaseModel):
    question: str
    lang: str
    answer_start: int
    answer_end: int


class QuestionedArticle(BaseModel):
    id: str
    text: str
    questions: list[Question]


def read_split(data_directory: Path, name: str, split: str) -> list[QuestionedArticle]:
    records = read_records(data_directory / "questions" / f"{name}.jsonl.xz", QuestionedArticle)
    return [record for record in records if (zlib.crc32(record.id.encode()) % 10 < 3) == (split == "val")]


def main(data_directory: Path, split: str, max_articles: int | None) -> None:
    summarizer = Summarizer(InlineEngine())

    def summarize_focused(article: QuestionedArticle, question: Question) -> SummaryResponse:
        request = SummaryRequest(articles=(Article(text=article.text),), focus=question.question, sentences=2)
        return summarizer.summarize(request)

    click.echo("| Set | Questions | Answered | `focus_found` | `focus_found`, another article's question |")
    click.echo("|---|--:|--:|--:|--:|")
    for name, lang in SETS:
        articles = read_split(data_directory, name, split)[:max_articles]
        answered, found_flags, false_alarms = [], [], []
        for index, article in enumerate(articles):
            for question in (q for q in article.questions if q.lang == lang):
                response = summarize_focused(article, question)
                found_flags.append(response["focus_found"])
                answered.append(
                    any(
                        s["selected"]
                        and s["start"] < question.answer_end
                        and s["end"] > question.answer_start
                        for s in response["sentences"]
                    )
                )
            for question in [q for q in articles[index - 1].questions if q.lang == lang][:4]:
                false_alarms.append(summarize_focused(article, question)["focus_found"])
        rates = " | ".join(f"{fmean(values):.3f}" for values in (answered, found_flags, false_alarms))
        click.echo(f"| {name}, {lang} | {len(answered)} | {rates} |")


if __name__ == "__main__":
    split_name = sys.argv[2] if len(sys.argv) > 2 else "test"
    main(Path(sys.argv[1]), split_name, int(sys.argv[3]) if len(sys.argv) > 3 else None)
