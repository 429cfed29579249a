"""Precision and recall of the sentence analysis: `python -m benchmarks.analysis DATA_DIRECTORY [SPLIT]`.

SPLIT is `test` by default. Real sentences and sentences written for the test are reported separately.
"""

import sys
from pathlib import Path

import click

from models.architectures.analysis.dataset import read_examples
from models.architectures.analysis.metrics import evaluate_heads
from models.core.analysis import ANALYSIS_MODEL, STATIC_ANALYSIS_MODEL
from models.core.bundle import Runtime, load_bundle
from models.core.catalog import SHIPPED_DIRECTORY, find_config

_STS_FILES = {"test": ("en-stsb-test", "cs-news-test"), "val": ("en-stsb-dev",)}


def main(data_directory: Path, split: str) -> None:
    paths = sorted((SHIPPED_DIRECTORY / ANALYSIS_MODEL / "labels").glob(f"*.{split}.jsonl"))
    groups = {
        "Real sentences": [path for path in paths if "written" not in path.name],
        "Written sentences": [path for path in paths if "written" in path.name],
    } | {name: [data_directory / "sts" / f"{name}.jsonl.xz"] for name in _STS_FILES[split]}
    bundles = [load_bundle(find_config(name), Runtime()) for name in (ANALYSIS_MODEL, STATIC_ANALYSIS_MODEL)]
    click.echo("| Set | Head | Positives | Precision | Recall | Static: precision | Recall |")
    click.echo("|---|---|--:|--:|--:|--:|--:|")
    for group_name, group_paths in groups.items():
        examples = read_examples(list(map(str, group_paths)), str(data_directory))
        results = [evaluate_heads(bundle, examples) for bundle in bundles]
        for head, confusion in results[0].items():
            cells = " | ".join(
                f"{result[head].precision:.2f} | {result[head].recall:.2f}" for result in results
            )
            click.echo(f"| {group_name} | `{head}` | {confusion.expected_count} | {cells} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "test")
