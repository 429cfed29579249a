"""Summarises every record of a file in input order, and resumes an interrupted run."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain, islice

from pydantic_core import to_json

from app.batch.output import open_output
from app.batch.results import count_failures, count_warned_records
from app.batch.summarize_task import SummarizeTask, UnusableModelError
from app.ingest.record_files import read_article_records
from app.records.filesystem import check_distinct_files, is_parquet
from app.records.worker_pool import WorkerPool, map_in_order, split_into_chunks
from models.common.errors import InputError
from models.common.extras import require_extra
from models.core.catalog import find_summary_config


@dataclass(slots=True)
class BatchCounts:
    record_count: int = 0
    failed_count: int = 0
    warned_count: int = 0
    resumed_count: int = 0
    """How many of the records an earlier run had done."""

    def add_output(self, output_bytes: bytes) -> None:
        self.record_count += output_bytes.count(b"\n")
        self.failed_count += count_failures(output_bytes)
        self.warned_count += count_warned_records(output_bytes)


def run_batch(
    input_url: str,
    output_url: str,
    task: SummarizeTask,
    start_workers: Callable[[], AbstractContextManager[WorkerPool]],
    *,
    overwrite: bool = False,
    on_progress: Callable[[int], object] = lambda count: None,
) -> BatchCounts:
    """Write the result of `task` for each record of `input_url` to `output_url`, and return the counts.

    Existing output is replaced only by a complete run in which at least one record succeeded.
    """
    check_distinct_files(input_url, output_url)
    if is_parquet(output_url):
        require_extra("archive", "pyarrow")
    settings = to_json(
        [version("perex"), sorted(task.options.items()), find_summary_config(task.model).identity]
    )
    chunks = split_into_chunks(read_article_records(input_url, on_progress))
    first_chunks = list(islice(chunks, 1))
    counts = BatchCounts()

    def check_replacement() -> None:
        if counts.failed_count == counts.record_count:
            raise InputError(
                "no_usable_records",
                f"None of the {counts.record_count:,} records of {input_url} could be summarised, so "
                f"{output_url} is unchanged. To see the error of each record, specify a new output file.",
                path=input_url,
                record_count=counts.record_count,
            )

    with open_output(
        output_url, settings, first_chunks, overwrite=overwrite, check_replacement=check_replacement
    ) as output:
        remaining_chunks = output.skip_completed(chain(first_chunks, chunks), counts.add_output)
        counts.resumed_count = counts.record_count
        try:
            with start_workers() as workers:
                for chunk, lines in map_in_order(workers, task, remaining_chunks):
                    output.write_chunk(chunk, output_bytes := b"".join(lines))
                    counts.add_output(output_bytes)
        except UnusableModelError as error:
            raise error.cause from None
    return counts
