import os
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from app.web.server import open_listener
from tests.support.fake_model import PEREX_WITH_FAKE_MODEL, add_fake_model
from tests.support.server import PEREX, has_exited, wait_until

PAYLOAD = {"articles": [{"text": "wait for the ferry, please."}], "model": "slow"}


@pytest.fixture
def busy_server(start_server):
    """A server in the middle of a task, the response's future, its Runner and the model's directory."""
    directory = add_fake_model("slow").directory
    server = start_server(command=PEREX_WITH_FAKE_MODEL)
    with ThreadPoolExecutor(1) as pool:
        response = pool.submit(server.post, "/api/summarize", PAYLOAD)
        wait_until((directory / "wait").exists)
        yield server, response, psutil.Process(server.get("/api/status").json["runner_pid"]), directory


def test_no_request_is_lost_to_a_killed_runner(busy_server):
    _, response, runner, directory = busy_server
    runner.kill()
    (directory / "go").touch()
    assert response.result().json["summary"] == PAYLOAD["articles"][0]["text"]


def test_no_process_outlives_a_killed_server(busy_server):
    server, _, runner, _ = busy_server
    processes = server.list_processes()
    runner.suspend()
    server.process.kill()
    wait_until(lambda: all(map(has_exited, processes)), 10)
    server.start()
    assert server.get("/api/status").status == 200


def test_a_killed_worker_ends_its_runner_and_is_replaced(busy_server):
    server, _, runner, directory = busy_server
    worker = runner.parent()
    processes = worker.children()
    runner.suspend()
    worker.kill()
    wait_until(lambda: all(map(has_exited, processes)), 10)
    (directory / "go").touch()
    assert server.post("/api/summarize", PAYLOAD).status == 200


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_server_and_fails_pending_requests(busy_server, number):
    server, response, _, _ = busy_server
    processes = server.list_processes()
    os.killpg(server.pid, number)
    assert response.result().json["code"] == "shutting_down"
    assert server.process.wait(10) == 0
    wait_until(lambda: all(map(has_exited, processes)), 10)
    assert server.log.endswith("Press Ctrl-C to stop it.\n")


def test_sigint_during_startup_prints_nothing():
    process = subprocess.Popen(
        [PEREX, "serve", "--port", "0"], stderr=subprocess.PIPE, start_new_session=True
    )
    wait_until(psutil.Process(process.pid).children)
    time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=10)[1] == b""


def test_a_port_or_data_directory_in_use_is_reported(server):
    def get_startup_error(port, **env):
        command = [PEREX, "serve", "--port", str(port)]
        return subprocess.run(
            command, env=os.environ | env, capture_output=True, text=True, timeout=60
        ).stderr

    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert "already in use" in get_startup_error(listener.getsockname()[1])
    assert "already running" in get_startup_error(0, PEREX_HOME=str(server.home))


def test_the_next_port_is_used_when_the_default_is_taken():
    with open_listener("127.0.0.1", None) as first, open_listener("127.0.0.1", None) as second:
        assert 5000 <= first.getsockname()[1] < second.getsockname()[1] < 5020


def test_waitress_serves_the_same_app(start_server):
    directory = add_fake_model("slow").directory
    select_waitress = "from app.web import server; server.run_gunicorn = server.run_waitress; "
    python, flag, program = PEREX_WITH_FAKE_MODEL
    server = start_server(command=(python, flag, select_waitress + program))
    socket.create_connection(("127.0.0.1", server.port)).close()  # An idle connection ended waitress 3.1.0.
    response = server.post("/api/summarize", PAYLOAD | {"model": "lead"})
    assert (response.status, response.headers["Server"]) == (200, "waitress")
    assert server.get("/api/stories").status == 200
    proxied = server.post("/api/fetch", {"url": server.url}, {"X-Forwarded-For": "192.0.2.7"})
    assert proxied.json["code"] == "private_address"
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(server.post, "/api/summarize", PAYLOAD)
        wait_until((directory / "wait").exists)
        server.stop()
        assert pending.result().json["code"] == "shutting_down"
    assert server.process.returncode == 0
