"""Worker processes on this computer.

Each has a pipe of its own, so a worker that dies while sending a result closes that pipe. The result queue
that ProcessPoolExecutor's workers share would block its reader for ever.
"""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Self

from app.records.watchdog import StoppedProcessWatchdog
from app.records.worker_pool import Chunk, ChunkTask
from models.common.logs import configure_logging
from runner.parent_monitor import exit_with_parent

SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)
CORE_COUNT = os.process_cpu_count() or 1


class WorkerDiedError(Exception):
    """The worker process ended before it returned a result."""


class LocalWorkerPool:
    """Single-threaded processes, started on demand: records share nothing, so that is fastest."""

    crash_error = WorkerDiedError

    def __init__(self, worker_count: int | None = None) -> None:
        self.worker_count = worker_count or CORE_COUNT
        # Numerical libraries read these as they are imported, which is before a worker's own code runs.
        os.environ.update(SINGLE_THREAD_ENVIRONMENT)
        self._executor = ThreadPoolExecutor(self.worker_count)
        self._thread_state = threading.local()
        self._lock = threading.Lock()
        self._processes: list[BaseProcess] = []
        self._is_stopping = False
        self._watchdog = StoppedProcessWatchdog(lambda: [process.pid for process in self._processes])

    def __enter__(self) -> Self:
        self._watchdog.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._watchdog.close()
        self._kill_workers()

    def submit[Result](self, task: ChunkTask[Result], chunk: Chunk) -> Future[list[Result]]:
        return self._executor.submit(self._run_in_worker, task, chunk)

    def restart_workers(self) -> None:
        self._kill_workers()
        self._executor, self._is_stopping = ThreadPoolExecutor(self.worker_count), False

    def _kill_workers(self) -> None:
        with self._lock:
            processes, self._processes, self._is_stopping = self._processes, [], True
        for process in processes:
            process.kill()
        self._executor.shutdown(cancel_futures=True)
        for process in processes:
            process.join()

    def _run_in_worker[Result](self, task: ChunkTask[Result], chunk: Chunk) -> list[Result]:
        """Run `task` in the process that belongs to the calling thread."""
        if not hasattr(self._thread_state, "connection"):
            self._thread_state.connection = self._start_worker()
        try:
            self._thread_state.connection.send((task, chunk))
            result: list[Result] | Exception = self._thread_state.connection.recv()
        except EOFError, OSError:
            raise WorkerDiedError from None
        if isinstance(result, Exception):
            raise result
        return result

    def _start_worker(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        connection, worker_connection = context.Pipe()
        with self._lock, worker_connection:
            if not self._is_stopping:
                process = context.Process(target=_serve_tasks, args=(worker_connection,))
                process.start()
                self._processes.append(process)
        return connection


def _serve_tasks(connection: Connection) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    exit_with_parent(parent.join)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    configure_logging()
    with suppress(EOFError, ConnectionError):
        while True:
            task, chunk = connection.recv()
            try:
                result = task(chunk)
            except Exception as error:
                result = error
            connection.send(result)
