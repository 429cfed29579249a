import errno
import json
import os
import socket
import sqlite3
import stat
import subprocess
import sys

import pytest

from app.web.access_control import AccessPolicy
from app.web.application import create_app
from app.web.peer_identity import can_identify_peers, is_own_connection
from app.web.rate_limits import ByteBudget, RateLimit
from models.common.errors import InputError
from runner.errors import BusyError


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:5000", "Origin": "http://localhost:5000"}, 200),
        ({"Host": "[::1]:5000"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.rebound.example:5000"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:5000", "Origin": "http://localhost:8080"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, 403),
    ],
)
def test_cross_origin_requests_are_rejected(server, headers, status):
    assert server.get("/api/status", headers).status == status


def test_the_page_has_a_strict_policy_and_responses_are_not_cached(server):
    page = server.get("/")
    assert page.body == server.get("/static/index.html").body
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert server.get("/api/models").headers["Cache-Control"] == "no-store"


def test_a_token_opens_the_api_and_the_page(start_server):
    server = start_server("--allow-host", "perex.example")
    token_path = server.home / "access_token"
    token = token_path.read_text()
    assert f"?token={token}" in server.log
    assert stat.S_IMODE(token_path.stat().st_mode) == 0o600
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": "perex_token=\xe9"}):
        assert server.get("/api/status", headers).status == 401
    assert (
        server.get("/api/status", {"Authorization": f"Bearer {token}", "Host": "perex.example"}).status == 200
    )

    response = server.get(f"/?token={token}")
    assert (response.status, response.headers["Location"]) == (302, "/")
    cookie, _, attributes = response.headers["Set-Cookie"].partition(";")
    assert "HttpOnly" in attributes
    assert server.get("/api/status", {"Cookie": cookie}).status == 200


@pytest.mark.skipif(
    os.geteuid() != 0 or not can_identify_peers(), reason="needs root, to act as another user"
)
def test_another_user_can_summarise_but_cannot_reach_stories(server):
    def request_as_nobody(path, *options):
        command = ["curl", "-sq", "--noproxy", "*", server.url + path, *options]
        return json.loads(subprocess.check_output(command, user=65534, cwd="/"))

    assert "token" not in server.log
    assert server.get("/api/stories").status == 200
    payload = json.dumps({"articles": [{"text": "A mill burned down."}], "model": "lead"})
    assert request_as_nobody("/api/summarize", "--json", payload)["summary"] == "A mill burned down."
    assert request_as_nobody("/api/stories")["code"] == "stories_owner_only"
    assert request_as_nobody("/api/stories/1", "-X", "DELETE")["code"] == "stories_owner_only"
    through_fetch = json.dumps({"url": f"{server.url}/api/stories"})
    assert request_as_nobody("/api/fetch", "--json", through_fetch)["code"] == "private_address"
    assert "code" not in request_as_nobody(f"/api/stories?token={(server.home / 'access_token').read_text()}")


@pytest.mark.skipif(not can_identify_peers(), reason="the system does not reveal a connection's owner")
def test_only_an_open_connection_has_an_owner():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()) as client:
            endpoints = client.getsockname(), listener.getsockname()
            assert is_own_connection(*endpoints)
        assert not is_own_connection(*endpoints)


def test_where_the_owner_is_unknown_stories_need_the_printed_token(start_server):
    without_table = "from app.web import peer_identity; peer_identity.can_identify_peers = lambda: False"
    server = start_server(
        command=(sys.executable, "-c", f"{without_table}; from app.cli import main; main()")
    )
    token = (server.home / "access_token").read_text()
    assert f"?token={token}" in server.log
    assert server.get("/static/index.html").status == server.get("/api/models").status == 200
    assert server.get("/api/stories").json["code"] == "stories_owner_only"
    cookie = server.get(f"/?token={token}").headers["Set-Cookie"].partition(";")[0]
    assert server.get("/api/stories", {"Cookie": cookie}).status == 200


def test_beyond_loopback_a_token_is_the_default(monkeypatch):
    def get_token(address, *, no_token=False):
        policy = AccessPolicy.from_listener(address, (address, 5000), names=(), no_token=no_token)
        return policy.token if policy.always_needs_token else None

    assert get_token("127.0.0.1") is get_token("::1") is get_token("0.0.0.0", no_token=True) is None
    assert len(get_token("0.0.0.0")) == 32
    assert get_token("0.0.0.0") == get_token("::")
    monkeypatch.setenv("PEREX_TOKEN", "short")
    with pytest.raises(InputError) as failure:
        get_token("0.0.0.0")
    assert failure.value.code == "token_invalid"


@pytest.mark.parametrize("client_key", ["REMOTE_ADDR", "HTTP_X_FORWARDED_FOR"])
def test_a_remote_client_cannot_fetch_a_private_address(server, client_key):
    client = create_app(AccessPolicy()).test_client()
    payload = {"url": f"{server.url}/static/index.html"}
    response = client.post("/api/fetch", json=payload, environ_base={client_key: "192.0.2.7"})
    assert response.status_code == 400
    assert response.json["code"] == "private_address"


@pytest.mark.parametrize(
    ("exception", "status", "code"),
    [
        (OSError(errno.ENOSPC, "No space"), 507, "disk_full"),
        (sqlite3.OperationalError("database or disk is full"), 507, "disk_full"),
        (ValueError("unpublished"), 500, "internal_error"),
    ],
)
def test_an_unexpected_exception_is_reported_without_its_message(caplog, exception, status, code):
    app = create_app(AccessPolicy())

    @app.get("/fault")
    def raise_exception():
        raise exception

    response = app.test_client().get("/fault")
    assert response.status_code == status
    assert response.json["code"] == code
    assert "unpublished" not in response.text + caplog.text


def test_a_rate_limit_is_per_client():
    rate = RateLimit(2, "links")
    for client_key in ("one", "one", "two"):
        rate.consume(client_key)
    with pytest.raises(BusyError) as failure:
        rate.consume("one")
    assert 0 < failure.value.retry_seconds <= 60


def test_large_requests_share_a_budget():
    budget = ByteBudget(10)
    budget.reserve(6)
    with pytest.raises(BusyError):
        budget.reserve(6)
    budget.release(6)
    budget.reserve(10)
