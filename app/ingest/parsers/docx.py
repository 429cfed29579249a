"""A Word document's main text, as it shows with all tracked changes accepted."""

import posixpath
import zipfile
from collections.abc import Iterator

from lxml import etree

from app.ingest.parsers.archives import Element, get_attribute, get_local_name, open_archive, parse_xml
from app.ingest.parsers.document import Document, format_list_item, format_table_row, join_paragraphs
from app.ingest.parsers.runs import RunFormat, replace_tabs
from app.text.superscripts import VerticalAlignment

_CHARACTERS = {"tab": "\t", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A drawing's Fallback repeats its text for older versions of Word.
_UNREAD_TAGS = ("{*}moveFrom", "{*}Fallback", "{*}tabs", "{*}pPrChange", "{*}rPrChange", "{*}rt")
_TITLE_STYLES = frozenset({"title", "heading 1"})
_FALSE_VALUES = frozenset({"0", "false", "off"})
_MIN_RAISED_HALF_POINTS = 4


def parse_documents(content: bytes) -> list[Document]:
    with open_archive(content, ".docx") as archive:
        return [_WordParser(archive).parse_document()]


def _get_value(parent: Element, path: str) -> str:
    return get_attribute(parent.find(path), "val")


def merge_run_properties(run_format: RunFormat, properties: Element | None) -> RunFormat:
    for child in () if properties is None else properties:
        match get_local_name(child), get_attribute(child, "val"):
            case "vanish", value:
                run_format = run_format._replace(is_hidden=value not in _FALSE_VALUES)
            case "strike" | "dstrike" as name, value if name == "strike" or value not in _FALSE_VALUES:
                run_format = run_format._replace(is_struck=value not in _FALSE_VALUES)
            case "vertAlign", "superscript" | "subscript" as shift:
                run_format = run_format._replace(alignment=shift)
            case "vertAlign", _:
                run_format = run_format._replace(alignment=None)
            case "position", value if value.isdecimal() and int(value) >= _MIN_RAISED_HALF_POINTS:
                run_format = run_format._replace(alignment="superscript")
            case "rFonts", _ if font := get_attribute(child, "ascii"):
                run_format = run_format._replace(font=font)
    return run_format


class _WordParser:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._main_path = next(
            p for p in ("word/document.xml", "word/document2.xml") if p in archive.namelist()
        )
        styles = self._iterate_part("word/styles.xml", "{*}style")
        self._styles = {get_attribute(style, "styleId"): style for style in styles}
        self._title: str | None = None
        self._has_text = False

    def parse_document(self) -> Document:
        root = parse_xml(self._archive.read(self._main_path))
        etree.strip_elements(root, *_UNREAD_TAGS)
        text = join_paragraphs(self._read_paragraphs(root))
        return Document(replace_tabs(text), self._title)

    def _iterate_part(self, path: str, tag: str) -> list[Element]:
        return list(parse_xml(self._archive.read(path)).iter(tag)) if path in self._archive.namelist() else []

    def _apply_style(self, run_format: RunFormat, style_id: str) -> RunFormat:
        chain: list[Element] = []
        while (style := self._styles.get(style_id)) is not None and style not in chain:
            chain.append(style)
            style_id = _get_value(style, "{*}basedOn")
        for style in reversed(chain):
            run_format = merge_run_properties(run_format, style.find("{*}rPr"))
        return run_format

    def _read_paragraphs(self, parent: Element) -> Iterator[str]:
        prefix = ""
        for child in parent:
            match get_local_name(child):
                case "p":
                    text = prefix + self._read_paragraph_text(child)
                    # A drop cap, and a paragraph whose break was deleted, continue in the next one.
                    is_drop_cap = get_attribute(child.find("{*}pPr/{*}framePr"), "dropCap") in {
                        "drop",
                        "margin",
                    }
                    prefix = text if is_drop_cap or child.find("{*}pPr/{*}rPr/{*}del") is not None else ""
                    yield "" if prefix else self._format_paragraph(text, child)
                    for box in child.iter("{*}txbxContent"):
                        if next(box.iterancestors("{*}p")) is child:
                            yield from self._read_paragraphs(box)
                case "tr" if child.find("{*}trPr/{*}del") is None:
                    cells = (
                        cell for cell in child.iter("{*}tc") if next(cell.iterancestors("{*}tr")) is child
                    )
                    yield from format_table_row(
                        join_paragraphs(self._read_paragraphs(cell)) for cell in cells
                    )
                case "altChunk":
                    yield self._read_embedded_file(get_attribute(child, "id"))
                case "body" | "tbl" | "sdt" | "sdtContent" | "customXml" | "ins" | "moveTo":
                    yield from self._read_paragraphs(child)
        yield prefix

    def _format_paragraph(self, text: str, paragraph: Element) -> str:
        # Word translates a style's id, but not its name.
        style = self._styles.get(_get_value(paragraph, "{*}pPr/{*}pStyle"))
        style_name = "" if style is None else _get_value(style, "{*}name").lower()
        if not text.strip() or style_name.startswith("toc "):
            return ""
        is_first, self._has_text = not self._has_text, True
        if is_first and style_name in _TITLE_STYLES:
            self._title = text
            return ""
        is_listed = style_name.startswith("list ") or paragraph.find("{*}pPr/{*}numPr") is not None
        return format_list_item(text) if is_listed and not style_name.startswith("heading") else text

    def _read_paragraph_text(self, paragraph: Element) -> str:
        run_format = RunFormat()
        if (table := next(paragraph.iterancestors("{*}tbl"), None)) is not None:
            run_format = self._apply_style(run_format, _get_value(table, "{*}tblPr/{*}tblStyle"))
        return self._read_runs(
            paragraph, self._apply_style(run_format, _get_value(paragraph, "{*}pPr/{*}pStyle"))
        )

    def _read_runs(self, element: Element, run_format: RunFormat) -> str:
        """Return the text under `element`. Deleted text and field codes have other tags than `t`."""
        parts = []
        for child in element:
            match name := get_local_name(child):
                case "rPr":
                    run_format = self._apply_style(run_format, _get_value(child, "{*}rStyle"))
                    run_format = merge_run_properties(run_format, child)
                case "t":
                    parts.append(run_format.format_text(child.text or ""))
                case "sym":
                    symbol_format = run_format._replace(font=get_attribute(child, "font"))
                    parts.append(
                        symbol_format.format_text(chr(int(get_attribute(child, "char")[-4:] or "20", 16)))
                    )
                case "sup" | "sub":  # In an equation
                    alignment: VerticalAlignment = "superscript" if name == "sup" else "subscript"
                    parts.append(self._read_runs(child, run_format._replace(alignment=alignment)))
                case "num":
                    parts.append(f" {self._read_runs(child, run_format)}/")
                case "deg":  # A root's degree, which is empty for a square root
                    parts.append(f" {self._read_runs(child, run_format._replace(alignment='superscript'))}√")
                case "d":
                    operands = (self._read_runs(operand, run_format) for operand in child.iterfind("{*}e"))
                    parts.append(f"({', '.join(operands)})")
                case "del" | "txbxContent" | "pPr":
                    pass
                case _:
                    parts.append(_CHARACTERS.get(name) or self._read_runs(child, run_format))
        return "".join(parts)

    def _read_embedded_file(self, relationship_id: str) -> str:
        """Return the text of an altChunk: HTML, RTF, MHTML, text or another Word document."""
        from app.ingest.formats import parse_fragment

        relationships_path = f"word/_rels/{posixpath.basename(self._main_path)}.rels"
        targets = {
            r.get("Id"): r.get("Target", "")
            for r in self._iterate_part(relationships_path, "{*}Relationship")
        }
        path = posixpath.normpath(posixpath.join("/word", targets[relationship_id])).lstrip("/")
        self._has_text = True
        return parse_fragment(self._archive.read(path), path)
