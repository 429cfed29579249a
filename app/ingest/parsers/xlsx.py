"""An Excel workbook of articles: one article a row, on each visible sheet that has a text column."""

import io
import zipfile
from collections.abc import Iterator

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from app.ingest.parsers.archives import Element, open_archive, parse_xml
from app.ingest.parsers.document import Document, build_damaged_error
from app.ingest.parsers.docx import merge_run_properties
from app.ingest.parsers.json_records import convert_records
from app.ingest.parsers.runs import RunFormat
from app.ingest.parsers.table_records import build_no_text_column_error, iterate_row_records
from app.ingest.records import normalize_record
from models.common.errors import InputError

_STRUCK_CELL = "\ue000"


def parse_documents(content: bytes) -> list[Document]:
    try:
        workbook = CalamineWorkbook.from_filelike(_apply_run_formats(content))
        return convert_records(_iterate_records(workbook))
    except CalamineError:
        raise build_damaged_error(".xlsx") from None


def _iterate_records(workbook: CalamineWorkbook) -> Iterator[tuple[str, dict[str, str]]]:
    has_table = False
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            rows = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            try:
                for position, record in iterate_row_records([_format_cell(c) for c in row] for row in rows):
                    if normalize_record(record).get("text") != _STRUCK_CELL:
                        yield position, {key: cell for key, cell in record.items() if cell != _STRUCK_CELL}
                has_table = True
            except InputError as error:
                if error.code != "table_has_no_text_column":
                    raise
    if not has_table:
        raise build_no_text_column_error()


def _format_cell(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _apply_run_formats(content: bytes) -> io.BytesIO:
    """Return the workbook with superscripts and strikes applied to its strings, since calamine drops them."""
    with open_archive(content, ".xlsx") as archive, zipfile.ZipFile(output := io.BytesIO(), "w") as copy:
        parts = {name: archive.read(name) for name in archive.namelist() if name.endswith((".xml", ".rels"))}
        cell_formats = _read_cell_formats(parts.get("xl/styles.xml", b"<styleSheet/>"))
        strings = list(parse_xml(parts.get("xl/sharedStrings.xml", b"<sst/>"))) if cell_formats else []
        for name, part in parts.items():
            if b"rPr>" in part or (cell_formats and b"sheetData>" in part):
                root = parse_xml(part)
                for cell in root.iter("{*}c"):
                    if cell_format := cell_formats.get(cell.get("s", "0")):
                        _apply_cell_format(cell, cell_format, strings)
                for properties in root.iterfind(".//{*}r/{*}rPr"):
                    for text in properties.itersiblings("{*}t"):
                        text.text = merge_run_properties(RunFormat(), properties).format_text(text.text or "")
                copy.writestr(name, etree.tostring(root))
            else:
                copy.writestr(name, part)
    output.seek(0)
    return output


def _read_cell_formats(styles: bytes) -> dict[str, RunFormat]:
    """Return the cell styles that strike, raise or lower text, by their index."""
    root = parse_xml(styles)
    fonts = {str(i): merge_run_properties(RunFormat(), f) for i, f in enumerate(root.iterfind("{*}fonts/*"))}
    return {
        str(index): font
        for index, style in enumerate(root.iterfind("{*}cellXfs/*"))
        if (font := fonts.get(style.get("fontId"), RunFormat())) != RunFormat()
    }


def _apply_cell_format(cell: Element, cell_format: RunFormat, shared_strings: list[Element]) -> None:
    """Replace the value of `cell` with the text that it shows. A run without a font has `cell_format`."""
    string = cell.find("{*}is")
    if cell.get("t") == "s" and (index := int(cell.findtext("{*}v", "0"))) < len(shared_strings):
        string = shared_strings[index]
    if not len(cell) or (string is None and not cell_format.is_struck):
        return
    parts = []
    for text in () if string is None else (*string.iterfind("{*}t"), *string.iterfind("{*}r/{*}t")):
        properties = text.getparent().find("{*}rPr")
        run_format = cell_format if properties is None else merge_run_properties(RunFormat(), properties)
        parts.append(run_format.format_text(text.text or ""))
    namespace = cell.tag.removesuffix("c")
    del cell[:]
    cell.set("t", "inlineStr")
    etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t").text = (
        "".join(parts) or _STRUCK_CELL
    )
