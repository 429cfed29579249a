"""Renders blocks as a file. Users' text is escaped in every format."""

import html
import io
import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import Literal
from urllib.parse import quote

from app.export.blocks import Block, sanitize_text

type ExportFormat = Literal["text", "markdown", "html", "docx"]

MEDIA_TYPES: dict[ExportFormat, str] = {
    "text": "text/plain; charset=utf-8",
    "markdown": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
EXTENSIONS: dict[ExportFormat, str] = {"text": "txt", "markdown": "md", "html": "html", "docx": "docx"}

# Inline markup anywhere, and the marks that would open a block at the start of a line.
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]|~#]|^[-+=:]")
_MAX_PROPERTY_CHARACTERS = 255


def render_blocks(blocks: Sequence[Block], format: ExportFormat, title: str, lang: str) -> bytes:
    """Return `blocks` as a file in `format`, with `title` and `lang` in its properties if it has any."""
    match format:
        case "text":
            return _render_text(blocks).encode()
        case "markdown":
            return _render_markdown(blocks).encode()
        case "html":
            return _render_html(blocks, title, lang).encode()
        case "docx":
            return _render_docx(blocks, title, lang)


def _render_text(blocks: Sequence[Block]) -> str:
    return "\n".join(
        f"\n{block.text}" if block.kind == "heading" else f"{block.text} {block.link}".rstrip()
        for block in blocks
    )


def _render_markdown(blocks: Sequence[Block]) -> str:
    def render_line(block: Block) -> str:
        text = _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", block.text))
        link = f" <{quote(block.link, safe='%/:?#@!$&+,;=')}>" if block.link else ""
        prefix = {"heading": "## ", "paragraph": "", "item": "- "}[block.kind]
        return prefix + html.escape(text, quote=False) + link

    runs = groupby(blocks, key=lambda block: block.kind)
    return (
        "\n\n".join(("\n" if kind == "item" else "\n\n").join(map(render_line, run)) for kind, run in runs)
        + "\n"
    )


def _render_html(blocks: Sequence[Block], title: str, lang: str) -> str:
    def render_element(block: Block) -> str:
        tag = {"heading": "h2", "paragraph": "p", "item": "li"}[block.kind]
        address = html.escape(block.link)
        link = f' <a href="{address}" rel="noreferrer" dir="ltr">{address}</a>' if address else ""
        return f'<{tag} dir="auto">{html.escape(block.text)}{link}</{tag}>\n'

    body = ""
    for kind, run in groupby(blocks, key=lambda block: block.kind):
        elements = "".join(map(render_element, run))
        body += f"<ul>\n{elements}</ul>\n" if kind == "item" else elements
    return (
        f'<!doctype html>\n<html lang="{html.escape(lang)}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n</head>\n<body>\n{body}</body>\n</html>\n"
    )


def _render_docx(blocks: Sequence[Block], title: str, lang: str) -> bytes:
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    document = docx.Document()
    properties = document.core_properties
    properties.title = sanitize_text(title)[:_MAX_PROPERTY_CHARACTERS]
    properties.language, properties.author, properties.comments = lang, "", ""
    # Word checks spelling in the language of the defaults, which the template sets to English.
    for default in document.styles.element.iter(qn("w:lang")):
        default.set(qn("w:val"), lang)
    # Looking a style up by name is slow, so each is looked up once.
    styles = {
        "heading": document.styles["Heading 2"].style_id,
        "item": document.styles["List Bullet"].style_id,
    }
    # `add_paragraph` scans the whole body for its end, which is quadratic; inserting before a marker is not.
    end_marker = document.add_paragraph()
    for block in blocks:
        paragraph = end_marker.insert_paragraph_before()
        run = paragraph.add_run(f"{block.text} {block.link}".rstrip())
        layout = paragraph._p.get_or_add_pPr()
        layout.style = styles.get(block.kind)
        if _is_right_to_left(block.text):
            layout.append(OxmlElement("w:bidi"))
            run.font.rtl = True
    document.element.body.remove(end_marker._p)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _is_right_to_left(text: str) -> bool:
    """Return whether the first letter of `text` is right-to-left, as for `dir="auto"` in HTML."""
    directions = map(unicodedata.bidirectional, text)
    return next((direction for direction in directions if direction in ("L", "R", "AL")), "L") != "L"
