"""Opens the listening socket, and runs the app under gunicorn or waitress."""

import errno
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from app import limits
from app.web.access_control import AccessPolicy
from models.common.errors import InputError
from models.common.paths import get_data_directory

# A server that has just been killed may still hold the lock.
_LOCK_TIMEOUT_SECONDS = 1
# Tried in order, so that the page's origin, and with it the browser's storage, is the same at each start.
_DEFAULT_PORTS = range(5000, 5020)


@contextmanager
def lock_data_directory() -> Iterator[None]:
    """Hold the server lock: two servers on one data directory would poll each feed twice and share one
    device.
    """
    directory = get_data_directory()
    lock = FileLock(directory / "serve.lock", mode=0o600)
    try:
        lock.acquire(_LOCK_TIMEOUT_SECONDS)
    except Timeout:
        raise InputError(
            "server_already_running",
            f"Another perex serve is already running on the data directory {directory}. "
            "Use that one, stop it, or set PEREX_HOME to another directory.",
            path=str(directory),
        ) from None
    owner_pid = os.getpid()
    try:
        yield
    finally:
        if os.getpid() == owner_pid:  # gunicorn's worker is a fork, and leaves through here too.
            lock.release()


def open_listener(host: str, requested_port: int | None) -> socket.socket:
    """Listen on `requested_port`, or if that is None on the first free default port: macOS holds 5000."""
    for port in _DEFAULT_PORTS if requested_port is None else [requested_port]:
        try:
            family, *_, address = min(socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM))
            return socket.create_server(address, family=family, backlog=1024)
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                message = (
                    f"perex can't listen on {host}, port {port} ({error}). Choose another --host or --port."
                )
                raise InputError("listen_failed", message, host=host, port=port) from None
    message = f"Port {port} is already in use. Choose another, such as --port {port % 65535 + 1}."
    raise InputError("port_in_use", message, port=port)


def run_server(listener: socket.socket, access: AccessPolicy, on_ready: Callable[[], None]) -> None:
    """gunicorn does not run on Windows, and on macOS its forked worker crashes in the system's frameworks."""
    run = run_waitress if sys.platform in {"win32", "darwin"} else run_gunicorn
    run(listener, access, on_ready)


def run_waitress(listener: socket.socket, access: AccessPolicy, on_ready: Callable[[], None]) -> None:
    import waitress

    from app.web.application import run_application

    with ExitStack() as resources:
        app = resources.enter_context(run_application(access))

        def stop_server(*_: object) -> None:
            resources.close()  # Fails the pending requests, for which waitress would otherwise wait.
            raise KeyboardInterrupt

        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, stop_server)
        on_ready()
        # waitress would otherwise buffer large requests and responses in temporary files.
        buffer_bytes = 8 * limits.MAX_REQUEST_BYTES
        waitress.serve(
            app,
            sockets=[listener],
            threads=limits.SERVER_THREADS,
            max_request_body_size=2 * limits.MAX_REQUEST_BYTES,
            inbuf_overflow=buffer_bytes,
            outbuf_overflow=buffer_bytes,
            clear_untrusted_proxy_headers=False,  # X-Forwarded-For marks a client on another computer.
            _quiet=True,
        )


def run_gunicorn(listener: socket.socket, access: AccessPolicy, on_ready: Callable[[], None]) -> None:
    from app.web.gunicorn_server import Server

    Server(listener, access, on_ready).run()
