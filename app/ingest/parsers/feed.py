"""A saved RSS, Atom or JSON feed."""

from email.message import Message
from http import HTTPStatus

from app.ingest.feeds import parse_feed
from app.ingest.http_client import HttpResponse
from app.ingest.parsers.document import Document
from app.limits import MAX_FETCHED_BYTES, MEGABYTE
from models.common.errors import InputError, TooLargeError


def parse_documents(content: bytes) -> list[Document]:
    if len(content) > MAX_FETCHED_BYTES:
        limit = MAX_FETCHED_BYTES // MEGABYTE
        raise TooLargeError("file_too_large", f"The feed is over {limit} MB. Add it in parts.", limit=limit)
    feed = parse_feed(HttpResponse(HTTPStatus.OK, "", Message(), content))
    if feed.is_malformed and not any(tag in content[-500:] for tag in (b"</rss>", b"</feed>", b"</rdf:RDF>")):
        raise InputError("feed_malformed", "The feed is cut short. Save it again, or add it by its link.")
    return [Document(**entry.article.model_dump()) for entry in feed.entries]
