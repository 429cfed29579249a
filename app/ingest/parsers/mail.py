"""MIME: an e-mail with its attachments, or a web page saved as .mhtml."""

import email
import email.policy
from collections.abc import Iterator
from email.message import MIMEPart
from email.utils import parseaddr
from typing import cast

from app.ingest.decoding import decode_article
from app.ingest.formats import parse_content
from app.ingest.parsers.document import (
    Document,
    build_damaged_error,
    build_encrypted_error,
    build_warning,
    collect_documents,
)
from app.ingest.parsers.markup import extract_text, parse_html
from app.text.cleaning import normalize_whitespace, strip_quote_markers
from app.text.dates import normalize_date
from app.text.envelopes import find_email_spans, is_forwarded, strip_subject_prefix
from models.common.errors import InputError

_QUOTED_REPLIES = "//blockquote[@type='cite' or contains(@class, 'gmail_quote')]"
_SIGNATURES = (
    "//*[contains(@class, 'gmail_signature') or contains(@class, 'moz-signature') or @id='Signature']"
)
_IGNORED_SUBTYPES = frozenset({"pgp-signature", "pkcs7-signature", "x-pkcs7-signature", "vcard", "x-vcard"})


def parse_documents(content: bytes) -> list[Document]:
    try:
        message = email.message_from_bytes(content, policy=email.policy.default)
        return collect_documents(_read_message(message))
    except ValueError, LookupError, AttributeError, TypeError:  # `email` raises each for malformed headers.
        raise build_damaged_error("e-mail") from None


def read_body_text(content: bytes) -> str:
    """Return all visible text of the MIME document `content`."""
    body = email.message_from_bytes(content, policy=email.policy.default).get_body(("html",))
    return "" if body is None else extract_text(parse_html(_decode_part(body).encode()))


def _read_message(message: MIMEPart) -> list[Document]:
    if message.get_content_subtype() in {"encrypted", "pkcs7-mime"}:
        raise build_encrypted_error()
    # The plain alternative has lost its superscripts and strikes, which changes numbers.
    body = message.get_body(("html", "plain"))
    if body is not None and "To" not in message and (url := body["Content-Location"]):
        [page] = parse_content(_decode_part(body).encode(), "page.html", "utf-8")
        return [page._replace(url=page.url or (str(url) if url.startswith("http") else None))]
    subject = str(message.get("Subject", ""))
    sender_name, sender_address = parseaddr(str(message.get("From", "")))
    source = sender_name or sender_address
    published = normalize_date(
        next((str(v) for name, v in message.raw_items() if name.lower() == "date"), "")
    )
    text = "" if body is None else _read_body(body, subject)
    documents = [Document(text, strip_subject_prefix(subject), source, published)] if text else []
    warnings = []
    for attachment in _find_attachments(message, body):
        name = attachment.get_filename() or attachment.get_content_type()
        try:
            documents += (
                document._replace(source=document.source or source, published=document.published or published)
                for document in _read_attachment(attachment, name)
            )
        except InputError as error:
            warnings.append(build_warning("attachment_unread", f"{name} was not read. {error}", name=name))
    if not documents and warnings:
        raise InputError("file_has_no_articles", warnings[0]["message"])
    return [first._replace(warnings=[*first.warnings, *warnings]) for first in documents[:1]] + documents[1:]


def _find_attachments(part: MIMEPart, body: MIMEPart | None) -> Iterator[MIMEPart]:
    """Yield the attached files, without the alternatives of `body`, inline images and signatures."""
    if part.get_content_maintype() == "multipart":
        for child in part.iter_parts():
            if part.get_content_subtype() != "alternative" or child.is_multipart():
                yield from _find_attachments(child, body)
    elif part is not body and part.get_content_subtype() not in _IGNORED_SUBTYPES:
        is_inline_resource = part.get_content_maintype() == "image" and not part.is_attachment()
        is_blank = not part.is_multipart() and not _get_bytes(part).strip()
        if not (is_inline_resource or is_blank):
            yield part


def _read_attachment(part: MIMEPart, name: str) -> list[Document]:
    if part.get_content_type() == "message/rfc822":
        return _read_message(part.get_content())
    return parse_content(_get_bytes(part), name, part.get_content_charset())


def _get_bytes(part: MIMEPart) -> bytes:
    return cast("bytes", part.get_payload(decode=True) or b"")


def _decode_part(part: MIMEPart) -> str:
    return decode_article(_get_bytes(part), part.get_content_charset())


def _read_body(part: MIMEPart, subject: str) -> str:
    """Return the text of `part` without signature and quoted reply."""
    text = _decode_part(part)
    is_forward = is_forwarded(f"Subject: {subject}\n{text}")
    if part.get_content_subtype() == "html":
        tree = parse_html(text.encode())
        for element in tree.xpath(_SIGNATURES):
            element.drop_tree()
        for element in () if is_forward else tree.xpath(_QUOTED_REPLIES):
            element.clear(keep_tail=True)
            element.text = ">"
        text = extract_text(tree)
        is_forward = is_forward or is_forwarded(text)
    elif str(part.get_param("format")).lower() == "flowed":
        text = _unwrap_flowed_text(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    for start, end in reversed(find_email_spans(normalize_whitespace(text), is_forward=is_forward)):
        text = f"{text[:start].rstrip()}\n\n{text[end:].lstrip()}"
    return strip_quote_markers(text).strip()


def _unwrap_flowed_text(text: str, *, deletes_space: bool) -> str:
    """Join the lines that RFC 3676 marks as wrapped by a trailing space."""
    lines = [line.removeprefix(" ") for line in text.split("\n")]
    return "".join(
        line[: len(line) - deletes_space]
        if line.endswith(" ") and line != "-- " and line[0] != ">"
        else f"{line}\n"
        for line in lines
    )
