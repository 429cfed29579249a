"""Identifies the local user at the other end of a loopback connection, where the system reveals it."""

import ipaddress
import os
import platform
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

type Endpoint = tuple[str, int]

_IPV4_TABLE = Path("/proc/net/tcp")
_IPV6_TABLE = Path("/proc/net/tcp6")


@cache
def can_identify_peers() -> bool:
    """Under WSL the browser runs on Windows, and its connections belong to no Linux user."""
    is_wsl = "microsoft" in platform.release().lower()
    return sys.platform == "linux" and not is_wsl and os.access(_IPV4_TABLE, os.R_OK)


def is_own_connection(client: Endpoint, server: Endpoint) -> bool:
    """Return whether the socket from `client` to `server` is open and belongs to this process's user."""
    if not can_identify_peers():
        return False
    is_ipv4 = ":" not in client[0]
    # An IPv6 socket reaches an IPv4 server through a mapped address.
    searches = [(_IPV4_TABLE, ""), (_IPV6_TABLE, "::ffff:")] if is_ipv4 else [(_IPV6_TABLE, "")]
    # A table is not a snapshot, and can skip a row when other sockets close, so a miss is retried once.
    for table, prefix in searches * 2:
        key = " ".join(_format_endpoint(prefix + host, port) for host, port in (client, server))
        with suppress(OSError), table.open() as rows:
            for row in rows:
                if key in row:
                    fields = row.split()
                    # A closed socket has inode 0, and is listed as root's.
                    return int(fields[7]) == os.geteuid() and fields[9] != "0"
    return False


def _format_endpoint(host: str, port: int) -> str:
    """The kernel prints an address as 32-bit words in native byte order."""
    words = memoryview(ipaddress.ip_address(host).packed).cast("I")
    return "".join(f"{word:08X}" for word in words) + f":{port:04X}"
