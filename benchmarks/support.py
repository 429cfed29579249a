"""How often "Who else says it" matches each kind of sentence pair.

Run as `python -m benchmarks.support DATA [SPLIT]`. SPLIT is `test` or `val`.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import click

from app.analysis import SentenceAnalyzer
from app.summary.analysis_source import AnalysisSource
from app.summary.comparison.comparator import ArticleComparator
from app.text.article import Article
from benchmarks.support_pairs import SentencePair, read_news_pairs, read_sts_pairs, read_written_pairs
from runner.inline_engine import InlineEngine

_STS_SETS = {"test": ("cs-news-test", "en-stsb-test"), "val": ("en-stsb-dev",)}


def create_analysis_sources() -> dict[str, AnalysisSource]:
    analyzer = SentenceAnalyzer(InlineEngine())
    return {"encoder": AnalysisSource(analyzer, False), "static": AnalysisSource(analyzer, True)}


def read_pair_sets(data_directory: Path, split: str) -> dict[str, list[SentencePair]]:
    return {name: list(read_sts_pairs(data_directory, name)) for name in _STS_SETS[split]} | {
        "news": list(read_news_pairs(data_directory, split)),
        "written": list(read_written_pairs(split)),
    }


def is_supported(pair: SentencePair, analysis: AnalysisSource) -> bool:
    """Return whether the second sentence of `pair` supports the first."""
    comparator = ArticleComparator([Article(text="")] * 2, pair.splits, analysis)
    return bool(comparator.compare([0], analysis)["support"][0]["others"])


def format_match_rates(pairs: Iterable[SentencePair], analysis: AnalysisSource) -> str:
    matches = defaultdict(list)
    for pair in pairs:
        matches[pair.kind].append(is_supported(pair, analysis))
    return "; ".join(
        f"{kind} {sum(results) / len(results):.1%} of {len(results)}"
        for kind, results in sorted(matches.items())
    )


def main(data_directory: Path, split: str = "test") -> None:
    pair_sets = read_pair_sets(data_directory, split)
    for model, analysis in create_analysis_sources().items():
        for name, pairs in pair_sets.items():
            click.echo(f"{model}, {name}: {format_match_rates(pairs, analysis)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
