"""Every connection here goes to a server that the test itself started on loopback."""

import gzip
import socket
import ssl
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from app.ingest import http_client, robots
from app.ingest.http_client import fetch_url
from app.ingest.http_errors import TransientFetchError
from app.ingest.ip_filter import is_neighbour, is_public
from app.ingest.urls import fetch_article
from app.limits import MAX_FETCHED_BYTES
from models.common.errors import TooLargeError
from tests.ingest.documents import build_pdf, draw_lines, raises_code

STORY = "Řidiči se přes nový most v Lipce poprvé svezou až v březnu, protože stavbu zdržela povodeň."


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        status, headers, body = self.server.routes.get(self.path, (404, {}, b""))
        with suppress(OSError):
            if status:
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    def do_CONNECT(self):
        """Act as a proxy, and then as the HTTPS server at the other end of the tunnel."""
        self.send_response(200)
        self.end_headers()
        with self.server.routes[self.path].wrap_socket(self.connection, server_side=True) as tunnel:
            Handler(tunnel, self.client_address, self.server)

    def log_message(self, *_):
        pass


@pytest.fixture
def start_site():
    servers = []

    def start_server(routes, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.routes, server.requests, server.url = routes, [], f"http://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start_server
    for server in servers:
        server.shutdown()
        server.server_close()


def build_redirect(location):
    return 302, {"Location": location}, b""


def test_article_is_fetched_through_same_origin_redirect(start_site):
    page = (
        '<html><head><meta property="article:published_time" content="2027-01-05T09:30:00Z"></head>'
        f'<body><article><h1>Most má zpoždění</h1><p>{STORY}</p><img src="/pixel"></article></body></html>'
    )
    headers = {"Content-Type": "text/html; charset=windows-1250", "Content-Encoding": "gzip"}
    server = start_site(
        {"/m%C4%9Bsto": build_redirect("/a"), "/a": (200, headers, gzip.compress(page.encode("cp1250")))}
    )
    article = fetch_article(f" {server.url}/město#top ")
    assert (article.text, article.title, article.url) == (STORY, "Most má zpoždění", f"{server.url}/a")
    assert (article.source, article.published) == ("127.0.0.1", "2027-01-05T09:30:00+00:00")
    assert len(server.requests) == 2


def create_tls_context(host, path):
    key, name, now = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=test"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
        .sign(key, None)
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system's store ignores SSL_CERT_FILE.")
def test_https_requires_trusted_certificate_for_host(start_site, tmp_path, monkeypatch):
    server = start_site(
        {"/": (200, {}, STORY.encode())}, create_tls_context("localhost", tmp_path / "site.pem")
    )
    with raises_code("certificate_untrusted"):
        fetch_article(f"https://localhost:{server.server_port}/")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "site.pem"))
    assert fetch_article(f"https://localhost:{server.server_port}/").text == STORY
    with raises_code("certificate_untrusted"):
        fetch_article(f"https://127.0.0.1:{server.server_port}/")
    assert len(server.requests) == 1


def test_a_link_to_a_pdf_is_read(start_site):
    server = start_site(
        {"/": (200, {}, build_pdf([draw_lines([(60, 700, 11, "The bridge opens in March.")])]))}
    )
    assert fetch_article(server.url).text == "The bridge opens in March."


def test_headers_and_status_are_passed_through(start_site):
    server = start_site({"/": (304, {"ETag": "v1"}, b"")})
    response = fetch_url(server.url, from_user=True, headers={"If-None-Match": "v1"})
    assert (response.status, response.headers.get("etag")) == (304, "v1")
    assert server.requests[0].headers["If-None-Match"] == "v1"


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]"]
)
def test_redirects_and_feed_entries_cannot_reach_loopback(start_site, host):
    private = start_site({"/": (200, {}, b"Private.")})
    target = f"http://{host}:{private.server_port}/"
    with raises_code("private_address"):
        fetch_url(start_site({"/": build_redirect(target)}).url, from_user=True)
    with raises_code("private_address"):
        fetch_article(target, from_user=False)
    assert not private.requests


def test_a_name_is_resolved_once_so_it_cannot_be_rebound(start_site, monkeypatch):
    server = start_site({"/": build_redirect("/next"), "/next": (200, {}, b"Text.")})
    resolved_hosts, resolve = [], socket.getaddrinfo

    def resolve_to_loopback(host, *arguments, **options):
        resolved_hosts.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_to_loopback)
    assert fetch_url(f"http://news.test:{server.server_port}/", from_user=True).body == b"Text."
    assert resolved_hosts.count("news.test") == 1
    assert server.requests[0].headers["Host"] == f"news.test:{server.server_port}"


def test_local_subnet_is_refused_with_public_address(start_site, monkeypatch):
    monkeypatch.setattr(http_client, "is_public", lambda _: True)
    server = start_site({})
    with raises_code("private_address"):
        fetch_url(server.url, from_user=False)
    assert not server.requests


def test_only_web_links_are_followed(start_site, tmp_path):
    (note := tmp_path / "note.txt").write_text("Private.")
    for url in (
        note.as_uri(),
        "javascript:alert(1)",
        "",
        start_site({"/": build_redirect(note.as_uri())}).url,
    ):
        with raises_code("unsupported_url_scheme"):
            fetch_article(url)


