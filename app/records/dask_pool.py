"""Workers on a Dask cluster: an existing one, or one that is started on this computer."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from uuid import uuid4

import dask
from distributed import Client, Future, KilledWorker, LocalCluster

from app.limits import CLUSTER_SECONDS
from app.records.cluster_security import ClusterSecurity
from app.records.watchdog import StoppedProcessWatchdog
from app.records.worker_pool import Chunk, ChunkTask
from models.common.errors import ModelError

_LOOPBACK = "127.0.0.1"
_START_TIMEOUT_SECONDS = 10 * CLUSTER_SECONDS
_LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # The profiler's thread samples the stack a hundred times a second.
    "distributed.worker.profile.enabled": False,
}


class _OpaqueTask[Result]:
    """Opaque to Dask, which would otherwise walk the records, and log them when a task fails."""

    def __init__(self, task: ChunkTask[Result], chunk: Chunk) -> None:
        self._task, self._chunk = task, chunk

    def __call__(self) -> list[Result] | Exception:
        try:
            return self._task(self._chunk)
        except Exception as error:
            return error


class _PendingResult[Result]:
    def __init__(self, future: Future[list[Result] | Exception]) -> None:
        self._future = future

    def result(self) -> list[Result]:
        try:
            outcome: list[Result] | Exception = self._future.result()
        except CancelledError, OSError:
            raise ModelError(
                "cluster_lost", "The connection to the Dask scheduler was lost. Rerun the command to resume."
            ) from None
        except ImportError:
            raise ModelError(
                "cluster_import_failed",
                "A Dask worker can't import perex. Install this version on every one.",
            ) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


class DaskWorkerPool:
    crash_error = KilledWorker

    def __init__(self, client: Client) -> None:
        self._client = client
        self._worker_count, self._counted_at = 1, -float(CLUSTER_SECONDS)

    @property
    def worker_count(self) -> int:
        """Queried every CLUSTER_SECONDS, since a cluster may grow."""
        if monotonic() - self._counted_at > CLUSTER_SECONDS:
            self._worker_count, self._counted_at = max(sum(self._client.nthreads().values()), 1), monotonic()
        return self._worker_count

    def submit[Result](self, task: ChunkTask[Result], chunk: Chunk) -> _PendingResult[Result]:
        return _PendingResult(self._client.submit(_OpaqueTask(task, chunk), key=f"perex-{uuid4().hex}"))

    def restart_workers(self) -> None:
        """Dask restarts its workers itself."""


@contextmanager
def open_dask_pool(address_or_count: str | int) -> Iterator[DaskWorkerPool]:
    """Connect to the scheduler at `address_or_count`, or start that many local workers."""
    # Dask's own handler obeys `silence_logs`, and the root logger's would print every INFO record.
    logging.getLogger("distributed").propagate = False
    with ExitStack() as stack:
        cluster = (
            address_or_count
            if isinstance(address_or_count, str)
            else stack.enter_context(start_local_cluster(address_or_count))
        )
        try:
            client = stack.enter_context(Client(cluster, timeout=CLUSTER_SECONDS, set_as_default=False))
            client.wait_for_workers(1, timeout=_START_TIMEOUT_SECONDS)
        except (OSError, ValueError) as error:
            raise ModelError(
                "cluster_unreachable", f"Can't use the Dask cluster: {error}. Check its address and workers."
            ) from None
        yield DaskWorkerPool(client)


@contextmanager
def start_local_cluster(worker_count: int) -> Iterator[LocalCluster]:
    """Start a cluster on loopback with a one-off TLS key, since a scheduler runs any code sent to it."""
    with dask.config.set(_LOCAL_SETTINGS):
        try:
            cluster = LocalCluster(
                n_workers=worker_count,
                threads_per_worker=1,
                processes=True,
                host=_LOOPBACK,
                security=ClusterSecurity.temporary(),
                dashboard_address=None,
                worker_dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
                memory_limit=0,  # With a limit, Dask would spill article text to a temporary directory.
                silence_logs=logging.CRITICAL,
                death_timeout=_START_TIMEOUT_SECONDS,
            )
        except (OSError, RuntimeError) as error:
            raise ModelError(
                "cluster_start_failed", f"The Dask cluster did not start: {error}. Rerun the command."
            ) from None
        watchdog = StoppedProcessWatchdog(lambda: [nanny.pid for nanny in list(cluster.workers.values())])
        watchdog.start()
        try:
            yield cluster
        finally:
            watchdog.close()
            # By default Dask waits for ever. The results are complete, and its workers end with this process.
            with suppress(TimeoutError):
                cluster.close(timeout=CLUSTER_SECONDS)
