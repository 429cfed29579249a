"""An OpenDocument text's main text, as it shows with all tracked changes accepted."""

import re
from collections.abc import Iterator

from lxml import etree

from app.ingest.parsers.archives import Element, get_attribute, get_local_name, open_archive, parse_xml
from app.ingest.parsers.document import (
    Document,
    build_encrypted_error,
    format_list_item,
    format_table_row,
    join_paragraphs,
)
from app.ingest.parsers.runs import RunFormat, replace_tabs

_UNREAD_NAMES = "annotation note tracked-changes table-of-content hidden-text ruby-text title desc number"
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_TEXT_POSITION = re.compile(r"(?P<raised>super|\+?0*[1-9])|(?P<lowered>sub|-0*[1-9])")
_SPACES = re.compile(r"[ \t\r\n]+")


def parse_documents(content: bytes) -> list[Document]:
    with open_archive(content, ".odt") as archive:
        names = archive.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise build_encrypted_error()
        root = parse_xml(archive.read("content.xml"))
        parts = [parse_xml(archive.read("styles.xml")), root] if "styles.xml" in names else [root]
    styles = {get_attribute(style, "name"): style for part in parts for style in part.iter("{*}style")}
    etree.strip_elements(root, *(f"{{*}}{name}" for name in _UNREAD_NAMES.split()), with_tail=False)
    parser = _OpenDocumentParser(styles)
    text = join_paragraphs(p for body in root.iterfind("{*}body") for p in parser.read_paragraphs(body))
    return [Document(replace_tabs(text), parser.title)]


class _OpenDocumentParser:
    def __init__(self, styles: dict[str, Element]) -> None:
        self._styles = styles
        self._has_text = False
        self.title: str | None = None

    def read_paragraphs(self, parent: Element) -> Iterator[str]:
        for child in parent:
            match get_local_name(child):
                case "p" | "h":
                    yield self._read_paragraph(child)
                    for box in child.iter("{*}text-box", "{*}custom-shape"):
                        if next(box.iterancestors("{*}p", "{*}h")) is child:
                            yield from self.read_paragraphs(box)
                case "table-row":
                    yield from format_table_row(join_paragraphs(self.read_paragraphs(cell)) for cell in child)
                case _ if get_attribute(child, "display") != "none":
                    yield from self.read_paragraphs(child)

    def _list_styles(self, element: Element) -> list[Element]:
        """Return the style of `element` and those that it inherits from, the most general first."""
        chain: list[Element] = []
        name = get_attribute(element, "style-name")
        while (style := self._styles.get(name)) is not None and style not in chain:
            chain.insert(0, style)
            name = get_attribute(style, "parent-style-name")
        return chain

    def _read_paragraph(self, paragraph: Element) -> str:
        text = self._read_spans(paragraph, RunFormat())
        is_hidden = any(
            get_attribute(f, "is-hidden") == "true" for f in paragraph.iter("{*}hidden-paragraph")
        )
        if is_hidden or not text.strip():
            return ""
        is_first, self._has_text = not self._has_text, True
        style_names = {get_attribute(paragraph, "style-name")}
        style_names.update(get_attribute(style, "name") for style in self._list_styles(paragraph))
        if is_first and ("Title" in style_names or get_attribute(paragraph, "outline-level") == "1"):
            self.title = text
            return ""
        is_listed = get_local_name(paragraph) == "p" and get_local_name(paragraph.getparent()) == "list-item"
        return format_list_item(text) if is_listed else text

    def _read_spans(self, element: Element, run_format: RunFormat) -> str:
        for style in self._list_styles(element):
            run_format = _merge_text_properties(run_format, style.find("{*}text-properties"))
        parts = [run_format.format_text(_SPACES.sub(" ", element.text or ""))]
        for child in element:
            if (name := get_local_name(child)) not in {"frame", "custom-shape"}:
                parts.append(_CHARACTERS.get(name) or self._read_spans(child, run_format))
            parts.append(run_format.format_text(_SPACES.sub(" ", child.tail or "")))
        return "".join(parts)


def _merge_text_properties(run_format: RunFormat, properties: Element | None) -> RunFormat:
    if display := get_attribute(properties, "display"):
        run_format = run_format._replace(is_hidden=display == "none")
    if line_style := get_attribute(properties, "text-line-through-style"):
        run_format = run_format._replace(is_struck=line_style != "none")
    if text_position := get_attribute(properties, "text-position"):
        shift = _TEXT_POSITION.match(text_position)
        run_format = run_format._replace(
            alignment=shift and ("superscript" if shift["raised"] else "subscript")
        )
    # LibreOffice numbers the declarations of one font: Symbol, Symbol1.
    font = get_attribute(properties, "font-name").rstrip("0123456789")
    return run_format._replace(font=font or run_format.font)
