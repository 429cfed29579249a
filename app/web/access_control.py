"""Access control against other web pages, other computers and other users of this computer."""

import hmac
import ipaddress
import os
import re
import secrets
import socket
from dataclasses import dataclass
from http import HTTPStatus
from typing import Self
from urllib.parse import urlsplit

from flask import current_app, redirect, request
from werkzeug import Response

from app.web.peer_identity import Endpoint, can_identify_peers, is_own_connection
from models.common.errors import InputError, PerexError
from models.common.paths import get_data_directory

_TOKEN_PATTERN = re.compile(r"[A-Za-z0-9._~-]{16,200}")
_COOKIE_NAME = "perex_token"
_COOKIE_SECONDS = 365 * 24 * 3600
_TOKEN_HINT = (
    "Open the address that it printed when it started, or send the header Authorization: Bearer TOKEN, "
    "with the content of access_token in its data directory."
)


class ForbiddenError(PerexError):
    status = HTTPStatus.FORBIDDEN


class UnauthorizedError(PerexError):
    status = HTTPStatus.UNAUTHORIZED


@dataclass(frozen=True, slots=True)
class AccessPolicy:
    names: frozenset[str] = frozenset({"localhost"})
    """The names that are allowed in the Host header."""
    public: bool = False
    """Whether it listens beyond loopback, and so also allows any IP address as Host."""
    token: str | None = None
    """Grants access to every route. None turns authentication off."""
    always_needs_token: bool = False
    """Otherwise only stories need it, and only if the connection is not the server's user's own."""
    endpoint: Endpoint | None = None
    """The address and port that the server listens on."""

    @classmethod
    def from_listener(cls, host: str, endpoint: Endpoint, *, names: tuple[str, ...], no_token: bool) -> Self:
        public = not is_loopback(endpoint[0])
        machine_names = [socket.gethostname(), f"{socket.gethostname()}.local"] if public else []
        all_names = frozenset(name.lower() for name in ("localhost", host, *machine_names, *names))
        if no_token:
            return cls(all_names, public)
        # Another name on loopback means a reverse proxy, and so clients on other computers.
        is_shared = bool(public or names or os.environ.get("PEREX_TOKEN"))
        return cls(all_names, public, _load_access_token(), is_shared, endpoint)

    @property
    def url_token(self) -> str | None:
        """The token that the printed address must carry for its user to reach every route."""
        return self.token if self.always_needs_token or not can_identify_peers() else None

    def check_request(self) -> Response | None:
        """Raise if the request is not allowed. A page URL with the token is redirected, with a cookie."""
        self._check_host()
        _check_origin()
        if self.token is None:
            return None
        is_page = not request.path.startswith("/api/")
        if is_page and _has_token_in_url(self.token):
            # The redirect removes the token from the address bar.
            response = redirect(f"/{urlsplit(request.base_url).path.lstrip('/')}")
            response.set_cookie(_COOKIE_NAME, self.token, _COOKIE_SECONDS, httponly=True, samesite="Lax")
            return response
        if self.always_needs_token and not self.is_authenticated():
            raise UnauthorizedError("token_required", f"This perex needs its access token. {_TOKEN_HINT}")
        if request.blueprint == "stories" and not self.is_authenticated():
            raise UnauthorizedError(
                "stories_owner_only", f"Stories are private to the user who started perex. {_TOKEN_HINT}"
            )
        return None

    def is_authenticated(self) -> bool:
        """Return whether the request has the token, or needs none because it is the server's user's own."""
        if self.token is None or _has_token(self.token):
            return True
        if self.always_needs_token or not _is_direct_loopback():
            return False
        environ = request.environ
        client = (environ["REMOTE_ADDR"], int(environ.get("REMOTE_PORT", 0)))
        return self.endpoint is not None and is_own_connection(client, self.endpoint)

    def _check_host(self) -> None:
        """Reject a host name that an attacker has pointed at this computer (DNS rebinding)."""
        name = _get_host_name()
        if not (name in self.names or is_loopback(name) or (self.public and _parse_ip_address(name))):
            raise ForbiddenError(
                "host_not_allowed",
                "The Host header is not allowed. Open the address that it printed when it started, "
                "or start it with --allow-host NAME.",
                host=name[:255],
            )


def is_local_request() -> bool:
    """Return whether the client may have perex fetch a private address.

    Another local user may not: perex would fetch its own stories for them, over a connection that it owns.
    """
    access: AccessPolicy = current_app.extensions["access"]
    return _is_direct_loopback() and (not can_identify_peers() or access.is_authenticated())


def _is_direct_loopback() -> bool:
    is_proxied = "X-Forwarded-For" in request.headers or not (
        _get_host_name() == "localhost" or is_loopback(_get_host_name())
    )
    return is_loopback(request.remote_addr) and not is_proxied


def _get_host_name() -> str:
    return re.sub(r":\d*$", "", request.environ.get("HTTP_HOST", "")).strip("[]").lower()


def is_loopback(host: str | None) -> bool:
    return host == "127.0.0.1" or bool((address := _parse_ip_address(host or "")) and address.is_loopback)


def _parse_ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _check_origin() -> None:
    environ = request.environ
    origin, host = environ.get("HTTP_ORIGIN"), environ["HTTP_HOST"].lower()
    is_cross_origin = origin is not None and origin.lower() not in {f"http://{host}", f"https://{host}"}
    # Images and scripts are fetched without an Origin. Only following a link to perex is harmless.
    is_embedded = environ.get("HTTP_SEC_FETCH_SITE") in {"cross-site", "same-site"} and not (
        request.method == "GET" and environ.get("HTTP_SEC_FETCH_DEST") == "document"
    )
    if is_cross_origin or is_embedded:
        raise ForbiddenError(
            "cross_origin_request", "Another web page may not use perex. Open perex's own page instead."
        )


def _has_token(token: str) -> bool:
    candidates = (getattr(request.authorization, "token", None), request.cookies.get(_COOKIE_NAME))
    return any(_is_same_token(candidate, token) for candidate in candidates) or _has_token_in_url(token)


def _has_token_in_url(token: str) -> bool:
    """A link or a feed reader can send nothing but a URL."""
    return request.method == "GET" and _is_same_token(request.args.get("token"), token)


def _is_same_token(candidate: str | None, token: str) -> bool:
    return hmac.compare_digest((candidate or "").encode(errors="replace"), token.encode())


def _load_access_token() -> str:
    """Return PEREX_TOKEN, or else a generated token that is stored so that it survives a restart."""
    if token := os.environ.get("PEREX_TOKEN", "").strip():
        if not _TOKEN_PATTERN.fullmatch(token):
            raise InputError(
                "token_invalid", "PEREX_TOKEN must be 16 to 200 letters, digits or the signs . _ ~ -"
            )
        return token
    path = get_data_directory() / "access_token"
    path.touch(mode=0o600)
    if not _TOKEN_PATTERN.fullmatch(token := path.read_text("ascii", "replace").strip()):
        path.write_text(token := secrets.token_urlsafe(24), "ascii")
    return token
