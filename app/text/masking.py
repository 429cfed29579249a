"""Masks HTML markup and subtitle cue headers in a text field, keeping every offset.

A masked character becomes U+2060, which boundary detection treats as a space and cleaning removes.
"""

import html
import re
from typing import NamedTuple

from app.text.superscripts import format_shifted_text

_FILLER = "\u2060"
BLOCK_TAGS = frozenset(
    """address article aside blockquote body br caption center dd div dl dt figcaption figure footer h1 h2 h3
    h4 h5 h6 header hr html li main nav ol p pre section table tbody tfoot thead tr ul""".split()  # noqa: SIM905
)
_INLINE_TAGS = (
    "a abbr b big cite code del em font i img ins mark o:p q s small span strike strong sub sup td th u"
)
_TAG_NAME = "|".join([*BLOCK_TAGS, *_INLINE_TAGS.split()])
_ATTRIBUTES = r"(?:\s[^<>]{0,2000})?"
_ENTITY = r"&(?:[A-Za-z]\w{1,8}|\#\d{1,7}|\#x[\dA-Fa-f]{1,6});"
# A lone "<b>" in prose is text. An end tag, a line break tag or an attribute shows that tags are markup.
_MARKUP_SIGN = re.compile(
    rf"</(?:{_TAG_NAME})>|<br ?/?>|<(?:{_TAG_NAME})\s+[\w-]+=|^\s*+<p>"
    r"|&(?:amp|nbsp|quot|[lr][ds]quo|#\d{2,5});",
    re.IGNORECASE,
)
_MARKUP = re.compile(
    rf"""<(?:(?P<removed>script|style|head|s|del|strike|figcaption){_ATTRIBUTES}
        | (?P<struck>span)\s[^<>]{{0,300}}line-through[^<>]{{0,300}})>
        (?:[^<]++|<(?!/?(?(removed)(?P=removed)|span)\b))*+</(?(removed)(?P=removed)|span)>
    | <(?P<shift>sup|sub){_ATTRIBUTES}>
        (?P<shifted>(?:[^<]|</?(?:a|b|i|span)\b[^<>]{{0,300}}>){{0,40}})</(?P=shift)>
    | </?(?P<tag>{_TAG_NAME}|[a-z][a-z\d-]*(?=\s+[\w-]+=)|(?<=/)[a-z][a-z\d-]*){_ATTRIBUTES}/?>
    | <!(?:--[^<>]{{0,2000}}--|doctype[^<>]{{0,200}})>
    | (?P<entity>{_ENTITY})""",
    re.IGNORECASE | re.VERBOSE,
)
_ANY_TAG = re.compile("<[^<>]*>")
_CUE_HEADER = re.compile(
    r"(?:\A(?:WEBVTT.*)?\s*+|(?:\r?\n){1,3})(?:\d{1,5}\r?\n)?"
    r"((?:\d\d?:)?\d\d:\d\d)[.,]\d{1,3} --> [\d:.,]{7,12}.*\n"
)


class MaskedText(NamedTuple):
    text: str
    cue_times: list[tuple[int, str]]
    """The offset and start time of each subtitle cue."""
    outer_offsets: dict[int, int]
    """Maps a sentence boundary inside a character reference to the edge of that reference."""


def has_markup(text: str) -> bool:
    return ("<" in text or "&" in text) and bool(_MARKUP_SIGN.search(text))


def mask_text(text: str) -> MaskedText:
    """Return a copy of `text` of the same length that reads as a browser or a player would show it."""
    cue_times: list[tuple[int, str]] = []
    outer_offsets: dict[int, int] = {}

    def mask_cue_header(match: re.Match[str]) -> str:
        cue_times.append((match.end(), match[1]))
        return " ".ljust(len(match[0]), _FILLER)

    def mask_markup(match: re.Match[str]) -> str:
        rendered, (start, end) = _render_markup(match), match.span()
        # An opening quotation mark must stay next to its word.
        if match["entity"] and match.string[end : end + 1].isalnum():
            outer_offsets[end - len(rendered)] = start
            return rendered.rjust(end - start, _FILLER)
        if match["entity"]:
            outer_offsets[start + len(rendered)] = end
        return rendered.ljust(end - start, _FILLER)

    if " --> " in text:
        text = _CUE_HEADER.sub(mask_cue_header, text)
    if has_markup(text):
        text = _MARKUP.sub(mask_markup, text)
    return MaskedText(text, cue_times, outer_offsets)


def _render_markup(match: re.Match[str]) -> str:
    if match["entity"]:
        return html.unescape(match[0])
    if match["shift"]:
        shifted_text = html.unescape(_ANY_TAG.sub("", match["shifted"]))
        return format_shifted_text(
            shifted_text, "superscript" if match["shift"].lower() == "sup" else "subscript"
        )
    tag = (match["tag"] or "").lower()
    if tag in {"td", "th"}:
        return " | " if match[0][1] == "/" else " "
    return "\n" if tag == "br" else "\n\n" if tag in BLOCK_TAGS else ""
