"""TLS for a local Dask cluster, in which one broken connection leaves the others open.

After a socket error, Python 3.14's `ssl` leaves an entry in OpenSSL's error queue, which belongs to the
thread. Every later read on that thread that would block then fails with the same error, on any socket. The
scheduler's connections share one thread, so a killed worker could disconnect every other peer.
"""

import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, override

from distributed import Security


def _clear_errors_after_failure[**Parameters, Result](
    method: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    @wraps(method)
    def call_method(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        try:
            return method(*args, **kwargs)
        except OSError as error:
            if not isinstance(error, ssl.SSLError):
                # `ssl` does not expose ERR_clear_error, but calls it when it refuses a cipher list.
                with suppress(ssl.SSLError):
                    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("")
            raise

    return call_method


class _IsolatedSocket(ssl.SSLSocket):
    do_handshake = _clear_errors_after_failure(ssl.SSLSocket.do_handshake)
    read = _clear_errors_after_failure(ssl.SSLSocket.read)
    send = _clear_errors_after_failure(ssl.SSLSocket.send)


class ClusterSecurity(Security):
    @override
    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _isolate_sockets(super().get_connection_args(role))

    @override
    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _isolate_sockets(super().get_listen_args(role))


def _isolate_sockets(arguments: dict[str, Any]) -> dict[str, Any]:
    arguments["ssl_context"].sslsocket_class = _IsolatedSocket
    return arguments
