"""gunicorn, set up so that one worker owns the Runner and nothing outlives the master."""

import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from app import limits
from app.web.access_control import AccessPolicy
from runner.parent_monitor import exit_with_parent

if TYPE_CHECKING:
    from flask import Flask

_STOP_SIGNALS = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_DRAIN_TIMEOUT_SECONDS = 1


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, access: AccessPolicy, on_ready: Callable[[], None]) -> None:
        self._listener, self._access, self._on_ready = listener, access, on_ready
        self._resources = ExitStack()
        # Only the master keeps the writing end, so reading this pipe returns when the master is gone.
        self._master_pipe_reader, self._master_pipe_writer = os.pipe()
        super().__init__()

    def run(self) -> None:
        arbiter = Arbiter(self)
        # To gunicorn a hang-up means reload, but a closed terminal should end perex, unless under nohup.
        nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        arbiter.handle_hup = (lambda: None) if nohup else arbiter.handle_term
        arbiter.run()

    def load_config(self) -> None:
        settings = {
            "bind": f"fd://{self._listener.detach()}",
            "workers": 1,  # Each would start a Runner of its own.
            "worker_class": "gthread",
            "threads": limits.SERVER_THREADS,
            "keepalive": 75,
            "timeout": limits.LOAD_SECONDS,
            "graceful_timeout": 5,
            "loglevel": "error",
            "control_socket_disable": True,
            "post_worker_init": self._handle_worker_start,
        }
        for name, value in settings.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        """Runs in the worker, just after the fork."""
        os.close(self._master_pipe_writer)
        exit_with_parent(lambda: os.read(self._master_pipe_reader, 1))
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

        from app.web.application import run_application

        return self._resources.enter_context(run_application(self._access))

    def _handle_worker_start(self, worker: Any) -> None:
        for signal_number in _STOP_SIGNALS:
            signal.signal(signal_number, lambda *_: self._stop_worker(worker))
        if worker.age == 1:
            self._on_ready()

    def _stop_worker(self, worker: Any) -> None:
        """Fail pending requests with a shutdown error. gunicorn would wait for them, or drop the
        connections.
        """
        for (
            signal_number
        ) in _STOP_SIGNALS:  # Ctrl-C reaches the worker twice: directly and through the master.
            signal.signal(signal_number, lambda *_: None)
        self._resources.close()
        drain_thread = threading.Thread(target=worker.tpool.shutdown)
        drain_thread.start()
        drain_thread.join(_DRAIN_TIMEOUT_SECONDS)
        os._exit(0)
