"""The lines of one PDF page: with superscripts and accents, without struck text or watermarks."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from ctypes import c_double, c_float, c_uint
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.ingest.parsers.pdf_columns import order_by_column
from app.ingest.parsers.pdf_layout import PdfLine
from app.ingest.parsers.pdf_line_numbers import find_line_numbers
from app.ingest.parsers.runs import decode_private_symbols
from app.text.superscripts import format_shifted_text

type Span = tuple[int, int]

_DELETED = "\u2060"
# PDFium ends a line with CR LF, or with U+FFFE in place of a hyphen.
_LINE = re.compile(r"[^\s\u2060\ufffe](?:[^\r\n\ufffe]*[^\s\u2060\ufffe])?\ufffe?")
_INNER_SPACE = re.compile(r"\s+")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_NUMBER = re.compile(r"[-+−–]?[0-9](?:[-+−–,.]?[0-9])*")
_COMBINING_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_SPACING_ACCENT = re.compile(f"[{''.join(_COMBINING_ACCENTS)}]")
_SAMPLED_ROW_COUNT = 6
_MIN_WATERMARK_POINTS = 28
_MAX_RULE_POINTS = 3
_MAX_SCANNED_OBJECT_COUNT = 5_000
_DROP_CAP_RATIO = 1.8


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


class PageReader:
    """Corrects the page's text in place, so that each character keeps the offset by which PDFium knows it."""

    def __init__(self, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, page_number: int) -> None:
        self._page, self._text_page, self._page_number = page, text_page, page_number
        self._handle = text_page.raw
        self._text = decode_private_symbols(text_page.get_text_range(errors="replace"))
        # PDFium counts UTF-16 code units, of which these characters take two.
        self._astral_offsets = [match.start() for match in _ASTRAL.finditer(self._text)]
        self._boxes: dict[int, _Box] = {}

    def read_lines(self) -> list[PdfLine]:
        self._replace_characters(dict.fromkeys(self._find_watermark_offsets(), _DELETED))
        self._replace_characters(dict.fromkeys(self._find_struck_offsets(), _DELETED))
        self._replace_characters(dict(self._find_accent_replacements()))
        self._join_split_lines()
        number_spans = find_line_numbers(self._text, self._find_line_spans())
        self._replace_characters({offset: " " for span in number_spans for offset in range(*span)})
        spans = self._find_line_spans()
        self._replace_characters(dict(pair for span in spans for pair in self._find_shifted_digits(*span)))
        # Measuring every space is slow, so a sample of rows decides whether it is needed.
        sample = spans[:: max(len(spans) // _SAMPLED_ROW_COUNT, 1)]
        has_gaps = sum(len(self._split_at_gaps(*span)) > 1 for span in sample) * 4 > len(sample)
        columns = order_by_column([self._split_at_gaps(*span) for span in spans]) if has_gaps else None
        return columns or [line for span in spans for line in self._split_drop_cap(*span)]

    def _find_line_spans(self) -> list[Span]:
        return [match.span() for match in _LINE.finditer(self._text)]

    def _replace_characters(self, replacements: dict[int, str]) -> None:
        if replacements:
            characters = list(self._text)
            for offset, character in replacements.items():
                characters[offset] = character
            self._text = "".join(characters)

    def _get_index(self, offset: int) -> int:
        code_unit_offset = offset + bisect_left(self._astral_offsets, offset)
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._handle, code_unit_offset))

    def _get_box(self, offset: int) -> _Box:
        """Return the box that the font reserves for the character at `offset`."""
        if offset not in self._boxes:
            raw.FPDFText_GetLooseCharBox(self._handle, self._get_index(offset), rectangle := raw.FS_RECTF())
            self._boxes[offset] = _Box(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)
        return self._boxes[offset]

    def _get_baseline(self, offset: int) -> float:
        raw.FPDFText_GetCharOrigin(self._handle, self._get_index(offset), c_double(), y := c_double())
        return y.value

    def _get_angle(self, offset: int) -> float:
        return math.degrees(raw.FPDFText_GetCharAngle(self._handle, self._get_index(offset)))

    def _is_watermark(self, offset: int) -> bool:
        """Return whether the character is diagonal, or is large and pale or translucent."""
        if 10 < self._get_angle(offset) % 90 < 80:
            return True
        if self._get_box(offset).height < _MIN_WATERMARK_POINTS:
            return False
        red, green, blue, alpha = channels = [c_uint() for _ in range(4)]
        has_color = raw.FPDFText_GetFillColor(self._handle, self._get_index(offset), *channels)
        return bool(has_color) and (alpha.value < 160 or 170 < min(red.value, green.value, blue.value) < 245)

    def _find_watermark_offsets(self) -> Iterator[int]:
        for start, end in self._find_line_spans():
            if self._is_watermark(start) or self._is_watermark(end - 1):
                yield from filter(self._is_watermark, range(start, end))

    def _find_rules(self) -> Iterator[_Box]:
        """Yield the thin horizontal lines that are drawn on the page, and its strike-out annotations."""
        page = self._page.raw
        for index in range(min(raw.FPDFPage_CountObjects(page), _MAX_SCANNED_OBJECT_COUNT)):
            page_object = raw.FPDFPage_GetObject(page, index)
            if raw.FPDFPageObj_GetType(page_object) == raw.FPDF_PAGEOBJ_PATH:
                raw.FPDFPageObj_GetBounds(page_object, *(bounds := [c_float() for _ in range(4)]))
                if (box := _Box(*(bound.value for bound in bounds))).height <= _MAX_RULE_POINTS:
                    yield box
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, index)
            if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
                for quad_index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                    raw.FPDFAnnot_GetAttachmentPoints(annotation, quad_index, quad := raw.FS_QUADPOINTSF())
                    xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                    yield _Box(min(xs), min(ys), max(xs), max(ys))
            raw.FPDFPage_CloseAnnot(annotation)

    def _find_struck_offsets(self) -> Iterator[int]:
        rules = sorted(((rule.bottom + rule.top) / 2, rule.left, rule.right) for rule in self._find_rules())
        for start, end in self._find_line_spans() if rules else ():
            baseline, height = self._get_baseline(start), self._get_box(start).height
            band = (bisect_left(rules, (baseline + height * fraction,)) for fraction in (0.12, 0.45))
            for y, left, right in rules[slice(*band)]:
                crossed = [o for o in range(start, end) if left < sum(self._get_box(o)[::2]) / 2 < right]
                # A table's or a chart's line does not start and end with the text.
                overhangs = crossed and (
                    self._get_box(crossed[0]).left - left,
                    right - self._get_box(crossed[-1]).right,
                )
                if overhangs and max(overhangs) < height / 2:
                    yield from (offset for offset in crossed if y > self._get_baseline(offset))

    def _find_accent_replacements(self) -> Iterator[tuple[int, str]]:
        """Yield the replacements that combine an accent with the letter over which it is drawn."""
        text = self._text
        for match in _SPACING_ACCENT.finditer(text):
            offset, box = match.start(), self._get_box(match.start())
            center = (box.left + box.right) / 2
            for letter_offset in (offset - 1, offset + 1, offset - 2, offset + 2):
                first, last = sorted((offset, letter_offset))
                if (
                    first < 0
                    or not text[letter_offset : letter_offset + 1].isalpha()
                    or text[first + 1 : last].strip()
                ):
                    continue
                letter_box = self._get_box(letter_offset)
                if (
                    text[letter_offset] not in _COMBINING_ACCENTS
                    and letter_box.left < center < letter_box.right
                ):
                    yield from ((inner_offset, _DELETED) for inner_offset in range(first + 1, last))
                    yield first, text[letter_offset].replace("ı", "i")
                    yield last, _COMBINING_ACCENTS[match[0]]
                    break

    def _join_split_lines(self) -> None:
        """Remove the line breaks that PDFium inserts beside raised or lowered text."""
        replacements: dict[int, str] = {}
        for (_, end), (start, _) in pairwise(self._find_line_spans()):
            left_box, right_box = self._get_box(end - 1), self._get_box(start)
            small, large = sorted((left_box.height, right_box.height))
            gap = right_box.left - left_box.right
            overlap = min(left_box.top, right_box.top) - max(left_box.bottom, right_box.bottom)
            if -small / 2 < gap < large and overlap > small / 3 and large < small * 2:
                replacements |= dict.fromkeys(range(end, start), " " if gap > large / 8 else _DELETED)
        self._replace_characters(replacements)

    def _find_shifted_digits(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Yield the Unicode form of each digit that is raised or lowered against the text beside it."""
        text = self._text
        for number in _NUMBER.finditer(text, start, end):
            before, after = range(number.start() - 1, start - 1, -1), range(number.end(), end)
            references = [number.start()]
            for offsets in (before, after):
                references += [o for o in offsets[:5] if text[o].isalnum() and self._is_near(o, number)][:1]
            reference = max(references, key=lambda offset: self._get_box(offset).height)
            baseline, height = self._get_baseline(reference), self._get_box(reference).height
            for offset in range(*number.span()):
                shift = (self._get_baseline(offset) - baseline) / max(height, 1)
                if not 0.08 < abs(shift) < 0.8 or 5 < self._get_angle(offset) < 355:
                    continue
                is_smaller = self._get_box(offset).height < height * 0.9
                if is_smaller or shift > 0.2:
                    yield (
                        offset,
                        format_shifted_text(text[offset], "superscript" if shift > 0 else "subscript"),
                    )

    def _is_near(self, offset: int, number: re.Match[str]) -> bool:
        """Return whether the character at `offset` is beside `number`, and not in another table cell."""
        box, first, last = map(self._get_box, (offset, number.start(), number.end() - 1))
        return max(first.left - box.right, box.left - last.right) < box.height * 1.5

    def _split_drop_cap(self, start: int, end: int) -> list[PdfLine]:
        is_spaced = end - start > 3 and self._text[start].isupper() and self._text[start + 1] == " "
        if is_spaced and self._get_box(start).height > self._get_box(start + 2).height * _DROP_CAP_RATIO > 0:
            return [self._build_line(start, start + 1), self._build_line(start + 2, end)]
        return [self._build_line(start, end)]

    def _split_at_gaps(self, start: int, end: int) -> list[PdfLine]:
        pieces = []
        for space in _INNER_SPACE.finditer(self._text, start, end):
            left_box, right_box = self._get_box(space.start() - 1), self._get_box(space.end())
            if right_box.left - left_box.right > left_box.height and self._text[start : space.start()].strip(
                f" {_DELETED}"
            ):
                pieces.append(self._build_line(start, space.start()))
                start = space.end()
        return [*pieces, self._build_line(start, end)]

    def _build_line(self, start: int, end: int) -> PdfLine:
        text = self._text[start:end]
        # One character may be a bullet, a footnote mark or a ligature, each with its own height.
        offsets = (
            start + max(len(text[: len(text) * n // 4].rstrip(f" {_DELETED}")) - 1, 0) for n in (1, 2, 3)
        )
        box = sorted(map(self._get_box, offsets), key=lambda box: box.height)[1]
        first, last = self._get_box(start), self._get_box(end - 1)
        left, right = min(first.left, last.left), max(first.right, last.right)
        text = text.replace("\ufffe", "-").replace(_DELETED, "").strip()
        return PdfLine(text, left, right, box.bottom, max(box.height, 1), self._page_number)
