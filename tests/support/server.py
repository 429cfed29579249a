"""Runs a real `perex serve` in a subprocess, and sends it requests."""

import http.client
import json
import os
import re
import signal
import subprocess
import sysconfig
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

PEREX = str(Path(sysconfig.get_path("scripts"), "perex"))
TEST_TIMEOUT_SECONDS = 90

type StringMap = dict[str, str] | None


def wait_until[Value](condition: Callable[[], Value], timeout_seconds: float = TEST_TIMEOUT_SECONDS) -> Value:
    """Poll `condition` and return its first truthy value, or fail after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} never came true"
        time.sleep(0.02)
    return value


def has_exited(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


@dataclass
class HttpResponse:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class Server:
    def __init__(
        self,
        directory: Path,
        arguments: Sequence[str] = (),
        env: StringMap = None,
        command: Sequence[str] = (PEREX,),
        cwd: Path | None = None,
    ) -> None:
        self._command, self._arguments, self._cwd = command, arguments, cwd
        self._env = os.environ | (env or {})
        self._log = directory / "serve.log"
        self.home = Path(self._env["PEREX_HOME"])
        self.port = 0
        self.start()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8")

    def start(self) -> None:
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*self._command, "serve", "--port", str(self.port), *self._arguments],
                env=self._env,
                cwd=self._cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        address_pattern = re.compile(r"http://\S+:(\d+)/")
        wait_until(lambda: address_pattern.search(self.log) or self.process.poll() is not None)
        address = address_pattern.search(self.log)
        assert address, self.log
        self.port = int(address[1])

    def list_processes(self) -> list[psutil.Process]:
        """Return the server's processes, gunicorn's master first."""
        master = psutil.Process(self.pid)
        return [master, *master.children(recursive=True)]

    def stop(self) -> None:
        """Stop the server with SIGINT, as Ctrl-C does."""
        self._terminate(lambda: os.killpg(self.pid, signal.SIGINT))

    def kill(self) -> None:
        self._terminate(self.process.kill)

    def restart(self) -> None:
        self.stop()
        self.start()

    def _terminate(self, send_signal: Callable[[], None]) -> None:
        if self.process.poll() is None:
            processes = self.list_processes()
            send_signal()
            self.process.wait(TEST_TIMEOUT_SECONDS)
            wait_until(lambda: all(map(has_exited, processes)))

    def get(self, path: str, headers: StringMap = None) -> HttpResponse:
        return self.request("GET", path, None, headers)

    def post(self, path: str, body: Any, headers: StringMap = None) -> HttpResponse:
        return self.request("POST", path, json.dumps(body) if isinstance(body, dict) else body, headers)

    def request(self, method: str, path: str, body: Any = None, headers: StringMap = None) -> HttpResponse:
        with closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=TEST_TIMEOUT_SECONDS)
        ) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return HttpResponse(response.status, response.headers, response.read())
