"""`perex batch`."""

from contextlib import AbstractContextManager
from typing import Any

import click
from tqdm import tqdm

from app.batch.device import get_worker_count
from app.batch.pipeline import run_batch
from app.batch.summarize_task import SummarizeTask
from app.cli.options import add_summary_options
from app.records.filesystem import get_size
from app.records.local_pool import LocalWorkerPool
from app.records.worker_pool import WorkerPool
from app.summary.request import Options
from app.text.language import normalize_lang
from models.common.errors import InputError
from models.common.extras import require_extra
from models.common.validation import validate_model
from models.core.catalog import find_summary_config


@click.command()
@click.argument("input_url", metavar="IN")
@click.argument("output_url", metavar="OUT")
@add_summary_options
@click.option("--workers", type=click.IntRange(1), help="How many processes: one a core, or one on a GPU.")
@click.option("--dask", is_flag=True, help="Run on a Dask cluster, started on this computer.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the existing Dask cluster at this address.")
@click.option("--overwrite", is_flag=True, help="Replace OUT even if it is not the output of a batch.")
def batch(
    input_url: str,
    output_url: str,
    options: dict[str, Any],
    workers: int | None,
    dask: bool,
    scheduler: str | None,
    overwrite: bool,
) -> None:
    """Summarise every record of IN, and write one response per line to OUT.

    A record is {"id": ..., "articles": [{"text": ...}]}, and its own options override the flags. IN and OUT
    are paths or fsspec URLs of JSON Lines (also .gz or .xz) or .parquet. To resume a run that was stopped,
    rerun the same command.
    """
    if lang := validate_model(Options, options).lang:
        normalize_lang(lang)
    if dask or scheduler:
        require_extra("archive", "distributed", "cryptography")

    task = SummarizeTask(options)
    config = find_summary_config(task.model)

    def start_workers() -> AbstractContextManager[WorkerPool]:
        if not (dask or scheduler):
            return LocalWorkerPool(workers or get_worker_count(config))
        from app.records.dask_pool import open_dask_pool

        return open_dask_pool(scheduler or workers or get_worker_count(config))

    try:
        with tqdm(
            desc="Summarising", total=get_size(input_url), unit="B", unit_scale=True, disable=None
        ) as progress_bar:
            counts = run_batch(
                input_url,
                output_url,
                task,
                start_workers,
                overwrite=overwrite,
                on_progress=progress_bar.update,
            )
    except KeyboardInterrupt:
        raise InputError("interrupted", "Stopped. Rerun the command to resume.") from None
    report = f"Summarised {counts.record_count - counts.failed_count:,} of {counts.record_count:,} records."
    if counts.resumed_count:
        report += f" An earlier run had done the first {counts.resumed_count:,}."
    if counts.warned_count:
        report += f' For the {counts.warned_count:,} embargoed or incomplete, see "read_warnings".'
    if counts.failed_count:
        report += f' For the {counts.failed_count:,} that failed, see "error" in {output_url}.'
    if counts.record_count and counts.failed_count == counts.record_count:
        raise InputError("all_records_failed", report, record_count=counts.record_count)
    click.echo(report, err=True)
