"""`python -m benchmarks.speed DATA`."""

import os
import pkgutil
import platform
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from app.evaluation.tables import format_table
from benchmarks.speed.bench import Bench, Corpus
from models.common.errors import PerexError

# Each row's module is imported only if the row runs, so that one row needs only its own libraries.
HEADLINE_ROWS = {
    "default": "speed.ratios:measure_default_model",
    "fast": "speed.ratios:measure_fast_model",
    "swap": "speed.ratios:measure_swaps",
    "percent": "speed.ratios:measure_long_selection",
    "stream": "speed.resources:measure_story_throughput",
    "memory": "speed.resources:measure_peak_memory",
}
ROWS = HEADLINE_ROWS | {
    "http": "speed.resources:measure_http_overhead",
    "cold": "speed.ratios:measure_cold_start",
    "length": "speed.ratios:measure_length_change",
    "growth": "speed.resources:measure_growth",
    "batch": "speed.resources:measure_batch_throughput",
    "thesis": "speed.ratios:measure_thesis_models",
    "gpu": "speed.gpu:measure_gpu",
    "readers": "speed.features:measure_parsers",
    "splitting": "speed.features:measure_splitters",
    "options": "speed.features:measure_summary_options",
    "exporting": "speed.features:measure_exports",
    "following": "speed.features:measure_follow_command",
    "workbench": "speed.features:measure_dataset_commands",
    "page": "page:measure_page",
}


@click.command()
@click.argument(
    "data_directory", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--row", "row_names", multiple=True, type=click.Choice(list(ROWS)), help="Only this. Repeatable."
)
@click.option("--headline", is_flag=True, help=f"Only the rows {', '.join(HEADLINE_ROWS)}.")
@click.option("--quick", is_flag=True, help="One small input for each row: a check, not a measurement.")
def main(data_directory: Path, row_names: Sequence[str], headline: bool, quick: bool) -> None:
    """Time perex and its peers on the articles in DATA, each seen once, and print Markdown tables."""
    # Without bytecode, every fresh process would compile its libraries again, and the peers have more.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    tables: dict[str, list[dict[str, str]]] = defaultdict(list)
    failures = []
    with (
        TemporaryDirectory() as scratch,
        closing(Bench(Corpus(data_directory), Path(scratch), quick)) as bench,
    ):
        os.environ["PEREX_HOME"] = scratch
        for name in [*(HEADLINE_ROWS if headline else ()), *row_names] or ROWS:
            try:
                for row in pkgutil.resolve_name(f"benchmarks.{ROWS[name]}")(bench):
                    click.echo("  ".join(row.cells.values()), err=True)
                    tables[row.table].append(row.cells)
            except PerexError as error:
                failures.append(f"{name}: {error}")
            except subprocess.CalledProcessError as error:
                failures.append(f"{name}: {error.stderr.decode()[-1000:]}")
    click.echo(f"{os.process_cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for title, rows in tables.items():
        cells = [list(row.values()) for row in rows]
        text_column_count = 2 if title in ("Ratios", "Features") else 1
        click.echo(f"\n## {title}\n\n{format_table(list(rows[0]), cells, left=text_column_count)}")
    if failures:
        raise click.ClickException("\n".join(failures))


if __name__ == "__main__":
    main()
