"""What is read from saved news pages: `python -m benchmarks.news_pages DATA_DIRECTORY [--misses]`.

The extractor was tuned on the even-numbered pages of each set; the odd ones are the test.
"""

import re
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from app.ingest.files import read_file
from app.text.segmentation.pipeline import split_article
from benchmarks.boilerplate import read_dataset

_MIN_RECALL = 0.8


def count_ngrams(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[index : index + 4]) for index in range(max(len(words) - 3, 1)))


def compute_recall(expected: str, actual: str) -> float:
    expected_ngrams = count_ngrams(expected)
    return (expected_ngrams & count_ngrams(actual)).total() / expected_ngrams.total()


def check_page(page: Mapping[str, Any]) -> dict[str, float]:
    """Return each metric that `page` has an expected value for. Only selectable sentences count as read."""
    article = read_file(page["html"].encode(errors="replace"), "page.html")
    sentences = split_article(article.text, title=article.title).sentences
    text = " ".join(sentence.clean for sentence in sentences if not sentence.is_boilerplate)
    metrics: dict[str, float] = {
        "body": compute_recall(page["text"], text) >= _MIN_RECALL,
        "precision": compute_recall(text, f"{page.get('standfirst') or ''} {page['text']}"),
        "recall": compute_recall(page["text"], text),
    }
    if page.get("standfirst"):
        prose = " ".join(s.clean for s in sentences if not (s.is_boilerplate or s.is_heading))
        metrics["standfirst"] = compute_recall(page["standfirst"], prose) >= _MIN_RECALL
    if page.get("title"):
        metrics["title"] = (article.title or "").split() == page["title"].split()
    if page.get("published"):
        metrics["date"] = (article.published or "")[:10] == page["published"]
        metrics["wrong date"] = bool(article.published) and not metrics["date"]
    return metrics


def main(data_directory: Path, *, prints_misses: bool) -> None:
    for dataset_name in ("news-pages", "pages"):
        files = [list(read_dataset(path)) for path in sorted((data_directory / dataset_name).glob("*.xz"))]
        for parity, half in enumerate(("tuning", "test")):
            results = {page["id"]: check_page(page) for pages in files for page in pages[parity::2]}
            means = []
            for name in ("standfirst", "body", "title", "date", "wrong date", "precision", "recall"):
                if values := [metrics[name] for metrics in results.values() if name in metrics]:
                    means.append(f"{name} {sum(values) / len(values):.1%} of {len(values)}")
            click.echo(f"{dataset_name}, {half}: {'; '.join(means)}")
            for page_id, metrics in results.items() if prints_misses and half == "tuning" else ():
                if misses := [
                    name for name, value in metrics.items() if value < 0.8 and name != "wrong date"
                ]:
                    click.echo(f"  {page_id}: {', '.join(misses)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), prints_misses="--misses" in sys.argv)
