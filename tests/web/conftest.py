import os

import pytest

# Every Python process of a server runs this as it starts.
NETWORK_GUARD = """
import sys

def guard(event, arguments):
    if event in {"socket.connect", "socket.sendto"} or (
        event in {"socket.getaddrinfo", "socket.gethostbyname"} and arguments[0] != "127.0.0.1"
    ):
        print("CONNECTION", event, arguments, file=sys.stderr)
        raise OSError("no network in this test")

sys.addaudithook(guard)
print("guarding", file=sys.stderr)
"""


@pytest.fixture
def offline(tmp_path_factory):
    """The environment of a server that can't connect to anything, and logs each attempt."""
    directory = tmp_path_factory.mktemp("guard")
    (directory / "sitecustomize.py").write_text(NETWORK_GUARD)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(directory), os.environ.get("PYTHONPATH")]))}
