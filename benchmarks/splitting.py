"""Accuracy and speed of the splitters: `python -m benchmarks.splitting DATA_DIRECTORY`."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import click

from app.text.segmentation.pipeline import split_article
from benchmarks.boilerplate import read_dataset

type Splitter = Callable[[str, str], Sequence[str]]


def build_splitters() -> dict[str, Splitter]:
    def build_splitter(name: str) -> Splitter:
        return lambda text, lang: [s.clean for s in split_article(text, lang, splitter=name).sentences]

    splitters_by_name = {"perex": build_splitter("perex"), "pysbd": build_splitter("pysbd")}
    if find_spec("sentencex"):
        from sentencex import segment

        splitters_by_name["sentencex"] = lambda text, lang: segment(lang, text)
    return splitters_by_name


def compute_sentence_f1(split: Splitter, documents: Sequence[Sequence[str]], lang: str) -> float:
    """Return the F1 of `split` on `documents`. A sentence counts only if both boundaries match."""
    correct_count = total = 0
    for sentences in documents:
        expected, actual = (
            Counter(" ".join(sentence.split()) for sentence in side)
            for side in (sentences, split(" ".join(sentences), lang))
        )
        correct_count += (expected & actual).total()
        total += expected.total() + actual.total()
    return 2 * correct_count / total


def measure_milliseconds_per_article(split: Splitter, texts: Sequence[str], lang: str) -> float:
    """Return the CPU time of `split` per 600 words of `texts`, after one warm-up call."""
    split(texts[0][:5_000], lang)
    start = time.process_time()
    for text in texts:
        split(text, lang)
    return (time.process_time() - start) * 1000 * 600 / sum(len(text.split()) for text in texts)


def main(data_directory: Path) -> None:
    treebank = list(read_dataset(data_directory / "sentences" / "pud.jsonl.xz"))
    for lang, name in (("cs", "czech_perex"), ("en", "cnndm")):
        documents = [record["sentences"] for record in treebank if record["lang"] == lang]
        news = islice(read_dataset(data_directory / "summaries" / f"{name}.val.jsonl.xz"), 50)
        texts = [record["articles"][0]["text"] for record in news]
        for splitter, split in build_splitters().items():
            click.echo(
                f"{lang} {splitter:10} F1 {compute_sentence_f1(split, documents, lang):.1%}; "
                "ms per 600 words: "
                f"{measure_milliseconds_per_article(split, texts, lang):.2f} apart, "
                f"{measure_milliseconds_per_article(split, [' '.join(texts)], lang):.2f} as one text"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
