import os
import signal

import pytest
from hypothesis import settings

from tests.support.server import Server

# Tests run beside servers and Runners, whose cores a spinning thread would take.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Started in the background or by nohup, pytest ignores these, and so would each process that a test signals.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True, scope="session")
def _isolate_user_data(tmp_path_factory):
    """Covers fixtures that outlive one test."""
    os.environ["PEREX_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ.pop("PEREX_TOKEN", None)


@pytest.fixture(autouse=True)
def perex_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PEREX_HOME", str(home))
    return home


@pytest.fixture
def start_server(perex_home, tmp_path_factory):
    """Starts servers on the test's own data directory: `start_server(*arguments, env={...})`."""
    servers = []

    def start_test_server(*arguments, **options):
        servers.append(Server(tmp_path_factory.mktemp("server"), arguments, **options))
        return servers[-1]

    yield start_test_server
    for server in servers:
        server.kill()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all the tests that leave it as they found it. Its data directory is `server.home`."""
    directory = tmp_path_factory.mktemp("server")
    shared_server = Server(directory, env={"PEREX_HOME": str(directory / "home")})
    yield shared_server
    shared_server.stop()
