"""robots.txt (RFC 9309), for pages that perex fetches on its own initiative."""

import threading

from cachetools import TTLCache, cached
from protego import Protego

from app.ingest.http_client import fetch_url, parse_url
from app.ingest.http_errors import TransientFetchError, raise_for_status
from models.common.errors import InputError

_USER_AGENT = "perex"
_MAX_ROBOTS_BYTES = 500 * 1024
_CACHED_ORIGIN_COUNT = 200
_CACHE_TTL_SECONDS = 60 * 60


def check_robots(url: str) -> None:
    """Raise InputError `robots_disallowed` if the site's robots.txt forbids `url` to perex.

    Raise TransientFetchError while robots.txt is unreachable or responds with 429 or 5xx.
    """
    parsed = parse_url(url)
    if not _fetch_rules(f"{parsed.scheme}://{parsed.netloc.decode()}").can_fetch(url, _USER_AGENT):
        message = f"The robots.txt of {parsed.host} forbids fetching this page. Open it in a browser."
        raise InputError("robots_disallowed", message, host=parsed.host)


@cached(TTLCache(_CACHED_ORIGIN_COUNT, _CACHE_TTL_SECONDS), lock=threading.Lock())
def _fetch_rules(origin: str) -> Protego:
    try:
        response = fetch_url(f"{origin}/robots.txt", from_user=False)
        raise_for_status(response)
    except TransientFetchError:
        raise
    except InputError:  # A site without a readable robots.txt allows everything.
        return Protego.parse("")
    return Protego.parse(response.body[:_MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
