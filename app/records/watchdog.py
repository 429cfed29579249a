"""Kills worker processes that a signal has stopped, so that their records are retried."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from app.limits import STOPPED_WORKER_SECONDS

_POLL_COUNT = 20
"""Consecutive polls that must find a process stopped. CPU limiters stop a process for moments at a time."""


class StoppedProcessWatchdog(threading.Thread):
    """Kills each child of `get_pids()` that stays stopped for STOPPED_WORKER_SECONDS.

    It counts polls rather than time, so suspending the whole command (Ctrl-Z) kills nothing.
    """

    def __init__(self, get_pids: Callable[[], Iterable[int | None]]) -> None:
        super().__init__(daemon=True)
        self._get_pids = get_pids
        self._closed = threading.Event()

    def run(self) -> None:
        if sys.platform == "win32":  # It has no stop signal.
            return
        stopped_polls: dict[int, int] = {}
        while not self._closed.wait(STOPPED_WORKER_SECONDS / _POLL_COUNT):
            stopped_polls = {
                pid: stopped_polls.get(pid, 0) + 1 for pid in self._get_pids() if pid and _is_stopped(pid)
            }
            for pid, poll_count in stopped_polls.items():
                if poll_count >= _POLL_COUNT:
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)

    def close(self) -> None:
        self._closed.set()


def _is_stopped(pid: int) -> bool:
    try:
        return os.waitid(os.P_PID, pid, os.WSTOPPED | os.WNOHANG | os.WNOWAIT) is not None
    except ChildProcessError:
        return False