@pytest.mark.parametrize(
    ("response", "code"),
    [
        ((404, {}, b""), "http_status"),
        ((403, {}, b""), "access_denied"),
        ((410, {}, b""), "resource_gone"),
        (build_redirect("/"), "too_many_redirects"),
        (build_redirect("http://a:b/"), "response_malformed"),
        ((200, {"Content-Length": "500"}, b"Half a story"), "response_malformed"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(STORY.encode())[:-20]), "response_malformed"),
        ((None, {}, b"Not HTTP\r\n"), "response_malformed"),
        ((200, {}, b""), "file_empty"),
    ],
)
def test_bad_response_raises_its_code(start_site, response, code):
    with raises_code(code):
        fetch_article(start_site({"/": response}).url)


def test_size_is_limited_before_and_after_decompression(start_site):
    oversized_body = bytes(MAX_FETCHED_BYTES + 1)
    server = start_site(
        {
            "/": (200, {}, oversized_body),
            "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(oversized_body)),
        }
    )
    for path in server.routes:
        with pytest.raises(TooLargeError):
            fetch_url(server.url + path, from_user=True)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_endless_slow_response_times_out(start_site, monkeypatch, start):
    def stream_slowly():
        yield start
        while True:
            time.sleep(0.02)
            yield b"a"

    monkeypatch.setattr(http_client, "FETCH_SECONDS", 0.3)
    with raises_code("fetch_timeout"):
        fetch_url(start_site({"/": (None, {}, stream_slowly())}).url, from_user=True)


def test_addresses_are_classified_without_connecting():
    public = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
    private = [
        *["127.0.0.2", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"],
        *["224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1"],
        *["::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1", "127.1", "name"],
    ]
    assert [address for address in public + private if is_public(address)] == public
    assert is_neighbour("2001:db8:1:2::5", "2001:db8:1:2::1")
    assert not is_neighbour("2001:db8:1:2::5", "2001:db8:9::1")


def test_cookies_last_for_one_redirect_chain(start_site):
    consent = (302, {"Location": "/story", "Set-Cookie": "consent=1; Path=/"}, b"")
    server = start_site({"/": consent, "/story": (200, {}, b"Text.")})
    fetch_url(server.url, from_user=True)
    fetch_url(f"{server.url}/story", from_user=True)
    assert [request.headers["Cookie"] for request in server.requests] == [None, "consent=1", None]


@pytest.mark.parametrize(("status", "code"), [(429, "host_rate_limited"), (503, "http_status")])
def test_retry_after_is_reported(start_site, status, code):
    with pytest.raises(TransientFetchError) as error:
        fetch_article(start_site({"/": (status, {"Retry-After": "120"}, b"")}).url)
    assert (error.value.code, error.value.retry_after_seconds) == (code, 120)


@pytest.fixture
def start_proxy(start_site, monkeypatch):
    """Start a loopback proxy in a network where no name resolves except intranet.example, to loopback."""
    resolve = socket.getaddrinfo

    def resolve_locally(host, *arguments, **options):
        if host not in {"127.0.0.1", "intranet.example"}:
            raise socket.gaierror
        return resolve("127.0.0.1", *arguments, **options)

    def start_server(routes):
        proxy = start_site(routes)
        monkeypatch.setattr(socket, "getaddrinfo", resolve_locally)
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("https_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "direct.example")
        robots._fetch_rules.cache_clear()
        return proxy

    return start_server


def test_proxy_is_used_except_for_no_proxy_hosts_and_loopback(start_proxy, start_site):
    proxy = start_proxy({"http://news.example/a": (200, {}, STORY.encode())})
    assert fetch_article("http://news.example/a", from_user=False).text == STORY
    with raises_code("host_not_found"):
        fetch_url("http://direct.example/", from_user=True)
    assert fetch_url(start_site({"/": (200, {}, b"Local.")}).url, from_user=True).body == b"Local."
    assert len(proxy.requests) == 1


@pytest.mark.parametrize("host", ["127.0.0.1", "intranet.example", "wiki", "wiki.internal"])
def test_private_hosts_are_refused_behind_a_proxy(start_proxy, start_site, host):
    private = start_site({})
    proxy = start_proxy({"http://news.example/": build_redirect(f"http://{host}:{private.server_port}/")})
    with raises_code("private_address"):
        fetch_url("http://news.example/", from_user=True)
    assert (len(proxy.requests), private.requests) == (1, [])


def test_robots_txt_is_fetched_once_and_applies_to_redirects(start_proxy):
    proxy = start_proxy(
        {
            "http://news.example/robots.txt": (200, {}, b"User-agent: *\nDisallow: /*/draft"),
            "http://news.example/a": (200, {}, STORY.encode()),
            "http://news.example/b": build_redirect("/x/draft"),
        }
    )
    assert fetch_article("http://news.example/a", from_user=False, obey_robots=True).text == STORY
    with raises_code("robots_disallowed"):
        fetch_article("http://news.example/b", from_user=False, obey_robots=True)
    assert [request.path.rpartition("/")[2] for request in proxy.requests] == ["robots.txt", "a", "b"]


def test_missing_robots_txt_allows_and_failing_robots_txt_defers(start_proxy):
    start_proxy({"http://busy.example/robots.txt": (503, {}, b"")})
    robots.check_robots("http://news.example/a")
    with pytest.raises(TransientFetchError):
        robots.check_robots("http://busy.example/a")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system's store ignores SSL_CERT_FILE.")
def test_https_is_tunnelled_through_the_proxy(start_proxy, tmp_path, monkeypatch):
    tls_context = create_tls_context("news.example", tmp_path / "site.pem")
    start_proxy({"news.example:443": tls_context, "/a": (200, {}, STORY.encode())})
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "site.pem"))
    assert fetch_article("https://news.example/a", from_user=False).text == STORY
