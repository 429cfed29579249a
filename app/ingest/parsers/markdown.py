"""Markdown, rendered to HTML and read as a browser shows it."""

import re
from html import escape

from markdown_it import MarkdownIt

from app.ingest.parsers.document import Document
from app.ingest.parsers.markup import extract_text, parse_html

_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:[\w-]+:.*\n|[ \t-]+\S.*\n|\n){1,100}?)(?:---|\.\.\.)[ \t]*\n")
_FIELD = re.compile(r"^(title|source|date|url):[ \t]*(.+)", re.MULTILINE)
_HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_FOOTNOTE_MARK = re.compile(r"\[\^\w{1,20}\]:?")


def parse_documents(content: bytes) -> list[Document]:
    """Read Markdown in UTF-8. A heading that comes before any prose is the title."""
    text = content.decode()
    fields = {}
    if front_matter := _FRONT_MATTER.match(text):
        fields = {name: value.strip(" \"'") for name, value in _FIELD.findall(front_matter[1])}
        text = text[front_matter.end() :]
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    parser.add_render_rule("fence", lambda *_: "")
    # Indented text is more often prose than code in a reporter's notes.
    parser.add_render_rule(
        "code_block", lambda _, tokens, index, *__: f"<pre>{escape(tokens[index].content)}</pre>"
    )
    tree = parse_html(parser.render(_FOOTNOTE_MARK.sub(_format_footnote_mark, text)).encode())
    title = fields.get("title")
    for element in tree.body if tree.body is not None else ():
        element_text = " ".join(element.text_content().split())
        if element.tag in _HEADING_TAGS:
            if title in {None, element_text}:
                title = extract_text(element)
                element.drop_tree()
            break
        if element_text.endswith("."):
            break
    return [Document(extract_text(tree), title, fields.get("source"), fields.get("date"), fields.get("url"))]


def _format_footnote_mark(match: re.Match[str]) -> str:
    """Drop the mark, but keep apart the digits on its two sides."""
    return " " if match.string[match.end() : match.end() + 1].isdigit() else ""
