"""How well boilerplate stays out of summaries: `python -m benchmarks.boilerplate DATA_DIRECTORY [MODEL...]`.

The rules were tuned on the even-numbered pages of DATA_DIRECTORY/pages; the odd ones are the test.
"""

import json
import lzma
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click
from lxml import html

from app.ingest.files import read_file
from app.summary.request import SummaryRequest
from app.summary.summarizer import Summarizer
from app.text.article import Article
from app.text.segmentation.pipeline import split_article
from models.nlp.tokenization import tokenize_words
from runner.inline_engine import InlineEngine

_HIDDEN = (
    "//head|//script|//style|//noscript|//template|//svg|//iframe|//select|//textarea|//*[@hidden]"
    "|//*[contains(translate(@style, ' ', ''), 'display:none')]"
)
_BLOCKS = re.compile(
    r"address|article|aside|blockquote|br|button|d[dlt]|div|fieldset|figcaption|figure|footer|form|h[1-6r]"
    r"|header|label|li|main|nav|[ou]l|p|pre|section|table|tr"
)


def extract_visible_text(page: str) -> str:
    """Return the text that Select All copies from `page`, including menus that a style sheet hides."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True)
    tree = html.document_fromstring(page.encode(errors="replace"), parser=parser)
    for element in tree.xpath(_HIDDEN):
        if element.getparent() is not None:
            element.drop_tree()
    for element in tree.iter():
        edge = "\n" if _BLOCKS.fullmatch(str(element.tag)) else "\t" if element.tag in {"td", "th"} else ""
        element.text = edge + re.sub(r"\s+", " ", element.text or "")
        element.tail = edge + re.sub(r"\s+", " ", element.tail or "")
    return "\n".join(filter(None, map(str.strip, tree.text_content().split("\n"))))


def is_in_body(sentence: str, body: str) -> bool:
    """Return whether 80% of the word 4-grams of `sentence` are in `body`, a space-delimited token string."""
    sentence_words = tokenize_words(sentence)
    runs = [" ".join(sentence_words[index : index + 4]) for index in range(max(1, len(sentence_words) - 3))]
    return sum(f" {run} " in body for run in runs) >= len(runs) * 0.8


def measure_body_fraction(
    summarizer: Summarizer, models: Sequence[str], articles: Sequence[Article], bodies: Sequence[str]
) -> str:
    counts: Counter[str] = Counter()
    for article, text in zip(articles, bodies, strict=True):
        body = f" {' '.join(tokenize_words(text))} "
        for model in models:
            response = summarizer.summarize(SummaryRequest(articles=(article,), sentences=3, model=model))
            selected = [entry["text"] for entry in response["sentences"] if entry["selected"]]
            counts[model] += sum(is_in_body(sentence, body) for sentence in selected)
            counts[f"{model} selected"] += len(selected)
        for sentence in split_article(article.text).sentences:
            if len(sentence.clean) > 50 and is_in_body(sentence.clean, body):
                counts.update(body=1, lost=sentence.is_boilerplate)
    fractions = [f"{model} {counts[model] / counts[f'{model} selected']:.1%}" for model in models]
    marked_fraction = counts["lost"] / counts["body"]
    return f"from the body: {', '.join(fractions)}; body marked as boilerplate {marked_fraction:.1%}"


def read_dataset(path: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def main(data_directory: Path, models: Sequence[str]) -> None:
    pages = list(read_dataset(data_directory / "pages" / "pages.jsonl.xz"))
    summarizer = Summarizer(InlineEngine())
    for half, selected in (("tuning", pages[::2]), ("test", pages[1::2])):
        saved = [read_file(page["html"].encode(errors="replace"), "page.html") for page in selected]
        pasted = [Article(text=extract_visible_text(page["html"])) for page in selected]
        for form, articles in (("saved", saved), ("pasted", pasted)):
            metrics = measure_body_fraction(summarizer, models, articles, [page["text"] for page in selected])
            click.echo(f"{half}, {len(selected)} pages, {form}: {metrics}")
    for path in sorted((data_directory / "summaries").glob("*.val.jsonl.xz")):
        marks = [
            sentence.is_boilerplate
            for record in islice(read_dataset(path), 500)
            for article in record["articles"]
            for sentence in split_article(article["text"], record["lang"]).sentences
        ]
        click.echo(
            f"{path.name}: {sum(marks)} of {len(marks)} sentences marked ({sum(marks) / len(marks):.2%})"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["lead", "perex"])
