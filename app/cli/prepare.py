"""`perex prepare`."""

import sys
from contextlib import nullcontext

import click
from tqdm import tqdm

from app.evaluation.labelling import LabelTask
from app.evaluation.systems import resolve_summary_config
from app.records.filesystem import check_distinct_files, get_size, has_content
from app.records.local_pool import LocalWorkerPool
from app.records.reader import read_input_records
from app.records.worker_pool import map_in_order, split_into_chunks
from models.common.errors import InputError
from models.common.io import open_atomic


@click.command()
@click.argument("input_url", metavar="IN")
@click.argument("output_url", metavar="OUT")
@click.option("--workers", type=click.IntRange(1), help="How many processes. By default, one for each core.")
@click.option("--teacher", metavar="MODEL", help="Add this model's probabilities as soft labels.")
@click.option("--overwrite", is_flag=True, help="Replace OUT if it exists.")
def prepare(
    input_url: str, output_url: str, workers: int | None, teacher: str | None, overwrite: bool
) -> None:
    """Turn articles with abstracts or standfirsts into labelled data for `perex train`.

    IN has one JSON object a line, such as {"text": "...", "summary": "..."}. IN and OUT are paths or fsspec
    URLs, compressed if they end in .gz or .xz.
    """
    check_distinct_files(input_url, output_url)
    if not overwrite and has_content(output_url):
        raise InputError(
            "output_exists",
            f"Output file {output_url} exists. Pass --overwrite to replace it.",
            path=output_url,
        )
    task = LabelTask(resolve_summary_config(teacher) if teacher else None)
    labelled_count = invalid_count = 0
    with (
        tqdm(total=get_size(input_url), unit="B", unit_scale=True, disable=None) as progress_bar,
        nullcontext(sys.stdout.buffer) if output_url == "-" else open_atomic(output_url) as output,
        LocalWorkerPool(workers) as pool,
    ):
        for _, results in map_in_order(
            pool, task, split_into_chunks(read_input_records(input_url, progress_bar.update))
        ):
            for result in results:
                if isinstance(result, bytes):
                    output.write(result)
                    labelled_count += 1
                else:
                    progress_bar.write(f"{input_url}, {result}", file=sys.stderr)
                    invalid_count += 1
        if not labelled_count:
            raise InputError(
                "no_records", f"{input_url} has no usable record, so nothing was written.", path=input_url
            )
    if invalid_count:
        raise InputError(
            "invalid_records",
            f"Labelled {labelled_count:,} records in {output_url}, "
            f"and left out the {invalid_count:,} named above.",
            invalid_count=invalid_count,
        )
    click.echo(f"Labelled {labelled_count:,} records in {output_url}.", err=True)
