"""Ends a child process when its parent exits."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable

_PR_SET_PDEATHSIG = 1


def exit_with_parent(wait_for_parent: Callable[[], object]) -> None:
    """Exit this process when `wait_for_parent` returns."""
    if sys.platform == "linux":
        # PDEATHSIG also ends a process that is stopped, or blocked in native code.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def monitor_parent() -> None:
        wait_for_parent()
        os._exit(1)

    threading.Thread(target=monitor_parent, name="parent monitor", daemon=True).start()
