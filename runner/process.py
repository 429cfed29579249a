"""The Interface's end of one Runner process."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from queue import SimpleQueue

from runner import worker
from runner.messages import Command, Exited, OneWayQueue, Report

# CUDA does not survive a fork, and nor do the Interface's threads.
_CONTEXT = multiprocessing.get_context("spawn")
_EXIT_TIMEOUT_SECONDS = 10


class RunnerProcess:
    """Starts a Runner with two new queues. A thread serves each, so a stopped Runner blocks no caller."""

    def __init__(
        self, on_report: Callable[[RunnerProcess, Report], None], options: worker.WorkerOptions
    ) -> None:
        self._tasks = OneWayQueue[Command]()
        self._results = OneWayQueue[Report]()
        self._outbox = SimpleQueue[Command | None]()
        self._process = _CONTEXT.Process(
            target=worker.main, args=(self._tasks, self._results, options), name="perex runner", daemon=True
        )
        self._process.start()
        assert self._process.pid
        self.pid = self._process.pid
        self._tasks.reader.close()
        self._results.writer.close()
        threading.Thread(target=self._write_commands, name="task queue", daemon=True).start()
        threading.Thread(
            target=self._read_reports, args=(on_report,), name="result queue", daemon=True
        ).start()

    def send(self, command: Command) -> None:
        self._outbox.put(command)

    def is_stopped(self) -> bool:
        """Return whether a signal has stopped the process."""
        if sys.platform != "win32":
            with suppress(ChildProcessError):
                return os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WNOHANG | os.WNOWAIT) is not None
        return False

    def kill(self) -> None:
        """Kill the process, and return once its memory is released."""
        self._process.kill()
        self._process.join(_EXIT_TIMEOUT_SECONDS)
        self._outbox.put(None)

    def _write_commands(self) -> None:
        # Closing the queue ends the Runner, so a failure here reaches the Supervisor as an exit.
        with self._tasks.writer, suppress(OSError):
            while command := self._outbox.get():
                self._tasks.put(command)
                del command  # An idle thread must not retain article text.

    def _read_reports(self, on_report: Callable[[RunnerProcess, Report], None]) -> None:
        try:
            with self._results.reader as reader, suppress(EOFError, OSError):
                while reader in wait([reader, self._process.sentinel]):
                    on_report(self, self._results.get())
        finally:
            on_report(self, Exited())
