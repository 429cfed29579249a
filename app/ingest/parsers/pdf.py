"""A PDF's text. It always runs in the sandbox."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.ingest.parsers.document import (
    Document,
    build_damaged_error,
    build_encrypted_error,
    check_character_count,
)
from app.ingest.parsers.pdf_layout import PdfLine, reflow_pages
from app.ingest.parsers.pdf_page import PageReader
from app.ingest.parsers.sandbox import restart_step_timer
from app.limits import MAX_PDF_PAGES
from app.text.segmentation.paragraphs import ends_sentence
from models.common.errors import InputError, TooLargeError

_DIGITS = re.compile(r"\d+")
_SCANNER_WORD = re.compile(r"scan|sken", re.IGNORECASE)
_MIN_UNIQUE_CHARACTERS = 20
_MAX_STAMP_CHARACTERS = 300
_MIN_SENTENCE_WORDS = 5
_MIN_SCAN_AREA_FRACTION = 0.5
_ENCRYPTION_ERRORS = frozenset({raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY})


def parse_documents(content: bytes) -> list[Document]:
    try:
        with pdfium.PdfDocument(content) as pdf:
            pages, image_fractions = _read_pages(pdf)
    except pdfium.PdfiumError as error:
        is_encrypted = error.err_code in _ENCRYPTION_ERRORS
        raise (build_encrypted_error() if is_encrypted else build_damaged_error("PDF")) from error
    scan_indices = _find_scans(pages, image_fractions)
    # A summary of a cover letter would pass for a summary of the scanned report behind it.
    if len(scan_indices) * 2 > len(pages) or not any(pages):
        message = "The PDF is a scan: its pages are pictures. Run text recognition (OCR) on it first."
        raise InputError("pdf_scanned", message)
    return [reflow_pages(pages)._replace(unread_pages=[index + 1 for index in scan_indices])]


def _find_scans(pages: Sequence[Sequence[PdfLine]], image_fractions: dict[int, float]) -> list[int]:
    """Return the indices of the pages whose only text, beside an image, is a stamp or a running header."""
    page_texts = [{_DIGITS.sub("", line.text) for line in page} for page in pages]
    counts = Counter(chain.from_iterable(page_texts))
    return [
        index
        for index, image_fraction in image_fractions.items()
        if sum(len(text) for text in page_texts[index] if counts[text] == 1) < _MIN_UNIQUE_CHARACTERS
        or (image_fraction > _MIN_SCAN_AREA_FRACTION and not any(map(_is_prose, pages[index])))
    ]


def _is_prose(line: PdfLine) -> bool:
    is_sentence = line.text[0].islower() or len(line.text.split()) >= _MIN_SENTENCE_WORDS
    return is_sentence and ends_sentence(line.text) and not _SCANNER_WORD.search(line.text)


def _read_pages(pdf: pdfium.PdfDocument) -> tuple[list[list[PdfLine]], dict[int, float]]:
    """Return each page's lines and, for pages with images and little text, the fraction that images cover."""
    if len(pdf) > MAX_PDF_PAGES:
        message = f"The PDF has {len(pdf):,} pages, and perex reads up to {MAX_PDF_PAGES:,}. Split it up."
        raise TooLargeError("pdf_too_many_pages", message, count=len(pdf), limit=MAX_PDF_PAGES)
    pages, image_fractions, character_count = [], {}, 0
    for index, page in enumerate(pdf):
        restart_step_timer()
        text_page = page.get_textpage()
        character_count += text_page.count_chars()
        check_character_count(character_count)
        pages.append(PageReader(page, text_page, index + 1).read_lines())
        if text_page.count_chars() < _MAX_STAMP_CHARACTERS:
            bounds = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
            if bounds:
                area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
                image_fractions[index] = area / max(page.get_width() * page.get_height(), 1)
        page.close()
    restart_step_timer()
    return pages, image_fractions
