"""Distributes chunks of records to worker processes, and returns their results in input order."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Protocol

from app.limits import CHUNK_CHARACTERS, CHUNK_RECORDS
from app.records.jsonl import RecordLine
from models.common.errors import ModelError, PerexError

type Chunk = Sequence[RecordLine]


class ChunkTask[Result](Protocol):
    """A picklable function from a chunk to one result per record."""

    def __call__(self, chunk: Chunk, /) -> list[Result]: ...

    def format_failure(self, line: RecordLine, error: PerexError, /) -> Result: ...


class PendingResult[Result](Protocol):
    def result(self) -> list[Result]: ...


class WorkerPool(Protocol):
    @property
    def worker_count(self) -> int: ...

    @property
    def crash_error(self) -> type[Exception]:
        """The exception that a pending result raises if its worker died."""

    def submit[Result](self, task: ChunkTask[Result], chunk: Chunk) -> PendingResult[Result]: ...

    def restart_workers(self) -> None: ...


def split_into_chunks(lines: Iterable[RecordLine]) -> Iterator[Chunk]:
    chunk: list[RecordLine] = []
    size = 0
    for line in lines:
        chunk.append(line)
        size += len(line.text or "")
        if len(chunk) >= CHUNK_RECORDS or size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def map_in_order[Result](
    workers: WorkerPool, task: ChunkTask[Result], chunks: Iterator[Chunk]
) -> Iterator[tuple[Chunk, list[Result]]]:
    """Yield each of `chunks` with its results. To bound memory, four per worker are read ahead."""
    in_flight: deque[tuple[Chunk, PendingResult[Result]]] = deque()
    while True:
        capacity = max(4 * workers.worker_count - len(in_flight), 0)
        in_flight.extend((chunk, workers.submit(task, chunk)) for chunk in islice(chunks, capacity))
        if not in_flight:
            return
        chunk, pending = in_flight.popleft()
        try:
            yield chunk, pending.result()
        except workers.crash_error:
            workers.restart_workers()
            yield chunk, _retry_chunk(workers, task, chunk)
            in_flight = deque(
                (queued_chunk, workers.submit(task, queued_chunk)) for queued_chunk, _ in in_flight
            )


def _retry_chunk[Result](workers: WorkerPool, task: ChunkTask[Result], chunk: Chunk) -> list[Result]:
    """Run `chunk` on idle `workers`. If one dies again, isolate the record that kills it."""
    with suppress(workers.crash_error):
        return workers.submit(task, chunk).result()
    workers.restart_workers()
    if len(chunk) > 1:
        return [result for line in chunk for result in _retry_chunk(workers, task, [line])]
    try:
        workers.submit(task, []).result()
    except workers.crash_error:
        raise ModelError(
            "workers_keep_dying", "The worker processes keep dying. Run perex doctor, or lower --workers."
        ) from None
    error = ModelError(
        "record_kills_worker",
        "This record ends its worker process, probably for lack of memory. Split it up.",
    )
    return [task.format_failure(chunk[0], error)]
