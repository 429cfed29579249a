"""Builds small PDFs and Word documents."""

import io
import zipfile
import zlib
from email.message import EmailMessage

import pytest

from models.common.errors import InputError

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
PICTURE = b"q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"


def draw_lines(lines):
    """Return a page's drawing commands for `lines`, each (left, bottom, font size, text)."""
    return "".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n" for x, y, size, text in lines).encode()


def build_pdf(pages, *, is_compressed=False):
    font = b"<< /Font << %b >> >>" % b" ".join(
        b"/%b << /Type /Font /Subtype /Type1 /BaseFont /%b >>" % pair
        for pair in ((b"F", b"Helvetica"), (b"C", b"Courier"), (b"S", b"Symbol"))
    )
    page_references = b" ".join(b"%d 0 R" % (3 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%b] /Count %d >>" % (page_references, len(pages)),
    ]
    for page in pages:
        stream = page if is_compressed else zlib.compress(page)
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources %b /Contents %d 0 R >>"
            % (font, len(objects) + 2),
            b"<< /Filter /FlateDecode /Length %d >>\nstream\n%b\nendstream" % (len(stream), stream),
        ]
    content, table = bytearray(b"%PDF-1.4\n"), b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    ending = b"xref\n0 %d\n%btrailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF"
    return bytes(content) + ending % (size, table, size, len(content))


def build_archive(members):
    output_buffer = io.BytesIO()
    with zipfile.ZipFile(output_buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as output:
        for name, content in members.items():
            output.writestr(name, content)
    return output_buffer.getvalue()


def build_docx(body, prologue="", styles=""):
    document = f'{prologue}<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
    return build_archive(
        {"word/document.xml": document, "word/styles.xml": f'<w:styles xmlns:w="{WORD}">{styles}</w:styles>'}
    )


def raises_code(code):
    return pytest.raises(InputError, check=lambda error: error.code == code)


def build_odt(body, styles=""):
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "style", "table")
    )
    content = (
        f"<office:document-content {namespaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return build_archive({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def build_xlsx(rows):
    """Return a workbook of `rows`, whose cells are the XML of inline strings: `<t>` or `<r>` elements."""
    main, package = (
        "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
        "http://schemas.openxmlformats.org",
    )
    relationship = f"{package}/officeDocument/2006/relationships"
    sheet_data = "".join(
        f"<row>{''.join(f'<c t="inlineStr"><is>{cell}</is></c>' for cell in row)}</row>" for row in rows
    )

    def build_relationships(kind, target):
        return (
            f'<Relationships xmlns="{package}/package/2006/relationships">'
            f'<Relationship Id="r" Type="{relationship}/{kind}" Target="{target}"/></Relationships>'
        )

    return build_archive(
        {
            "_rels/.rels": build_relationships("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{relationship}"><sheets>'
            '<sheet name="News" sheetId="1" r:id="r"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": build_relationships("worksheet", "sheet.xml"),
            "xl/sheet.xml": f'<worksheet xmlns="{main}"><sheetData>{sheet_data}</sheetData></worksheet>',
        }
    )


def build_email(body, subtype="plain", subject="Re: Most", attachments=(), **options):
    message = EmailMessage()
    message["From"], message["To"] = "Věra Šťastná <vera@example.invalid>", "desk@example.invalid"
    message["Subject"], message["Date"] = subject, "Tue, 05 Jan 2027 09:30:00 +0100"
    message.set_content(body, subtype=subtype, **options)
    for name, content in attachments:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()
