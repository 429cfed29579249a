"""Fetches the article at a URL."""

import re
from urllib.parse import urlsplit

from app.ingest.files import read_file
from app.ingest.http_client import fetch_url
from app.ingest.http_errors import raise_for_status
from app.ingest.robots import check_robots
from app.text.article import ReadArticle

_SCHEMELESS_URL = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?]|$)")
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md"}


def fetch_article(url: str, *, from_user: bool = True, obey_robots: bool = False) -> ReadArticle:
    """Return the page or document at `url`, with its title, source and date. No link in it is followed.

    `from_user` allows a private address. With `obey_robots`, `check_robots` precedes each request.
    """
    url = url.strip()
    if from_user and _SCHEMELESS_URL.match(url):
        url = f"https://{url}"
    response = fetch_url(url, from_user=from_user, before_request=check_robots if obey_robots else None)
    raise_for_status(response)
    host = (urlsplit(response.url).hostname or "").removeprefix("www.")
    name = "page" + _SUFFIXES.get(response.headers.get_content_type(), "")
    article = read_file(response.body, name, charset=response.headers.get_content_charset())
    return article.model_copy(update={"url": response.url, "source": article.source or host})
