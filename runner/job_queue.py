"""The jobs that wait for the Runner, in round-robin order. Only the Supervisor's loop accesses them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from models.common.errors import PerexError
from runner.errors import BusyError

if TYPE_CHECKING:
    from models.core.config import ModelConfig
    from runner.engine import RequestContext

_CHARACTERS_PER_SIZE_UNIT = 400


@dataclass(frozen=True, slots=True)
class ModelKey:
    """Identifies a config together with its current weights: retraining changes the key."""

    config: ModelConfig = field(compare=False)
    identity: Hashable

    @classmethod
    def from_config(cls, config: ModelConfig) -> Self:
        return cls(config, config.identity)


def estimate_size(item: object) -> int:
    """Return the approximate number of sentences in `item`, which determines a model's run time."""
    match getattr(item, "sentences", item):
        case str() as text:
            return 1 + len(text) // _CHARACTERS_PER_SIZE_UNIT
        case tuple() | list() as parts:
            return sum(map(estimate_size, parts)) or 1
        case _:
            return 1


@dataclass(eq=False, slots=True)
class Job:
    """One call of `Engine.run`. A long list of inputs is split over several tasks."""

    model: ModelKey
    inputs: Sequence[Any]
    sizes: list[int]
    context: RequestContext
    future: Future[list[Any]] = field(default_factory=Future)
    outputs: list[Any] = field(default_factory=list)
    waiting_since: float = 0
    is_retry: bool = False
    """Whether a Runner died while running it. It is retried once, alone and in smaller batches."""
    preemption_count: int = 0
    awaits_download: bool = False

    @property
    def is_auxiliary(self) -> bool:
        return self.model.config.is_auxiliary

    @property
    def is_exclusive(self) -> bool:
        return self.is_retry or self.preemption_count > 0

    @property
    def next_size(self) -> int:
        return self.sizes[len(self.outputs)]

    def get_next_inputs(self, capacity: int) -> tuple[list[Any], int]:
        """Return as many remaining inputs as fit in `capacity`, but at least one, and their total size."""
        start = len(self.outputs)
        stop, size = start + 1, self.sizes[start]
        while stop < len(self.sizes) and size + self.sizes[stop] <= capacity:
            size += self.sizes[stop]
            stop += 1
        return list(self.inputs[start:stop]), size


@dataclass(slots=True)
class Batch:
    jobs: list[Job] = field(default_factory=list)
    groups: list[list[Any]] = field(default_factory=list)
    size: int = 0


class Backlog:
    """Holds every unfinished job, running ones included, grouped by client in round-robin order."""

    def __init__(self, max_jobs: int, max_jobs_per_client: int) -> None:
        self._max_jobs = max_jobs
        self._max_jobs_per_client = max_jobs_per_client
        self._jobs_by_client: dict[str, list[Job]] = {}

    def __iter__(self) -> Iterator[Job]:
        return iter([job for jobs in self._jobs_by_client.values() for job in jobs])

    def list_runnable(self) -> list[Job]:
        return [job for job in self if not job.awaits_download]

    def add_job(self, job: Job) -> None:
        client_jobs = self._jobs_by_client.get(job.context.client, [])
        if (
            len(client_jobs) >= self._max_jobs_per_client
            or sum(map(len, self._jobs_by_client.values())) >= self._max_jobs
        ):
            job.future.set_exception(
                BusyError("backlog_full", "Too many requests are waiting. Try again in a few seconds.")
            )
        else:
            self._jobs_by_client[job.context.client] = [*client_jobs, job]

    def finish_job(self, job: Job, error: PerexError | None = None) -> None:
        if job.future.done():  # It was cancelled while it ran.
            return
        self._jobs_by_client[job.context.client].remove(job)
        if not self._jobs_by_client[job.context.client]:
            del self._jobs_by_client[job.context.client]
        if error:
            job.future.set_exception(error)
        else:
            job.future.set_result(job.outputs)

    def fail_jobs(self, error: PerexError, predicate: Callable[[Job], bool]) -> None:
        for job in filter(predicate, self):
            self.finish_job(job, error)

    def requeue_client(self, job: Job, now: float) -> None:
        """Move the client of `job` to the end of the round-robin order."""
        job.waiting_since = now
        if job.context.client in self._jobs_by_client:
            self._jobs_by_client[job.context.client] = self._jobs_by_client.pop(job.context.client)

    def build_batch(self, first_job: Job, capacity: int) -> Batch:
        """Return a batch of `first_job` and of the other jobs for its model that fit in `capacity`."""
        batch = Batch()
        other_jobs = (
            []
            if first_job.is_exclusive
            else [job for job in self.list_runnable() if job is not first_job and not job.is_exclusive]
        )
        for job in (first_job, *other_jobs):
            if job is first_job or (job.model == first_job.model and batch.size + job.next_size <= capacity):
                inputs, size = job.get_next_inputs(capacity // 8 if job.is_retry else capacity - batch.size)
                batch.jobs.append(job)
                batch.groups.append(inputs)
                batch.size += size
        return batch
