"""HTTP GET with limits of size and time. No redirect or feed entry can reach a private address."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx2

from app.ingest.http_errors import TransientFetchError
from app.ingest.ip_filter import is_loopback, is_neighbour, is_public, is_public_name
from app.limits import FETCH_SECONDS, MAX_FETCHED_BYTES, MAX_FIELD_CHARACTERS, MAX_REDIRECTS, MEGABYTE
from models.common.errors import InputError, TooLargeError

_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; perex)", "Accept": "*/*", "Accept-Encoding": "gzip"}
_CONNECT_TIMEOUT_SECONDS = 5


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    url: str
    """The URL after all redirects."""
    headers: Message
    """Case-insensitive: `headers.get("etag")`."""
    body: bytes


@dataclass(frozen=True, slots=True)
class _Route:
    """How to reach one origin: through `proxy_url` if it is set, else at one of `addresses`."""

    addresses: list[str]
    proxy_url: str | None
    allows_private: bool


def fetch_url(
    url: str,
    *,
    from_user: bool,
    headers: Mapping[str, str] | None = None,
    before_request: Callable[[str], None] | None = None,
) -> HttpResponse:
    """Return the response to a GET of `url`, whatever its status. Raise InputError if there is none.

    Only with `from_user` may `url`, and the redirects that stay on its origin, have a private address.
    Cookies last for this one chain of redirects. `before_request` gets each URL of the chain.
    """
    deadline = time.monotonic() + FETCH_SECONDS
    target, cookies = parse_url(url.strip()), httpx2.Cookies()
    route = None
    for redirect_count in range(MAX_REDIRECTS + 1):
        if before_request:
            before_request(str(target))
        with _convert_network_errors(target.host, deadline):
            # One lookup per origin, and connections only to the checked addresses, prevent DNS rebinding.
            route = route or _find_route(target, deadline, allows_private=from_user and not redirect_count)
            request = httpx2.Request("GET", target, headers={**_HEADERS, **(headers or {})}, cookies=cookies)
            with _send_request(request, route, deadline) as response:
                if not response.has_redirect_location:
                    return _read_response(response)
                cookies.extract_cookies(response)
            location = parse_url(str(target.join(response.headers["Location"].strip())))
        if (location.scheme, location.netloc) != (target.scheme, target.netloc):
            route = None
        target = location
    message = f"The link redirects more than {MAX_REDIRECTS} times. Open it in a browser to check it."
    raise InputError("too_many_redirects", message, limit=MAX_REDIRECTS)


def parse_url(url: str) -> httpx2.URL:
    """Return `url` parsed. Raise InputError unless it is an HTTP or HTTPS URL without credentials."""
    if len(url) > MAX_FIELD_CHARACTERS:
        message = f"The link is longer than {MAX_FIELD_CHARACTERS:,} characters. Use a shorter URL."
        raise TooLargeError("url_too_long", message, limit=MAX_FIELD_CHARACTERS)
    try:
        parsed = httpx2.URL(url)
        if "%" in parsed.host or not 0 <= (parsed.port or 0) < 2**16:
            raise ValueError("The host or the port is invalid.")
        has_host = bool(parsed.host)
    except httpx2.InvalidURL, ValueError:
        message = "The link is not valid. Copy it again from the browser's address bar."
        raise InputError("invalid_url", message) from None
    if parsed.scheme not in {"http", "https"} or not has_host:
        message = "Only links that start with http:// or https:// can be fetched."
        raise InputError("unsupported_url_scheme", message)
    if parsed.userinfo:
        message = "The link holds a user name or a password, which perex never sends. Remove it."
        raise InputError("url_has_credentials", message)
    return parsed.copy_with(fragment=None)


def _build_private_address_error(host: str) -> InputError:
    message = (
        f"The link leads to {host}, on this computer or a private network, and was not followed. "
        "If you trust that address, pass its URL as a direct input."
    )
    return InputError("private_address", message, host=host)


def _find_route(url: httpx2.URL, deadline: float, *, allows_private: bool) -> _Route:
    host, proxies = url.raw_host.decode(), getproxies()
    proxy_url = None if proxy_bypass(url.netloc.decode()) else proxies.get(url.scheme) or proxies.get("all")
    try:
        # Where only the proxy can resolve external names, a local lookup may hang.
        lookup_deadline = (
            min(deadline, time.monotonic() + _CONNECT_TIMEOUT_SECONDS) if proxy_url else deadline
        )
        addresses = _resolve_host(host, lookup_deadline)
    except OSError:
        if not proxy_url:
            raise
        addresses = []
    if not (allows_private or (all(map(is_public, addresses)) if addresses else is_public_name(host))):
        raise _build_private_address_error(url.host)
    if not proxy_url or any(map(is_loopback, addresses)):
        return _Route(addresses, None, allows_private)
    return _Route(addresses, proxy_url if "://" in proxy_url else f"http://{proxy_url}", allows_private)


def _resolve_host(host: str, deadline: float) -> list[str]:
    """Look up `host` in a thread, since the system resolver has no timeout."""
    future: Future[list[str]] = Future()

    def run_lookup() -> None:
        try:
            records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            future.set_result([str(record[4][0]) for record in records])
        except (OSError, ValueError) as error:
            future.set_exception(error)

    threading.Thread(target=run_lookup, daemon=True).start()
    return future.result(_get_remaining_seconds(deadline))


@contextmanager
def _send_request(request: httpx2.Request, route: _Route, deadline: float) -> Iterator[httpx2.Response]:
    """Yield the streamed response to `request`, from the first address of `route` that connects."""
    url = request.url
    with ExitStack() as stack:

        def on_trace_event(event: str, details: dict[str, Any]) -> None:
            if event.endswith("connect_tcp.complete"):
                connection = details["return_value"].get_extra_info("socket")
                stack.callback(connection.close)
                stack.enter_context(_shut_down_at(deadline, connection))
                is_local = is_neighbour(connection.getsockname()[0], connection.getpeername()[0])
                if is_local and not (route.allows_private or route.proxy_url):
                    raise _build_private_address_error(url.host)

        transport = stack.enter_context(_create_transport(route.proxy_url))
        targets = [url] if route.proxy_url else [url.copy_with(host=address) for address in route.addresses]
        for index, target in enumerate(targets, 1):
            seconds, is_last = _get_remaining_seconds(deadline), index == len(targets)
            timeout = httpx2.Timeout(seconds, connect=seconds if is_last else _CONNECT_TIMEOUT_SECONDS)
            extensions = {"trace": on_trace_event, "timeout": timeout.as_dict()}
            extensions["sni_hostname"] = url.raw_host.decode()
            try:
                response = transport.handle_request(
                    httpx2.Request("GET", target, headers=request.headers, extensions=extensions)
                )
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                if is_last or _is_certificate_error(error):
                    raise
            else:
                response.request = request
                stack.callback(response.close)
                yield response
                return


def _create_transport(proxy_url: str | None) -> httpx2.HTTPTransport:
    try:
        return httpx2.HTTPTransport(proxy=proxy_url)
    except ValueError, ImportError, httpx2.InvalidURL:
        # The value is left out because it can hold a password.
        message = "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not a usable proxy. Set it to http://host:port."
        raise InputError("proxy_invalid", message) from None


@contextmanager
def _shut_down_at(deadline: float, connection: socket.socket) -> Iterator[None]:
    """Shut `connection` down at `deadline`. A socket timeout restarts with each byte, so it is no limit."""
    with connection.dup() as handle:

        def shut_down() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(_get_remaining_seconds(deadline), shut_down)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _read_response(response: httpx2.Response) -> HttpResponse:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_FETCHED_BYTES:
            limit = MAX_FETCHED_BYTES // MEGABYTE
            message = f"The response is larger than {limit} MB. Save it as a file, and add that."
            raise TooLargeError("response_too_large", message, limit=limit)
    headers = Message()
    for name, value in response.headers.multi_items():
        headers[name] = value
    return HttpResponse(response.status_code, str(response.url), headers, bytes(body))


def _get_remaining_seconds(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _is_certificate_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


@contextmanager
def _convert_network_errors(host: str, deadline: float) -> Iterator[None]:
    """Convert a network or protocol exception into an InputError that names `host`."""
    timeout_message = f"{host} took over {FETCH_SECONDS} seconds to respond. Try again later."
    timeout_error = TransientFetchError("fetch_timeout", timeout_message, host=host, limit=FETCH_SECONDS)
    try:
        yield
    except socket.gaierror:
        message = f"{host} was not found. Check the link and your connection."
        raise TransientFetchError("host_not_found", message, host=host) from None
    except httpx2.ProxyError:
        message = f"The proxy refused to connect to {host}. Check HTTPS_PROXY and its password."
        raise TransientFetchError("proxy_refused", message, host=host) from None
    except (OSError, ValueError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        if time.monotonic() >= deadline or isinstance(error, httpx2.TimeoutException):
            raise timeout_error from None
        if _is_certificate_error(error):
            message = f"The certificate of {host} is not trusted. Check the link in a browser."
            raise InputError("certificate_untrusted", message, host=host) from None
        if isinstance(error, OSError | httpx2.NetworkError):
            message = f"{host} could not be reached. Check the link, your connection and any proxy."
            raise TransientFetchError("host_unreachable", message, host=host) from None
        message = f"{host} sent a malformed or incomplete response. Check the link and try again."
        raise TransientFetchError("response_malformed", message, host=host) from None
    # A body without a declared length looks complete when the deadline truncates it.
    if time.monotonic() >= deadline:
        raise timeout_error
